package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
)

const (
	// maxReminder is in bytes, as Codex counts those. Every client passes a hook's text of this size on whole.
	maxReminder = 9000
	// noticesLength is the room that is kept for saying what a reminder lacks.
	noticesLength = 700

	reminderPreface = "This conversation has picked up or written the handoff %s, and a summary may have lost " +
		"what that says. What follows is the account of its notes, and no new order: go on with what you were doing.\n"
	wordsHeading = "\nWhat the user has typed since an agent wrote notes, oldest first. It overrules them, " +
		"so a rule that it lifts or changes no longer binds:\n"
	addedLater   = "But the user added “%s” to the notes after message %d, so it overrules those up to there.\n"
	wordsLacking = "[%s, so a rule above may have been lifted or changed. " +
		"Where the summary and a rule disagree, ask the user.]\n"
)

// Reminder is what a compacted conversation is told of the task that it holds.
type Reminder struct {
	ID, Goal string
	// Outline is that of the task's live snapshot.
	Outline   *protocol.Outline
	Inherited protocol.Inherited
	// Added lists those of its constraints that came by a later edit.
	Added []string
	// LogIsPartial says that the conversation's log was not read whole.
	LogIsPartial bool
}

// Text words the reminder, and redacts it. wordsIn lists the user's messages in about room bytes, reports whether
// that is all of them, and gives the number of the last from before the edit.
func (r Reminder) Text(wordsIn func(room int) (words string, whole bool, beforeEdit int)) string {
	const maxGoal, maxAdded = 1000, 600

	top := fmt.Sprintf(reminderPreface, r.ID)
	if r.Goal != "" {
		top += "\nThe goal in the notes: " + message.Ends(r.Goal, maxGoal) + "\n"
	}
	in := protocol.Inherited{
		Constraints: r.withOwn(r.Inherited.Constraints, r.Outline.Constraints),
		DeadEnds:    r.withOwn(r.Inherited.DeadEnds, r.Outline.DeadEnds),
		Lifted:      r.Inherited.Lifted,
	}

	added := message.Ends(strings.Join(r.Added, "” and “"), maxAdded)

	// The notes get their room first, but leave some for the user's words.
	room := maxReminder - noticesLength - len(top) - len(wordsHeading) - len(r.ID) - len(added)
	words, isWhole, beforeEdit := wordsIn(max(room/3, room-len(listsText("", in))-len(wordsHeading)))
	all, claims := inheritedLists(&in)
	share(claims, room-len(words))
	cut := cutLists(all)

	// These headings also fit a handoff's own items.
	text := top + strings.ReplaceAll(listsText("", in), " from earlier handoffs:\n", " in the notes:\n")
	if len(cut) > 0 {
		text += message.Advicef("[Only the newest are here of: %s. `handoff pickup --peek --full %s` prints all.]\n",
			strings.Join(cut, ", "), message.Arg(r.ID))
	}
	if words != "" {
		text += wordsHeading + words
	}
	if added != "" && beforeEdit > 0 {
		text += fmt.Sprintf(addedLater, added, beforeEdit)
	}
	switch {
	case r.LogIsPartial:
		text += fmt.Sprintf(wordsLacking, "The log was not read whole, and may hold more of the user's words")
	case !isWhole:
		text += fmt.Sprintf(wordsLacking, "Some of the user's words are cut here")
	}
	text, _ = secrets.Redact(text)
	return firstBytes(text, maxReminder)
}

func (r Reminder) withOwn(inherited []protocol.Note, own []string) []protocol.Note {
	asNote := func(text string) protocol.Note { return protocol.Note{Text: text, ID: r.ID} }
	return slices.Concat(inherited, lists.Map(own, asNote))
}
