package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

// The columns of a table of handoffs.
const (
	columnID = iota
	columnAge
	columnStatus
	columnRoute
	columnTitle
)

// printEntries prints handoffs as a table, each with its search snippet if it has one.
func printEntries(p *printer, entries []handoff.Entry) {
	t := table{
		header: []string{"ID", "AGE", "STATUS", "FROM -> TO", "TITLE"},
		// An id may be cut, because its start still works as a REF.
		shrinkSteps: []shrinkStep{
			{column: columnTitle, minWidth: 16},
			{column: columnRoute, minWidth: 22},
			{column: columnID, minWidth: 22},
			{column: columnTitle, minWidth: 8},
			{column: columnRoute, minWidth: 10},
			{column: columnID, minWidth: 11},
			{column: columnRoute, minWidth: 5},
			{column: columnTitle, minWidth: 5},
		},
	}
	for _, e := range entries {
		status, statusStyle := shownStatus(e)
		t.rows = append(t.rows, tableRow{
			cells:  []string{e.ID, age(e.Created), status, route(e), e.Title},
			styles: map[int]style{columnStatus: statusStyle},
			note:   e.Snippet,
		})
	}
	t.print(p)
}

// shownStatus calls a superseded handoff so, as nobody should take it for one that waits.
func shownStatus(e handoff.Entry) (string, style) {
	switch {
	case e.Status == handoff.StatusArchived:
		return string(e.Status), dim
	case e.SupersededBy != "":
		return "superseded", dim
	case e.Status == handoff.StatusOpen:
		return string(e.Status), green
	default:
		return string(e.Status), plain
	}
}

// route says who wrote a handoff and who took it or, until then, whom it is meant for.
func route(e handoff.Entry) string {
	var to []string
	for _, pickup := range e.PickedUpBy {
		if !slices.Contains(to, pickup.Agent) {
			to = append(to, pickup.Agent)
		}
	}
	if len(to) == 0 && e.TargetAgent != "" {
		to = append(to, e.TargetAgent+"?")
	}
	return cmp.Or(e.SourceAgent, "unknown") + " -> " + cmp.Or(strings.Join(to, ", "), "?")
}
