package message_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
)

type textCase struct{ got, want string }

func expectTexts(t *testing.T, cases []textCase) {
	t.Helper()
	for _, c := range cases {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestANameCannotLeaveItsCodeSpan(t *testing.T) {
	expectTexts(t, []textCase{
		{got: message.Code("a b"), want: "`a b`"},
		{got: message.Code("a`b"), want: "\"a`b\""},
		{got: message.Code("a\nb\xff"), want: `"a\nb\xff"`},
		{got: message.Span("a"), want: "`a`"},
		{got: message.Span("`a``"), want: "``` `a`` ```"},
	})
}

func TestAWordCannotBecomeACommand(t *testing.T) {
	expectTexts(t, []textCase{
		{got: message.Arg("src/a-b.go"), want: "src/a-b.go"},
		{got: message.Arg(""), want: "''"},
		{got: message.Arg("it's $HOME"), want: `'it'\''s $HOME'`},
		{got: message.PowerShellArg("it's ‘x’"), want: "'it''s ‘‘x’’'"},
	})
}

func TestATextCannotBecomeMarkup(t *testing.T) {
	expectTexts(t, []textCase{
		{got: message.Escape("*a* <b> `*c*` d_e"), want: "\\*a\\* \\<b> `*c*` d_e"},
		{got: message.Tame("*a* <b> [c](/src/c) [d](https://d)"), want: `*a* \<b> c [d](https://d)`},
		{got: message.OneLine("a\nb  c"), want: "a b c"},
		{got: message.OneLine("if a:\n\tb"), want: "if a:⏎    b"},
		{got: message.Plain("\x1b[31ma\x1b[0m\r\nb\rc\td\x00\u202e"), want: "a\nb\nc\td"},
	})
}

func TestALongListCountsWhatItLeavesOut(t *testing.T) {
	many := slices.Repeat([]string{"x"}, 52)
	expectTexts(t, []textCase{
		{got: message.Codes(many[:2]), want: "`x`, `x`"},
		{got: message.Codes(many[:7]), want: "`x`, `x`, `x`, `x`, `x` and 2 more"},
		{got: message.Joined(many, "; "), want: strings.Repeat("x; ", 50) + "and 2 more"},
		{got: message.Indented(many[:2]), want: "\n  x\n  x"},
	})
}

func TestAnAgeHasItsLargestWholeUnit(t *testing.T) {
	expectTexts(t, []textCase{
		{got: message.Age(59 * time.Second), want: "just now"},
		{got: message.Age(time.Minute), want: "1 minute ago"},
		{got: message.Age(47 * time.Hour), want: "47 hours ago"},
		{got: message.Age(48 * time.Hour), want: "2 days ago"},
	})
}
