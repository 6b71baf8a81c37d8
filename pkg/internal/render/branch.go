package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

// BranchMessage returns the message of the commit that puts a handoff on a branch. It is all that
// a reader with only a clone has to go by. The path is the snapshot's, from the repository's top.
func BranchMessage(id, title, path string, leftBehind []LeftBehind) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Hand off: %s\n\n", message.Line(cmp.Or(title, id), maxNameLength))
	b.WriteString("This commit holds an unfinished task: the work that was uncommitted, and\n" +
		"the notes on it. To go on with it, first read\n\n    " + path + "\n\n" +
		"and each earlier snapshot beside it that is named as a parent. Their\n" +
		"constraints and dead ends still hold, unless a later one lifts them.\n" +
		"`handoff pickup` does that for you. Remove that folder before merging.\n")
	if len(leftBehind) > 0 {
		b.WriteString("\nThis work is not on the branch:\n" + LeftBehindList(leftBehind))
	}
	return b.String()
}

// PassedOn returns a body that has only what a recovered one, whose outline is given, passes on to later
// handoffs. That is what someone has added to it.
func PassedOn(outline *protocol.Outline) string {
	var items strings.Builder
	add := func(label string, texts ...string) {
		for _, text := range texts {
			fmt.Fprintf(&items, "- **%s**: %s\n", label, strings.ReplaceAll(text, "\n", "\n  "))
		}
	}
	for _, lift := range outline.Lifts {
		if lift.Answered {
			add("Answered", lift.Text)
		} else {
			add("Lifted", lift.Text)
		}
	}
	add("Constraint", outline.Constraints...)
	add("Dead end", outline.DeadEnds...)
	add("Decision", outline.Decisions...)
	add("Question", outline.OpenQuestions...)

	return "# What a recovered handoff passes on\n\nThe conversation that it quotes was not sent.\n\n" +
		"## Goal\nNone\n\n## Key Files\nNone\n\n## Completed\nNone\n\n" +
		"## Decisions & Dead Ends\n" + cmp.Or(items.String(), "None\n") +
		"\n## Next Steps\nNone\n\n## Verification\nNone\n"
}
