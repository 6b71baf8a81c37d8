package digest

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// inlineText writes text on one line of Markdown, so that it reads as it was typed.
// Its own code spans stay, and nothing else in it is markup. For the start of a
// line, use [leadingText].
func inlineText(text string) string {
	text = breakPlaceholders(oneLine(text))

	var out strings.Builder
	for i := 0; i < len(text); {
		if span := codeSpanAt(text, i); span != "" {
			out.WriteString(span)
			i += len(span)
			continue
		}

		if isMarkup(text[:i], text[i], text[i+1:]) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
		i++
	}
	return out.String()
}

// codeSpanAt returns the code span between single backticks that starts at
// text[i], with its backticks, or "" if none starts there.
func codeSpanAt(text string, i int) string {
	if text[i] != '`' || strings.HasSuffix(text[:i], "`") {
		return ""
	}

	code, after, closed := strings.Cut(text[i+1:], "`")
	if !closed || code == "" || strings.HasPrefix(after, "`") {
		return ""
	}
	return "`" + code + "`"
}

// isMarkup reports whether Markdown could give a meaning to the byte c, which
// stands between the texts before and after on a line.
func isMarkup(before string, c byte, after string) bool {
	switch c {
	case '`', '*', '<':
		return true
	case '_': // emphasis, except inside a word
		return !endsWithAlnum(before) || !startsWithAlnum(after)
	case '\\': // an escape or a line break
		return !startsWithAlnum(after)
	case '(': // the target of a link
		return strings.HasSuffix(before, "]")
	case '~': // strikethrough
		return strings.HasPrefix(after, "~")
	case '&': // an entity such as &amp;
		const maxEntity = 10
		return strings.Contains(firstBytes(after, maxEntity), ";")
	case '#': // the closing marks of a heading
		return strings.Trim(after, "#") == ""
	}
	return false
}

func startsWithAlnum(text string) bool { return text != "" && isAlnum(text[0]) }
func endsWithAlnum(text string) bool   { return text != "" && isAlnum(text[len(text)-1]) }

// isAlnum reports whether c is a letter or a digit of ASCII.
func isAlnum(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// leadingText is [inlineText] for the start of a line. It puts the label first if
// the text could be read as a block of Markdown, or as a label such as "Dead end:".
func leadingText(label, text string) string {
	// A colon within so many bytes could end a label.
	const labelReach = 128

	text = inlineText(text)
	first, _ := utf8.DecodeRuneInString(text)
	if unicode.IsLetter(first) && !strings.ContainsAny(firstBytes(text, labelReach), ":：") {
		return text
	}
	return label + ": " + text
}

// codeSpan writes text as one code span, with a sign for each line break.
func codeSpan(text string) string {
	text = breakPlaceholders(strings.ReplaceAll(text, "\n", " ⏎ "))
	mark := strings.Repeat("`", longestBacktickRun(text)+1)
	if len(mark) > 1 || text == "" {
		text = " " + text + " "
	}
	return mark + text + mark
}

// codeBlock writes text as a fenced block that it cannot close. Every line is
// indented, so that it opens nothing for a reader that knows no fences either.
func codeBlock(text string) string {
	const minFence = 3
	fence := strings.Repeat("`", max(longestBacktickRun(text)+1, minFence))

	var out strings.Builder
	for line := range strings.SplitSeq(fence+"text\n"+text+"\n"+fence, "\n") {
		out.WriteString(strings.TrimRight("  "+line, " \t") + "\n")
	}
	return out.String()
}

func longestBacktickRun(text string) int {
	longest := 0
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}

// breakPlaceholders keeps text from being read as a placeholder of the snapshot template.
func breakPlaceholders(text string) string {
	text = strings.ReplaceAll(text, "{{fill in:", "{{ fill in:")
	return strings.ReplaceAll(text, "{{填写：", "{{ 填写：")
}
