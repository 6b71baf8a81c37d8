package secrets

import "strings"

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
