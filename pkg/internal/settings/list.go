package settings

import "strings"

const space = " \t\r\n"

// span is a range of bytes in a text.
type span struct{ start, end int }

func splice(text string, s span, with string) string { return text[:s.start] + with + text[s.end:] }

// list is a bracketed run of items with commas between them: a JSON object or
// array, or a TOML inline table. Removing an item that was appended to other
// items gives back the same text.
type list struct {
	text  string
	span  // from the opening bracket to just past the closing one
	items []span
}

func (l list) inside() span { return span{l.start + 1, l.end - 1} }

func (l list) hollow() bool { return strings.Trim(l.text[l.start+1:l.end-1], space) == "" }

// lastIndent returns the indentation of the last item, if it starts a line.
func (l list) lastIndent() (indent string, ownLine bool) {
	start := l.items[len(l.items)-1].start
	indent = indentAt(l.text, start)
	return indent, lineStart(l.text, start)+len(indent) == start
}

// appendItem adds an item after the last one, with lead in front of it. It
// keeps the list's habit of a trailing comma, and leaves a comment on the line
// of the item that it describes.
func (l list) appendItem(lead, item string) string {
	end := l.items[len(l.items)-1].end
	at, before, after := end, ",", ""
	if comma := skip(l.text, end, space); l.text[comma] == ',' {
		at, before, after = comma+1, "", ","
	}
	if eol := skip(l.text, at, " \t"); strings.Contains(lead, "\n") && atLineEnd(l.text, eol) {
		at = eol
	}
	return l.text[:end] + before + l.text[end:at] + lead + item + after + l.text[at:]
}

// removeItem takes out an item with its comma and the space before it.
// Comments around it stay.
func (l list) removeItem(i int) string {
	text, cut, previous := l.text, l.items[i], l.start+1
	if i > 0 {
		previous = l.items[i-1].end
	}
	comma := skip(text, cut.end, space)
	followed := text[comma] == ','
	if followed {
		text = splice(text, span{comma, comma + 1}, "")
	}
	// The line break that ends a comment can go only if another takes its place.
	switch gap := text[previous:cut.start]; {
	case atLineEnd(text, cut.end) && lineStart(text, cut.start) > previous && strings.Trim(text[lineStart(text, cut.start):cut.start], space) == "":
		cut.start = len(trimLineEnd(text[:lineStart(text, cut.start)]))
	case !strings.Contains(gap, "//") && !strings.Contains(gap, "#"):
		cut.start = previous + len(strings.TrimRight(gap, space))
	}
	text = splice(text, cut, "")
	if !followed && i > 0 {
		comma = skip(text, previous, space)
		text = splice(text, span{comma, comma + 1}, "")
	}
	if rest := (list{text: text, span: span{l.start, l.end - len(l.text) + len(text)}}); rest.hollow() {
		return splice(text, rest.inside(), "")
	}
	return text
}

// skip returns the first position from at that holds neither one of blanks nor
// a comment of either format. A line comment stops short of its line end.
func skip(text string, at int, blanks string) int {
	for at < len(text) {
		switch rest := text[at:]; {
		case strings.IndexByte(blanks, rest[0]) >= 0:
			at++
		case rest[0] == '#', strings.HasPrefix(rest, "//"):
			at += len(trimLineEnd(rest[:nextLine(rest, 0)]))
		case strings.HasPrefix(rest, "/*"):
			at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return at
		}
	}
	return at
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func nextLine(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func atLineEnd(text string, at int) bool {
	return strings.HasPrefix(text[at:], "\n") || strings.HasPrefix(text[at:], "\r\n")
}

func trimLineEnd(text string) string {
	if rest, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}

// indentAt returns the indentation of the line that holds the position at.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// lineEnd returns the line end that the text uses first.
func lineEnd(text string) string {
	if strings.HasSuffix(text[:nextLine(text, 0)], "\r\n") {
		return "\r\n"
	}
	return "\n"
}
