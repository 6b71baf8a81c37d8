package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/inherit"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// What stands before the inherited items: in a delivery, and in the report to their writer.
const (
	deliveryPreface = "\nWhat follows comes from earlier handoffs of this task, oldest first. " +
		"Newer notes overrule it.\n"
	reportPreface = "The next agent will also inherit this. If an item no longer holds, lift it in a new handoff.\n"
)

// list is one list of inherited items.
type list struct {
	// name is for saying that the list was cut.
	name, heading string
	// lines are oldest first, and each ends in a line break.
	lines []string
	rank  rank
}

func (l list) text() string {
	if len(l.lines) == 0 {
		return ""
	}
	return "\n" + l.heading + ":\n" + strings.Join(l.lines, "")
}

// newest returns the list with as many of its newest items as fit into limit characters.
// If not even one does, it holds the start of the newest.
func (l list) newest(limit int) list {
	const enoughToRead = 40
	room := limit - length(list{heading: l.heading, lines: []string{cutMark}}.text())

	first := len(l.lines)
	for first > 0 && length(l.lines[first-1]) <= room {
		first--
		room -= length(l.lines[first])
	}
	switch {
	case first < len(l.lines):
		l.lines = slices.Concat([]string{cutMark}, l.lines[first:])
	case room >= enoughToRead:
		l.lines = []string{cutMark, prose.Clip(l.lines[first-1], room-1) + "\n"}
	default:
		l.lines = nil
	}
	return l
}

func inheritedLists(in inherit.Inherited) []list {
	var goal []inherit.Note
	if in.Goal != nil {
		goal = append(goal, *in.Goal)
	}
	return []list{
		{
			name:    "the first goal",
			heading: "The goal at the start of this chain of handoffs",
			lines:   noteLines(goal),
			rank:    rankVital,
		},
		earlier("Constraints", in.Constraints, rankConstraints),
		earlier("Dead ends", in.DeadEnds, rankVital),
		earlier("Decisions", in.Decisions, rankOther),
		earlier("Open questions", in.OpenQuestions, rankVital),
		{
			name:    "what was lifted",
			heading: "Lifted by this handoff, and no longer in force",
			lines:   liftedLines(in.Lifted),
			rank:    rankVital,
		},
	}
}

func earlier(kind string, notes []inherit.Note, rank rank) list {
	return list{
		name:    "earlier " + strings.ToLower(kind),
		heading: kind + " from earlier handoffs",
		lines:   noteLines(notes),
		rank:    rank,
	}
}

func noteLines(notes []inherit.Note) (lines []string) {
	for _, note := range notes {
		lines = append(lines, fmt.Sprintf("- %s (from %s)\n", note.Text, note.ID))
	}
	return lines
}

// liftedLines labels each line, so that none reads as a rule if it is seen alone.
func liftedLines(items []inherit.Lifted) (lines []string) {
	for _, item := range items {
		line := fmt.Sprintf("- Lifted: \"%s\" (from %s)", inherit.Unquoted(item.Text), item.ID)
		if item.Why != "" {
			line += ": " + item.Why
		}
		lines = append(lines, line+"\n")
	}
	return lines
}

// listsText returns the lists after a preface, or "" if they are all empty.
func listsText(preface string, lists []list) string {
	var b strings.Builder
	for _, l := range lists {
		b.WriteString(l.text())
	}
	if b.Len() == 0 {
		return ""
	}
	return preface + b.String()
}

// InheritedReport tells whoever wrote a snapshot what the next agent will be given
// beside it. It is empty if that is nothing.
func InheritedReport(in inherit.Inherited) string {
	const maxReportLength = 6000

	lists := inheritedLists(in)
	claims := listClaims(lists)
	share(claims, maxReportLength)
	return listsText(reportPreface, new(cutter).lists(lists, claims))
}
