package secrets

import (
	"slices"
	"strings"
	"sync"
	"unicode"
)

// name is an identifier or a label that calls for a secret.
type name struct {
	text       string
	start, end int
	kind       string
	// limit is the closest tie that a value can have to it. It is lower if the name may mean something else.
	limit tie
}

// term is one spelling of a word of the [vocabulary].
type term struct {
	word, kind  string
	isAmbiguous bool
}

// terms holds the terms by the [pairAt] that they start with.
var terms = sync.OnceValue(func() [][]term {
	index := make([][]term, pairCount)
	for _, row := range vocabulary {
		for word := range strings.SplitSeq(row.words, ",") {
			for _, pair := range slices.Compact([]int{pairAt(word, 0), pairAt(strings.ToUpper(word), 0)}) {
				index[pair] = append(index[pair], term{word, row.kind, row.isAmbiguous})
			}
		}
	}
	return index
})

// nextTerm returns the first term in text from i on, and its place. If there is none, it starts at the text's end.
func nextTerm(text string, i int) (t term, start, end int) {
	index := terms()
	for ; i+1 < len(text); i++ {
		for _, t := range index[pairAt(text, i)] {
			if end := t.endAt(text, i); end > 0 {
				return t, i, end
			}
		}
	}
	return term{}, len(text), len(text)
}

// endAt returns the end of the term if text has it at i, in any letter case, and otherwise 0.
func (t term) endAt(text string, i int) int {
	for _, want := range t.word {
		r, size := runeAt(text, i)
		switch {
		case unicode.ToLower(r) == want, r == unicode.ToUpper(want), want == ' ' && strings.ContainsRune("_-.", r):
			i += size
		case want != ' ':
			return 0
		}
	}
	return i
}

// nextName returns the first name in text from i on, or one of no kind.
func nextName(text string, i int) name {
	for i < len(text) {
		t, start, end := nextTerm(text, i)
		if n := t.nameAt(text, start, end); n.kind != noSecret {
			return n
		}
		i = end
	}
	return name{}
}

// lastName returns the name that s ends in, or one of no kind.
func lastName(s string) name {
	n := nextName(s, 0)
	for n.kind != noSecret && n.end < len(s) {
		n = nextName(s, n.end)
	}
	return n
}

// nameAt returns the name of which the term at text[start:end] is a part.
func (t term) nameAt(text string, start, end int) name {
	const maxPart = 64
	head := lastRun(blankEscapes(text[max(0, start-maxPart):start]), isURLSafe)
	n := name{kind: t.kind, limit: certain, start: start - len(head), end: end}
	if r, _ := runeAt(text, start); !isUncased(r) {
		n.end = runeRunEnd(text[:min(len(text), end+maxPart)], end, isNameRune)
	}
	if strings.HasSuffix(text[:n.start], "${") {
		n.end = min(n.end, nearRunEnd(text, end, isWord)) // The dash of ${NAME-default} is an operator.
	}
	n.text = text[n.start:n.end]
	word := text[start:end]
	tail := strings.TrimRight(text[end:n.end], digits+"_-")

	switch {
	case strings.HasSuffix(text[:n.start], markerStart):
		n.kind = noSecret
	case t.kind == kindToken && strings.Contains(word, " "):
		n.kind = noSecret // In prose, a private or signing key is mostly given by its fingerprint.
	case t.isAmbiguous:
		n.kind, n.limit = t.meaningIn(text, n, head, tail)
	case tail != "":
		// A later term may end the name. If none does, as in DB_PASSWORD_PROD, it may name something else.
		_, later, _ := nextTerm(text[:n.end], end)
		mayQualify := t.kind == kindPassword || t.kind == kindAPIKey || (t.kind != kindOfRecord && n.isInCapitals())
		if later < n.end || !mayQualify || isDerived(tail) {
			n.kind = noSecret
		}
		n.limit = nearby
	}
	return n
}

func isNameRune(r rune) bool { return isCased(r) || strings.ContainsRune(digits+"_-", r) }

