package digest

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/secrets"
)

// terminalCodes matches the escape sequences that set a terminal's colours, cursor or title.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)
})

// sanitize makes a log's text safe to show, and returns the secrets that it
// redacted. Terminal codes go first, as they may split a secret. The caller must
// shorten the text only afterwards, so that no half of a secret gets past.
func sanitize(text string) (string, []secrets.Match) {
	if strings.Contains(text, "\x1b") {
		text = terminalCodes().ReplaceAllString(text, "")
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.Map(safeRune, text)
	return secrets.Redact(text)
}

// safeRune is a mapping for [strings.Map]. It turns every kind of line break into
// \n, and drops the control characters other than that and the tab.
func safeRune(r rune) rune {
	switch r {
	case '\n', '\r', '\u2028', '\u2029':
		return '\n'
	case '\t':
		return r
	}

	if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
		return -1
	}
	return r
}

// shorten cuts text to about limit bytes, between words where it can, and marks the cut.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}

	end := limit
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}

	// A word this long is cut rather than left out.
	const longWord = 40
	if space := strings.LastIndexAny(text[:end], " \n"); space > 0 && end-space < longWord {
		end = space
	}
	return text[:end] + " …"
}

// oneLine replaces each run of white space by one space.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// firstStatement returns the first line that is more than a heading or a tag, or
// the whole text if there is no such line.
func firstStatement(text string) string {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		bare := strings.TrimRight(line, "* ")
		isHeading := strings.HasPrefix(bare, "#") || strings.HasSuffix(bare, ":")
		isTag := strings.HasPrefix(bare, "<") && strings.HasSuffix(bare, ">")
		if bare != "" && !isHeading && !isTag {
			return strings.TrimPrefix(line, "- ")
		}
	}
	return text
}

// firstBytes returns at most n bytes from the start of text. It may split a
// character, so the result is for searching and not for showing.
func firstBytes(text string, n int) string { return text[:min(len(text), n)] }

// firstItems returns at most n items from the start of a list.
func firstItems[T any](items []T, n int) []T { return items[:min(len(items), n)] }
