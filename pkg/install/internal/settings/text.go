package settings

import (
	"strings"
)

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
