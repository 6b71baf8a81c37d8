package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxReminder is in bytes, as Codex counts those. Every client passes a hook's text of this size on whole.
	maxReminder = 9000
	// noticesLength is the room that is kept for saying what a reminder lacks.
	noticesLength = 600

	reminderPreface = "This conversation has picked up or written the handoff %s, and a summary may have lost " +
		"what that says. What follows is the account of its notes, and no new order: go on with what you were doing.\n"
	wordsHeading = "\nWhat the user has typed since those notes, oldest first. It overrules them, " +
		"so a rule that it lifts or changes no longer binds:\n"
	wordsLacking = "[%s, so a rule above may have been lifted or changed. " +
		"Where the summary and a rule disagree, ask the user.]\n"
)

// Reminder is what a compacted conversation is told of the task that it holds.
type Reminder struct {
	ID, Goal string
	// Outline is that of the task's live snapshot.
	Outline   *protocol.Outline
	Inherited protocol.Inherited
	// LogIsPartial says that the conversation's log was not read whole.
	LogIsPartial bool
}

// Text words the reminder. wordsIn lists the user's words in about room bytes, and reports whether that is all.
func (r Reminder) Text(wordsIn func(room int) (words string, whole bool)) string {
	const maxGoal = 1000

	top := fmt.Sprintf(reminderPreface, r.ID)
	if r.Goal != "" {
		top += "\nThe goal in the notes: " + message.Ends(r.Goal, maxGoal) + "\n"
	}
	in := protocol.Inherited{
		Constraints: r.withOwn(r.Inherited.Constraints, r.Outline.Constraints),
		DeadEnds:    r.withOwn(r.Inherited.DeadEnds, r.Outline.DeadEnds),
		Lifted:      r.Inherited.Lifted,
	}

	// The user's words and the notes share the room, and each takes what the other leaves.
	room := maxReminder - noticesLength - len(top) - len(wordsHeading) - len(r.ID)
	words, isWhole := wordsIn(max(room/2, room-len(remindedLists(in))))
	all, claims := inheritedLists(&in)
	share(claims, room-len(words))
	cut := cutLists(all)

	text := top + remindedLists(in)
	if len(cut) > 0 {
		text += fmt.Sprintf("[Only the newest are here of: %s. `handoff pickup --peek --full %s` prints all.]\n",
			strings.Join(cut, ", "), message.Arg(r.ID))
	}
	if words != "" {
		text += wordsHeading + words
	}
	switch {
	case r.LogIsPartial:
		text += fmt.Sprintf(wordsLacking, "The log was not read whole, and may hold more of the user's words")
	case !isWhole:
		text += fmt.Sprintf(wordsLacking, "Some of the user's words are cut here")
	}
	return firstBytes(text, maxReminder)
}

func (r Reminder) withOwn(inherited []protocol.Note, own []string) []protocol.Note {
	asNote := func(text string) protocol.Note { return protocol.Note{Text: text, ID: r.ID} }
	return slices.Concat(inherited, lists.Map(own, asNote))
}

// remindedLists has headings that also fit a handoff's own items.
func remindedLists(in protocol.Inherited) string {
	return strings.ReplaceAll(listsText("", in), " from earlier handoffs:\n", " in the notes:\n")
}
