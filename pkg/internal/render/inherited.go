package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/store/inherit"
	"github.com/handoff/handoff/protocol"
)

// What stands before the inherited items: in a delivery, and in the report to their writer.
const (
	deliveryPreface = "\nWhat follows comes from earlier handoffs of this task, oldest first. " +
		"Newer notes overrule it.\n"
	reportPreface = "The next agent will also inherit this. If an item no longer holds, lift it in a new handoff.\n"
)

// list is one list of inherited items.
type list struct {
	claim
	// name is for saying that the list was cut.
	name, heading string
	// lines are oldest first, and each ends in a line break.
	lines []string
	// keepNewest cuts the items that the list was made from to so many. If clip is not 0, it
	// shortens the text of each to that many bytes.
	keepNewest func(count, clip int)
}

func (l *list) text() string {
	if len(l.lines) == 0 {
		return ""
	}
	return "\n" + l.heading + ":\n" + strings.Join(l.lines, "")
}

// cutLists cuts each list to the newest items that fit into its room or, if not even one does, to the start
// of the newest. It returns the names of the lists that lost anything.
func cutLists(lists []*list) (names []string) {
	const (
		enoughToRead = 40
		// idLength is the room for saying which handoff an item is from.
		idLength = 80
	)
	for _, l := range lists {
		if l.granted >= l.wanted {
			continue
		}
		names = append(names, l.name)

		room := l.granted - len("\n"+l.heading+":\n")
		count := 0
		for _, line := range slices.Backward(l.lines) {
			if len(line) > room {
				break
			}
			room -= len(line)
			count++
		}
		if count == 0 && room-idLength >= enoughToRead {
			l.keepNewest(1, room-idLength)
		} else {
			l.keepNewest(count, 0)
		}
	}
	return names
}

// inheritedLists returns the lists, whose keepNewest changes in, and their claims.
func inheritedLists(in *protocol.Inherited) (lists []*list, claims []*claim) {
	var goal []protocol.Note
	if in.Goal != nil {
		goal = append(goal, *in.Goal)
	}
	lists = []*list{
		{
			name:    "the first goal",
			heading: "The goal at the start of this chain of handoffs",
			lines:   noteLines(goal),
			claim:   claim{rank: rankVital},
			keepNewest: func(count, clip int) {
				in.Goal = nil
				if count > 0 {
					in.Goal = &newestNotes(goal, count, clip)[0]
				}
			},
		},
		earlier("Constraints", &in.Constraints, rankConstraints),
		earlier("Dead ends", &in.DeadEnds, rankVital),
		earlier("Decisions", &in.Decisions, rankOther),
		earlier("Open questions", &in.OpenQuestions, rankVital),
		{
			name:    "what was lifted",
			heading: "Lifted by this handoff, and no longer in force",
			lines:   liftedLines(in.Lifted),
			claim:   claim{rank: rankVital},
			keepNewest: func(count, clip int) {
				// Half a lift could be taken for another.
				if clip > 0 {
					count = 0
				}
				in.Lifted = in.Lifted[len(in.Lifted)-count:]
			},
		},
	}
	for _, l := range lists {
		l.wanted = len(l.text())
		claims = append(claims, &l.claim)
	}
	return lists, claims
}

func earlier(kind string, notes *[]protocol.Note, rank rank) *list {
	return &list{
		name:       "earlier " + strings.ToLower(kind),
		heading:    kind + " from earlier handoffs",
		lines:      noteLines(*notes),
		claim:      claim{rank: rank},
		keepNewest: func(count, clip int) { *notes = newestNotes(*notes, count, clip) },
	}
}

func newestNotes(notes []protocol.Note, count, clip int) []protocol.Note {
	newest := slices.Clone(notes[len(notes)-count:])
	if clip > 0 {
		newest[0].Text = firstBytes(newest[0].Text, clip) + "…"
		newest[0].LiftedInPart = ""
	}
	return newest
}

func noteLines(notes []protocol.Note) (lines []string) {
	for _, note := range notes {
		line := fmt.Sprintf("- %s (from %s)\n", note.Text, note.ID)
		if note.LiftedInPart != "" {
			line += "  Lifted in part: " + note.LiftedInPart + "\n"
		}
		lines = append(lines, line)
	}
	return lines
}

// liftedLines labels each line, so that none reads as a rule if it is seen alone.
func liftedLines(items []protocol.Lifted) (lines []string) {
	for _, item := range items {
		line := fmt.Sprintf("- Lifted: \"%s\" (from %s)", inherit.Unquoted(item.Text), item.ID)
		if item.Why != "" {
			line += ": " + item.Why
		}
		lines = append(lines, line+"\n")
	}
	return lines
}

// listsText returns what is inherited after a preface, or "" if that is nothing.
func listsText(preface string, in protocol.Inherited) string {
	var b strings.Builder
	lists, _ := inheritedLists(&in)
	for _, l := range lists {
		b.WriteString(l.text())
	}
	if b.Len() == 0 {
		return ""
	}
	return preface + b.String()
}

// unreadText tells of the notes that were not understood.
func unreadText(in protocol.Inherited) (text string) {
	for _, note := range in.Unread {
		text += "\n" + note.Text + "\n"
	}
	return text
}

// InheritedReport tells whoever wrote a snapshot what the next agent will be given
// beside it. It is empty if that is nothing.
func InheritedReport(in protocol.Inherited) string {
	const maxReportLength = 6000
	lists, claims := inheritedLists(&in)
	share(claims, maxReportLength)

	var notice string
	if cut := cutLists(lists); len(cut) > 0 {
		notice = "\n[Only the newest are shown here of: " + strings.Join(cut, ", ") + "]\n"
	}
	return listsText(reportPreface, in) + notice
}
