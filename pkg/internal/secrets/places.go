package secrets

import "strings"

// lineBefore returns the text from the start of i's line, or from lookahead
// bytes before i, up to i.
func lineBefore(text string, i int) string {
	line := text[max(0, i-lookahead):i]
	return line[strings.LastIndexByte(line, '\n')+1:]
}

// tableCell matches the value in `| NAME | value |`, whose middle bar is at i.
func tableCell(text string, i int) Match {
	_, kind := nameBefore(text, i)
	if kind == "" || !strings.HasPrefix(strings.TrimLeft(lineBefore(text, i), " \t>+-"), "|") {
		return Match{}
	}
	start := span(window(text, i), i+1, isBlank)
	if kind == kindAuthorization {
		return authorization(text, start)
	}
	cell, _, closed := strings.Cut(window(text, start)[start:], "|")
	cell = strings.TrimRight(cell, " \t")
	// Tables put types and defaults in code spans, so quotes prove nothing.
	word := strings.Trim(cell, "`")
	if !closed || !every(word, isBare) {
		return Match{}
	}
	return value{text: word, start: start + span(cell, 0, func(c byte) bool { return c == '`' })}.match(text, kind)
}

// element matches the value in <password>value</password>, whose first > is at i.
func element(text string, i int) Match {
	name, kind := nameBefore(text, i)
	if kind == "" || kind == kindAuthorization || name == "" {
		return Match{}
	}
	content, rest, _ := strings.Cut(window(text, i)[i+1:], "</")
	tag, _, closed := strings.Cut(rest, ">")
	if !closed || tag != name && !strings.HasSuffix(tag, ":"+name) {
		return Match{}
	}
	word := strings.TrimSpace(content)
	if strings.ContainsAny(word, "<\n") {
		return Match{}
	}
	return value{text: word, start: i + 1 + strings.Index(content, word), quoted: true}.match(text, kind)
}

// setting matches the value in `ENV NAME value`, whose first word ends at i.
func setting(text string, i int) Match {
	near := window(text, i)
	start := span(near, i, isBlank)
	end := span(near, start, isWord)
	next := span(near, end, isBlank)
	kind := kindOfName(text[start:end])
	if start == i || next == end || kind == "" || kind == kindAuthorization {
		return Match{}
	}
	v := readValue(text, next)
	v.literal = v.endsLine(text)
	return v.match(text, kind)
}

// mysqlPassword matches the value in `mysql -pvalue`, whose dash is at i.
func mysqlPassword(text string, i int) Match {
	line := lineBefore(text, i)
	line = line[strings.LastIndexAny(line, "|;&`")+1:]
	if !containsAny(line, "mysql", "mariadb") {
		return Match{}
	}
	runs := false
	for word := range strings.FieldsSeq(line) {
		if _, program, ok := strings.Cut(word, "bin/"); ok {
			word = program
		}
		switch word[strings.LastIndexAny(word, `"'(`)+1:] {
		case "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlcheck", "mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin":
			runs = true
		case "find":
			return Match{} // with -print or -prune
		}
	}
	v := readValue(text, i+len("-p"))
	if !runs || strings.Contains(v.text, ":") && !some(strings.TrimSuffix(v.text, "/tcp"), isLetter) {
		return Match{} // the ports of a container
	}
	v.literal = true
	return v.match(text, kindPassword)
}

// sessionCookie matches the value after name and the = at i, in a Cookie header.
func sessionCookie(text string, i int, name string) Match {
	if i+16 >= len(text) || !isAlnum(text[i+1]) {
		return Match{}
	}
	name = strings.ToLower(name)
	if !containsAny(name, "sess", "auth", "jwt", "remember") && !strings.HasSuffix(name, "sid") ||
		!containsAny(strings.ToLower(lineBefore(text, i)), "cookie:", `cookie":`, `cookie\":`, "cookie':", "--cookie ") {
		return Match{}
	}
	v := readValue(text, i+1)
	first, _, more := strings.Cut(v.text, ";")
	v.text, v.partial = first, v.partial && !more
	return v.match(text, kindToken)
}

// urlUser matches the token in https://token@host, where user starts at i.
func urlUser(text string, i int, user string) Match {
	host, _, _ := strings.Cut(window(text, i)[i+len(user):], "/")
	// A Sentry address holds a key that is meant to be public.
	if len(user) < 32 || !every(user, isAlnum) || !isRandom(user) || isPlaceholder(user) || strings.Contains(host, "sentry") ||
		!strings.HasSuffix(text[:i], "https://") && !strings.HasSuffix(text[:i], "http://") {
		return Match{}
	}
	return named(text, Match{Kind: kindToken, Start: i, End: i + len(user)})
}
