package message

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// terminalCodes matches the escape sequences that set a terminal's colours, cursor or title.
var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\))`)
})

// Plain returns what a program printed without terminal codes, with \n for every kind of
// line break, and with no other control character than the tab.
func Plain(text string) string {
	if strings.Contains(text, "\x1b") {
		text = terminalCodes().ReplaceAllString(text, "")
	}
	return strings.Map(plainRune, strings.ReplaceAll(text, "\r\n", "\n"))
}

func plainRune(r rune) rune {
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
