package digest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxExcerpt bounds the text of all turns of an excerpt, in bytes, with
	// turnOverhead counted for the line that introduces each.
	maxExcerpt   = client.MaxResultBytes - 500
	turnOverhead = 40
	// lineOverhead is counted for each further line, which is indented, and of which clients take only so many.
	lineOverhead = 20

	// maxMessage and maxOutput bound the two parts of one turn's text.
	maxMessage = 3000
	maxOutput  = 800
	// maxUnread bounds the turns that are held whole.
	maxUnread = 100
)

// sizeOf is how much of [maxExcerpt] a turn takes.
func sizeOf(t protocol.Turn) int {
	return len(t.Text) + turnOverhead + lineOverhead*strings.Count(t.Text, "\n")
}

// Excerpt collects the last turns of a conversation, or the last that match.
type Excerpt struct {
	// Total counts all turns that qualified.
	Total int

	// OnlyUser leaves out all but the user's words.
	OnlyUser bool

	maxTurns int
	// turns are oldest first, and size is the sum of their sizes.
	turns []protocol.Turn
	size  int
	// pattern is what a turn must match, and takesAll says that it is empty.
	pattern  *regexp.Regexp
	takesAll bool
	// literal is the pattern in lower case, if it is plain text.
	literal string
	// unread are the last turns of a short excerpt with no pattern. Only those that stay need to be redacted.
	unread []loggedTurn
}

// loggedTurn is a turn that is neither redacted nor cut, with any output of its call.
type loggedTurn struct {
	protocol.Turn
	output string
}

// NewExcerpt returns an excerpt of at most maxTurns turns. grep is
// a regular expression, or else plain text, and matches in any letter case.
func NewExcerpt(maxTurns int, grep string) *Excerpt {
	pattern, err := regexp.Compile("(?im)" + grep)
	hasOperators := regexp.QuoteMeta(grep) != grep
	if err == nil && hasOperators {
		return &Excerpt{maxTurns: maxTurns, pattern: pattern}
	}

	literal := strings.ToLower(strings.ToValidUTF8(grep, "\uFFFD"))
	pattern = regexp.MustCompile("(?i)" + regexp.QuoteMeta(literal))
	return &Excerpt{maxTurns: maxTurns, pattern: pattern, literal: literal, takesAll: grep == ""}
}

// Add takes the next event into account.
func (x *Excerpt) Add(e logs.Event) {
	role, text := describeEvent(e)
	if role == "" || (x.OnlyUser && role != "user") {
		return
	}
	// Plain text must also be in the event as it was logged, which spares redacting all the others.
	if x.literal != "" && !strings.Contains(strings.ToLower(text+"\n"+e.Output), x.literal) {
		return
	}

	turn := loggedTurn{Turn: protocol.Turn{Time: e.Time, Role: role, Text: strings.Clone(text)}}
	turn.output = strings.Clone(e.Output)
	if x.takesAll && x.maxTurns <= maxUnread {
		x.Total++
		x.unread = append(x.unread[max(len(x.unread)+1-x.maxTurns, 0):], turn)
	} else if x.addTurn(turn) {
		x.Total++
	}
}

// Turns returns the excerpt, oldest first.
func (x *Excerpt) Turns() []protocol.Turn {
	for _, turn := range x.unread {
		x.addTurn(turn)
	}
	x.unread = nil
	return x.turns
}

// addTurn reports whether a turn matches. It drops the oldest turns until the excerpt is within its bounds.
func (x *Excerpt) addTurn(logged loggedTurn) bool {
	// The pattern sees only redacted text, so it cannot be used to guess a secret.
	text := sanitize(logged.Text)
	output := sanitize(logged.output)
	inText := x.pattern.FindStringIndex(text)
	inOutput := x.pattern.FindStringIndex(output)
	if inText == nil && inOutput == nil {
		return false
	}

	// Without a match, a message shows its start and an output its end.
	text = around(text, append(inText, 0)[0], maxMessage)
	if inOutput != nil && inOutput[1] > 0 {
		text += "\n" + around(output, inOutput[0], maxOutput)
	} else if output != "" && logged.Role == roles[logs.Command] {
		text += "\n" + message.End(output, maxOutput)
	}

	turn := protocol.Turn{Time: logged.Time, Role: logged.Role, Text: strings.Clone(text)}
	x.turns = append(x.turns, turn)
	x.size += sizeOf(turn)
	for len(x.turns) > x.maxTurns || (x.size > maxExcerpt && len(x.turns) > 1) {
		x.size -= sizeOf(x.turns[0])
		x.turns = x.turns[1:]
	}
	return true
}

// around cuts text to about length bytes, of which a third come before an offset.
func around(text string, offset, length int) string {
	start := max(min(offset-length/3, len(text)-length), 0)
	return message.Slice(text, start, start+length)
}

// describeEvent returns the role and the text of an event's turn, without a
// command's output. The role is empty for an event that is no turn.
func describeEvent(e logs.Event) (role, text string) {
	switch occasion := e.Occasion.Describe(e.Subject); {
	case e.Occasion == logs.Denial, e.Stop == logs.Replied:
		return "", ""
	case occasion != "":
		text = "(" + occasion + ")\n" + e.Text
	case e.Kind == logs.Notice:
		text = "(from " + e.Subject + ") " + e.Text
	case e.Kind == logs.End:
		text = e.Stop.Describe() + "\n" + e.Text
	case e.Kind == logs.Command:
		text = "(" + e.DescribeOutcome() + ") $ " + e.Text
	}
	for _, task := range e.Tasks {
		text += cmp.Or(task.Status, "pending") + ": " + cmp.Or(task.Text, "task "+task.ID) + "\n"
	}
	return roles[e.Kind], cmp.Or(text, e.Text)
}

var roles = map[logs.Kind]string{
	logs.Request: "user", logs.Remark: "user", logs.Notice: "notice", logs.Reply: "agent",
	logs.Summary: "summary", logs.Recap: "summary", logs.Edit: "edit", logs.Call: "tool",
	logs.Command: "command", logs.Plan: "tasks", logs.End: "stop",
}