// meaningIn returns the kind and the limit for an ambiguous term, which stands between head and tail in n.
func (t term) meaningIn(text string, n name, head, tail string) (kind string, limit tie) {
	if t.word == "key" && tail == "" && isServiceKey(n.text) {
		return t.kind, certain
	}
	if t.word != "key" && t.kind != kindPassword && (tail == "" || t.word != "sid") && isCookie(text, n) {
		return kindToken, assigned
	}

	isOwnWord := head == "" || !isLetter(head[len(head)-1]) || (has(head, isLower) && isUpper(n.text[len(head)]))
	isAbbreviation := len(t.word) <= len("pass") && t.kind == kindPassword
	followsWord := n.start > 1 && text[n.start-1] == ' ' && isLetter(text[n.start-2])
	switch {
	case t.kind == kindToken, tail != "" && tail != "s", len(n.text) >= minKeyLength && looksMade(n.text):
		return noSecret, nearby
	case n.text == "auth", n.text == "_auth", n.text == "Pwd", t.word == "identified" && isAboutUsers(text, n):
		return t.kind, certain
	case t.word == "identified":
		return noSecret, nearby
	case !isAbbreviation, !isOwnWord, tail != "", n.text == "PASS", n.text == "pass" && followsWord:
		return t.kind, nearby
	case head != "" && n.isInCapitals():
		return t.kind, certain
	default:
		return t.kind, likely
	}
}

// isServiceKey recognises an environment variable such as STRIPE_KEY.
func isServiceKey(name string) bool {
	service, ok := strings.CutSuffix(name, "_KEY")
	isOtherKey := strings.Contains(name, "PUBLIC") || slices.Contains(otherKeys, afterLast(service, "_"))
	return ok && !has(name, isLower) && !isOtherKey
}

// isAboutUsers reports whether a name is a keyword in a statement of SQL that sets a user's password.
func isAboutUsers(text string, n name) bool {
	line := strings.ToUpper(lineBefore(text, n.start))
	return n.text == "IDENTIFIED" || containsAny(line, "CREATE ", "ALTER ", "GRANT ")
}

// isDerived reports whether the words in s include one of [derivedNames].
func isDerived(s string) bool {
	return slices.ContainsFunc(segments(s), func(word string) bool { return isListed(word, derivedNames) })
}

// saysPassword reports whether s has the word for a password, in any language.
func saysPassword(s string) bool {
	for t, _, end := nextTerm(s, 0); t.word != ""; t, _, end = nextTerm(s, end) {
		if t.kind == kindPassword && !t.isAmbiguous {
			return true
		}
	}
	return false
}

func (n name) isInCapitals() bool { return has(n.text, isUpper) && !has(n.text, isLower) }

func (n name) isFlag() bool { return strings.HasPrefix(n.text, "--") }

