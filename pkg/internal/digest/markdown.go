package digest

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/secrets"
)

var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)
})

// clean makes a log's text safe to show, and names the kinds of secret that it
// replaced. Colour codes go first, as they may split a secret, and text is cut
// only afterwards, so that no half of a secret gets past.
func clean(text string) (string, []secrets.Match) {
	if strings.Contains(text, "\x1b") {
		text = terminalCodes().ReplaceAllString(text, "")
	}
	return secrets.Redact(strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\n', r == '\t':
		case unicode.IsControl(r), r > 0xff && unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// cut shortens text to about limit bytes, between words where it can.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	if i := strings.LastIndexAny(text[:limit], " \n"); i > 0 && i > limit-40 {
		limit = i
	}
	return text[:limit] + " …"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// unplaced keeps text from being read as a placeholder of the template.
func unplaced(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "{{fill in:", "{{ fill in:"), "{{填写：", "{{ 填写：")
}

// prose writes text on one line of Markdown, so that it reads as it was typed.
// Its own code spans stay, and nothing else in it is markup. It must not start
// a line unless it passes [harmless].
func prose(text string) string {
	text = unplaced(oneLine(text))
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i+1:]
		if end := strings.IndexByte(rest, '`'); c == '`' && end > 0 && !strings.HasPrefix(rest[end+1:], "`") && (i == 0 || text[i-1] != '`') {
			out.WriteString(text[i : i+end+2])
			i += end + 1
			continue
		}
		inWord := i > 0 && rest != "" && isAlnum(text[i-1]) && isAlnum(rest[0])
		switch {
		case c == '`', c == '*', c == '<', c == '_' && !inWord, c == '\\' && (rest == "" || !isAlnum(rest[0])),
			c == '(' && i > 0 && text[i-1] == ']', c == '~' && strings.HasPrefix(rest, "~"),
			c == '&' && strings.Contains(rest[:min(len(rest), 10)], ";"), c == '#' && strings.Trim(rest, "#") == "":
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

func isAlnum(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// harmless reports whether a line that starts with text is sure to be neither
// a block of Markdown nor a label such as "Dead end:".
func harmless(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLetter(first) && !strings.ContainsAny(text[:min(len(text), 128)], ":：")
}

// labelled is [prose] for the start of a line, behind a label if it needs one.
func labelled(label, text string) string {
	if text = prose(text); harmless(text) {
		return text
	}
	return label + ": " + text
}

// ticks returns a run of at least n backticks that text does not hold.
func ticks(text string, n int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}

// span writes text as one code span.
func span(text string) string {
	text = unplaced(strings.ReplaceAll(text, "\n", " ⏎ "))
	mark := ticks(text, 1)
	if len(mark) > 1 || text == "" {
		text = " " + text + " "
	}
	return mark + text + mark
}

// fenced writes text as a block of code that it cannot close. Every line is
// indented, so that it opens nothing for a reader that knows no fences either.
func fenced(text string) string {
	mark := ticks(text, 3)
	var out strings.Builder
	for line := range strings.SplitSeq(mark+"text\n"+text+"\n"+mark, "\n") {
		out.WriteString(strings.TrimRight("  "+line, " \t") + "\n")
	}
	return out.String()
}
