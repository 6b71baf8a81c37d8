package settings

import "strings"

// list is a bracketed run of items with commas between them: a JSON object or
// array, or a TOML inline table. Its edits return the whole new text. Removing
// an item that was appended to other items gives back the same text.
type list struct {
	// text is the whole file, which must be valid.
	text string
	// span reaches from the opening bracket to just past the closing one.
	span
	items []span
}

// inside returns the span between the brackets.
func (l list) inside() span { return span{start: l.start + 1, end: l.end - 1} }

// isEmpty reports whether the list holds nothing, not even a comment.
func (l list) isEmpty() bool {
	inside := l.inside()
	return isWhitespace(l.text[inside.start:inside.end])
}

// lastIndent returns the indentation of the last item's line, and whether the
// item starts that line. The list must have an item.
func (l list) lastIndent() (indent string, startsLine bool) {
	start := l.items[len(l.items)-1].start
	indent = indentAt(l.text, start)
	return indent, lineStart(l.text, start)+len(indent) == start
}

// addFirstItem puts an item into a list that has none, with the whitespace
// before in front of it. If the list holds comments, they follow the item as
// they are. Otherwise the whitespace after does.
func (l list) addFirstItem(before, item, after string) string {
	if l.isEmpty() {
		return splice(l.text, l.inside(), before+item+after)
	}
	return insertAt(l.text, l.inside().start, before+item)
}

// appendItem adds an item after the last one, with the whitespace before in
// front of it. It keeps the list's habit of a trailing comma, and leaves a
// comment on the line of the item that it describes.
func (l list) appendItem(before, item string) string {
	lastEnd := l.items[len(l.items)-1].end
	comma, hasTrailingComma := commaAfter(l.text, lastEnd)

	at := lastEnd
	if hasTrailingComma {
		at = comma + 1
	}
	afterComments := skipCommentsAnd(blanks, l.text, at)
	if strings.Contains(before, "\n") && isAtLineEnd(l.text, afterComments) {
		at = afterComments
	}

	if hasTrailingComma {
		return insertAt(l.text, at, before+item+",")
	}
	text := insertAt(l.text, at, before+item)
	return insertAt(text, lastEnd, ",")
}

// removeItem takes out an item with its comma and the whitespace before it.
// Comments around it stay.
func (l list) removeItem(i int) string {
	item := l.items[i]
	previousEnd := l.inside().start
	if i > 0 {
		previousEnd = l.items[i-1].end
	}

	// The cuts go from back to front, so that none moves the position of the next.
	text := l.text
	comma, hasComma := commaAfter(text, item.end)
	if hasComma {
		text = deleteByteAt(text, comma)
	}
	text = splice(text, withSpaceBefore(text, item, previousEnd), "")
	if !hasComma && i > 0 {
		comma, _ = commaAfter(text, previousEnd)
		text = deleteByteAt(text, comma)
	}

	removed := len(l.text) - len(text)
	rest := list{text: text, span: span{start: l.start, end: l.end - removed}}
	if rest.isEmpty() {
		return splice(text, rest.inside(), "")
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
