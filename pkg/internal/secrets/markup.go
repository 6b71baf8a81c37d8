package secrets

import "strings"

// matchTableCell matches the value in `| NAME | value |`, whose middle bar is at i.
func matchTableCell(text string, i int) Match {
	_, kind := nameBefore(text, i)
	if kind == noSecret || !isTableRow(lineBefore(text, i)) {
		return Match{}
	}

	start := runEnd(window(text, i), i+1, isBlank)
	if kind == kindAuthorization {
		return matchAuthorization(text, start)
	}

	cell, _, closed := strings.Cut(textAfter(text, start), "|")
	word := strings.Trim(strings.TrimRight(cell, " \t"), "`")
	if !closed || !consistsOf(word, isBare) {
		return Match{}
	}

	// Tables put types and defaults in code spans, so backticks do not count as quotes.
	backticks := len(cell) - len(strings.TrimLeft(cell, "`"))
	return value{text: word, start: start + backticks}.matchAs(kind, text)
}

// isTableRow reports whether a line starts with a bar, also in a quote or a diff.
func isTableRow(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t>+-"), "|") }

// matchXMLElement matches the value in <password>value</password>, whose first > is at i.
func matchXMLElement(text string, i int) Match {
	name, kind := nameBefore(text, i)
	if kind == noSecret || kind == kindAuthorization || name == "" {
		return Match{}
	}

	// The closing tag has the same name, perhaps after a namespace.
	content, rest, _ := strings.Cut(textAfter(text, i)[1:], "</")
	closingTag, _, closed := strings.Cut(rest, ">")
	if !closed || afterLast(closingTag, ":") != name {
		return Match{}
	}

	word := strings.TrimSpace(content)
	if strings.ContainsAny(word, "<\n") {
		return Match{}
	}
	start := i + 1 + strings.Index(content, word)
	return value{text: word, start: start, quoted: true}.matchAs(kind, text)
}
