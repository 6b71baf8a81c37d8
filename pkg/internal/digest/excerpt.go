package digest

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/transcript"
)

const (
	// MaxExcerpt bounds the text of all turns of an excerpt, in bytes, with
	// turnOverhead counted for the line that introduces each.
	MaxExcerpt   = 24000
	turnOverhead = 40
	maxMessage   = 3000
	maxOutput    = 800
)

// Turn is a message or a tool call, redacted and cut to a readable length.
type Turn struct {
	Time time.Time
	// Role is user, agent, summary, edit, command, tool, tasks or stop.
	Role, Text string
}

// Excerpt collects the last turns of a conversation, or the last that match.
type Excerpt struct {
	// Turns is the excerpt, oldest first, and Total counts all that qualified.
	Turns []Turn
	Total int

	last, size int
	pattern    *regexp.Regexp
	// literal is the pattern in lower case, if it is plain text.
	literal string
}

// NewExcerpt returns an excerpt of at most last turns. grep, if not empty, is a
// regular expression, or else plain text, and matches in any letter case.
func NewExcerpt(last int, grep string) *Excerpt {
	x := &Excerpt{last: last}
	if grep == "" {
		return x
	}
	var err error
	if x.pattern, err = regexp.Compile("(?im)" + grep); err != nil || regexp.QuoteMeta(grep) == grep {
		x.literal = strings.ToLower(strings.ToValidUTF8(grep, "\uFFFD"))
		x.pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(x.literal))
	}
	return x
}

// Add takes the next event.
func (x *Excerpt) Add(e transcript.Event) {
	role, text := describe(e)
	// Searching for plain text first is many times faster than the expression.
	if role == "" || x.literal != "" && !strings.Contains(strings.ToLower(text+"\n"+e.Output), x.literal) {
		return
	}
	// The search sees only redacted text, so it cannot be used to guess a secret.
	text, _ = clean(text)
	output, _ := clean(e.Output)
	text, inText := x.around(text, maxMessage, 0)
	output, inOutput := x.around(strings.TrimSpace(output), maxOutput, len(output))
	if x.pattern != nil && !inText && !inOutput {
		return
	}
	if output != "" && (e.Kind == transcript.Command || inOutput) {
		text += "\n" + output
	}
	x.Total++
	x.Turns, x.size = append(x.Turns, Turn{e.Time, role, strings.Clone(text)}), x.size+len(text)+turnOverhead
	for len(x.Turns) > x.last || x.size > MaxExcerpt {
		x.Turns, x.size = x.Turns[1:], x.size-len(x.Turns[0].Text)-turnOverhead
	}
}

// around cuts text to the part around its first match, or else around focus.
func (x *Excerpt) around(text string, limit, focus int) (part string, matched bool) {
	if x.pattern != nil {
		if match := x.pattern.FindStringIndex(text); match != nil {
			focus, matched = match[0], true
		}
	}
	start := max(min(focus-limit/3, len(text)-limit), 0)
	if start == 0 {
		return cut(text, limit), matched
	}
	for !utf8.RuneStart(text[start]) {
		start++
	}
	return "… " + cut(text[start:], limit), matched
}

func describe(e transcript.Event) (role, text string) {
	switch e.Kind {
	case transcript.Request:
		return "user", e.Text
	case transcript.Reply:
		return "agent", e.Text
	case transcript.Summary:
		return "summary", e.Text
	case transcript.Edit:
		return "edit", e.Text
	case transcript.Call:
		return "tool", e.Text
	case transcript.End:
		return "stop", strings.TrimSpace(Why(e.Stop) + "\n" + e.Text)
	case transcript.Command:
		switch {
		case e.Outcome == transcript.NoResult:
			return "command", "(no result) $ " + e.Text
		case e.Outcome == transcript.Failed && e.Exit == 0:
			return "command", "(failed) $ " + e.Text
		}
		return "command", fmt.Sprintf("(exit %d) $ %s", e.Exit, e.Text)
	case transcript.Plan:
		var lines []string
		for _, t := range e.Tasks {
			lines = append(lines, cmp.Or(t.Status, "pending")+": "+cmp.Or(t.Text, "task "+t.ID))
		}
		return "tasks", strings.Join(lines, "\n")
	}
	return "", ""
}