// isArgument reports whether the name is a string of its own that is neither a key nor a key's value. One that only
// ends a message or a path is not.
func (n name) isArgument(text string) bool {
	after := strings.TrimPrefix(textAfter(text, n.end), `\`)
	if after == "" || !isQuote(after[0]) || hasAnyPrefix(after[1:], ":", " :") {
		return false
	}
	line := lineBefore(text, n.start)
	inQuotes := afterLast(line, after[:1])
	before := strings.TrimRight(line[:len(line)-len(inQuotes)], "\"'`\\")
	return !strings.ContainsAny(inQuotes, " /") && !hasAnySuffix(before, ":", ": ", "= ", "=> ")
}

// isLaterTarget reports whether only names with commas start the name's line, as in `user, password = …`.
func (n name) isLaterTarget(text string) bool {
	line := lineBefore(text, n.start)
	isListByte := func(c byte) bool { return isDotted(c) || isOneOf(c, ", \t") }
	return strings.HasSuffix(line, ", ") && consistsOf(line, isListByte)
}

// findNamedSecrets finds each name of a secret, and judges the literals near it and in its column.
func findNamedSecrets(clean cleanText) (matches []Match) {
	text := clean.text
	tables := tableReader{text: text}
	var last record
	for n := nextName(text, 0); n.kind != noSecret; n = nextName(text, n.end) {
		if n.kind == kindOfRecord {
			if n = last.lendTo(n, text); n.kind == noSecret {
				continue
			}
		} else if r, ok := recordOf(n, text); ok {
			last = r
		}
		if !clean.isBinary {
			matches = append(matches, tables.secretsUnder(n)...)
		}
		if v := n.findValue(text); v.text != "" && (!clean.isBinary || v.countsInBinary(n, text)) {
			matches = append(matches, v.match(text))
			n.end = max(n.end, matches[len(matches)-1].End)
		}
	}
	return matches
}

// countsInBinary reports whether a secret is believed among random bytes, or among a program's strings, which may
// follow each other with nothing between them.
func (v value) countsInBinary(n name, text string) bool {
	isShortValue := v.tie >= assigned && len(v.text) < minOneCaseLength
	isWhole := v.quoted || isShortValue || looksMade(v.text) || isHashOrID(v.text) ||
		!hasAnyPrefix(text[v.end():], " ", ":")
	return v.tie > nearby && n.limit > likely && isWhole && !has(v.text, isNonASCII)
}

// record is a group of fields, of which one holds a secret's name and a later one may hold its value.
type record struct {
	label name
	// isPair says that the label is the content of a field "name" or "key".
	isPair bool
	// level is the least indentation of its later lines.
	level int
}

// recordOf returns the record whose label n is: as the content of a field, an argument, or the head of a block.
func recordOf(n name, text string) (r record, ok bool) {
	line := lineBefore(text, n.start)
	before := strings.TrimSuffix(line, lastRun(line, isDotted))
	field := strings.TrimRight(before, " \t\"'\\:=>")
	rest, _, _ := strings.Cut(textAfter(text, n.end), "\n")
	opening := strings.TrimLeft(rest, " \r\"':=")
	isHead := strings.HasPrefix(opening, "{") || (opening == "" && strings.Contains(rest, ":"))

	r = record{label: n, level: indentation(line)}
	r.isPair = field != before && hasAnySuffix(strings.ToLower(lastRun(field, isLetter)), "name", "key")
	if isHead || strings.HasPrefix(line[r.level:], "-") {
		r.level++
	}
	return r, r.isPair || isHead || n.isArgument(text)
}

// lendTo gives a field such as "value" the kind of the record's label if it lies in the record, and otherwise none.
func (r record) lendTo(field name, text string) name {
	field.kind = noSecret
	if r.label.kind == noSecret || field.start < r.label.end || field.start-r.label.end > lookahead {
		return field
	}
	between := text[r.label.end:field.start]
	isNext := r.isPair && !has(blankEscapes(between), isAlnum) && !strings.Contains(between, "}")
	isClosed := containsAny(between, "}", "/>", ";") || strings.Count(between, ")") > strings.Count(between, "(")
	for _, line := range strings.Split(between, "\n")[1:] {
		isClosed = isClosed || (line != "" && indentation(line) < r.level)
	}

	switch {
	case isNext:
		field.kind = r.label.kind
		field.limit = r.label.limit
	case !isClosed && (r.level == 0 || !strings.HasSuffix(between, "\n")):
		field.kind = r.label.kind
		field.limit = min(r.label.limit, likely)
	}
	return field
}

// indentation counts the blanks at the start of a line, and the + of a diff.
func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t+")) }

// findValue returns the secret that a name calls for, or an empty value.
func (n name) findValue(text string) value {
	w := walk{text: text, name: n, at: n.end}
	for goesOn := w.leaveName(); goesOn && w.at < min(len(text), n.end+lookahead); goesOn = w.advance() {
		if v := w.literal(); v.isSecret() {
			return v
		}
	}
	if v := n.valueBefore(text); v.isSecret() {
		return v
	}
	return value{}
}

// valueBefore returns the value in "VALUE is the password" and "with VALUE as its admin password".
func (n name) valueBefore(text string) value {
	const maxWordsBetween = 2
	if n.kind != kindPassword || n.limit < certain || !strings.HasSuffix(text[:n.start], " ") {
		return value{}
	}
	line := lineBefore(text, n.start)
	verb := max(strings.LastIndex(line, " is "), strings.LastIndex(line, " as "))
	if verb < 0 || strings.Count(line[verb+len(" is "):], " ") > maxWordsBetween {
		return value{}
	}
	word := afterLast(line[:verb], " \t")
	return readValue(text, n.start-len(line)+verb-len(word)).as(n.kind, nearby)
}
