package settings

import (
	"slices"
	"strings"
)

// node says where a value stands in a text of either format.
//
// A list is a node with its members between brackets: a JSON object or array, or a
// TOML inline table. Its edits return the whole new text. Removing an item that was
// appended to other items gives back the same text.
type node struct {
	// text is the whole file, which must be valid.
	text string
	// keys lead to the node from its parent. Only TOML has more than one.
	keys []string
	// span starts at the first key, and ends with the value.
	span
	value   span
	members []node
	// isHeader says that it is the header of a TOML table, which has keys and no value.
	isHeader bool
}

// isWithin reports whether path is parent or lies below it.
func isWithin(path, parent []string) bool {
	return len(path) >= len(parent) && slices.Equal(path[:len(parent)], parent)
}

// memberAt returns the index of the member whose value is at path or would hold it, or -1. Of two
// equal keys the last counts, as it does for the clients.
func (n node) memberAt(path []string) int {
	for i, member := range slices.Backward(n.members) {
		if !member.isHeader && isWithin(path, member.keys) {
			return i
		}
	}
	return -1
}

// walk follows path as far as it exists. It returns the last node that it
// reached, and the keys that are left.
func (n node) walk(path []string) (last node, missing []string) {
	i := n.memberAt(path)
	if i < 0 {
		return n, path
	}
	return n.members[i].walk(path[len(n.members[i].keys):])
}

// source returns the value as it is written.
func (n node) source() string { return n.text[n.value.start:n.value.end] }

// inside returns the span between a list's brackets.
func (n node) inside() span { return span{start: n.value.start + 1, end: n.value.end - 1} }

// isEmpty reports whether the node is a list that holds nothing, not even a comment.
func (n node) isEmpty() bool {
	return len(n.members) == 0 && strings.Trim(n.source(), "{}[]"+whitespace) == ""
}

// lastIndent returns the indentation of the last item's line, and whether the
// item starts that line. The list must have an item.
func (n node) lastIndent() (indent string, startsLine bool) {
	start := n.members[len(n.members)-1].start
	indent = indentAt(n.text, start)
	return indent, lineStart(n.text, start)+len(indent) == start
}

// addFirstItem puts an item into a list that has none. If the list holds comments,
// they follow the item as they are. Otherwise the whitespace after does.
func (n node) addFirstItem(item, after string) string {
	if n.isEmpty() {
		return splice(n.text, n.inside(), item+after)
	}
	return insertAt(n.text, n.inside().start, item)
}

// appendItem adds an item after the last one, with the whitespace before in
// front of it. It keeps the list's habit of a trailing comma, and leaves a
// comment on the line of the item that it describes.
func (n node) appendItem(before, item string) string {
	lastEnd := n.members[len(n.members)-1].end
	comma, hasTrailingComma := commaAfter(n.text, lastEnd)

	at := lastEnd
	if hasTrailingComma {
		at = comma + 1
	}
	afterComments := skipCommentsAnd(blanks, n.text, at)
	if strings.Contains(before, "\n") && isAtLineEnd(n.text, afterComments) {
		at = afterComments
	}

	if hasTrailingComma {
		return insertAt(n.text, at, before+item+",")
	}
	text := insertAt(n.text, at, before+item)
	return insertAt(text, lastEnd, ",")
}

// removeItem takes out an item with its comma and the whitespace before it.
// Comments around it stay.
func (n node) removeItem(i int) string {
	item := n.members[i].span
	inside := n.inside()
	previousEnd := inside.start
	if i > 0 {
		previousEnd = n.members[i-1].end
	}

	// The cuts go from back to front, so that none moves the position of the next.
	text := n.text
	comma, hasComma := commaAfter(text, item.end)
	if hasComma {
		text = deleteByteAt(text, comma)
	}
	text = splice(text, withSpaceBefore(text, item, previousEnd), "")
	if !hasComma && i > 0 {
		comma, _ = commaAfter(text, previousEnd)
		text = deleteByteAt(text, comma)
	}

	inside.end -= len(n.text) - len(text)
	if isWhitespace(text[inside.start:inside.end]) {
		return splice(text, inside, "")
	}
	return text
}

// commaAfter returns the position of the comma after the item that ends at
// itemEnd, and whether there is one.
func commaAfter(text string, itemEnd int) (int, bool) {
	at := skipCommentsAnd(whitespace, text, itemEnd)
	return at, text[at] == ','
}

// withSpaceBefore widens an item's span by the whitespace in front of it that
// can go with it, back to previousEnd at most. The line break that ends a
// comment can go only if the item's own line break takes its place.
func withSpaceBefore(text string, item span, previousEnd int) span {
	line := lineStart(text, item.start)
	startsLine := line > previousEnd && isWhitespace(text[line:item.start])
	if startsLine && isAtLineEnd(text, item.end) {
		item.start = len(trimLineEnd(text[:line]))
		return item
	}

	gap := text[previousEnd:item.start]
	mayHoldLineComment := strings.Contains(gap, "//") || strings.Contains(gap, "#")
	if !mayHoldLineComment {
		item.start = previousEnd + len(strings.TrimRight(gap, whitespace))
	}
	return item
}

const (
	blanks     = " \t"
	whitespace = " \t\r\n"
)

// span is a range of bytes in a text, from start up to but not including end.
type span struct{ start, end int }

// splice returns text with the span replaced.
func splice(text string, s span, replacement string) string {
	return text[:s.start] + replacement + text[s.end:]
}

func insertAt(text string, at int, addition string) string { return text[:at] + addition + text[at:] }

func deleteByteAt(text string, at int) string { return text[:at] + text[at+1:] }

func isWhitespace(text string) bool { return strings.Trim(text, whitespace) == "" }

// skipCommentsAnd returns the first position from at that holds neither a
// comment of either format nor one of the given characters. A line comment
// stops short of its line end.
func skipCommentsAnd(characters, text string, at int) int {
	for at < len(text) {
		rest := text[at:]
		switch {
		case strings.IndexByte(characters, rest[0]) >= 0:
			at++
		case strings.HasPrefix(rest, "#"), strings.HasPrefix(rest, "//"):
			at += len(trimLineEnd(firstLine(rest)))
		case strings.HasPrefix(rest, "/*"):
			at += len("/*") + strings.Index(rest[len("/*"):], "*/") + len("*/")
		default:
			return at
		}
	}
	return at
}

// lineStart returns where the line that holds the position at starts.
func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// nextLineStart returns where the line after the position at starts, or the text's end.
func nextLineStart(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// firstLine returns the first line with its line end.
func firstLine(text string) string { return text[:nextLineStart(text, 0)] }

func isAtLineEnd(text string, at int) bool {
	return strings.HasPrefix(text[at:], "\n") || strings.HasPrefix(text[at:], "\r\n")
}

// trimLineEnd removes one LF or CRLF from the end of a text.
func trimLineEnd(text string) string {
	if rest, ok := strings.CutSuffix(text, "\n"); ok {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}

// withFinalLineEnd ends a text's last line, if it has one that is not ended.
func withFinalLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + lineEndOf(text)
}

// indentAt returns the indentation of the line that holds the position at.
func indentAt(text string, at int) string {
	line := text[lineStart(text, at):at]
	return strings.TrimSuffix(line, strings.TrimLeft(line, blanks))
}

// lineEndOf returns the line end that a text uses first, or LF if it has none.
func lineEndOf(text string) string {
	if strings.HasSuffix(firstLine(text), "\r\n") {
		return "\r\n"
	}
	return "\n"
}
