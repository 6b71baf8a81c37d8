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
	columnCount
)

const columnGap = "  "

// A tableRow holds the text of each column, and columnWidths the width of each.
type (
	tableRow     [columnCount]string
	columnWidths [columnCount]int
)

// shrinkSteps is the order in which columns give way on a narrow terminal.
// An id may be cut, because its start still works as a REF.
var shrinkSteps = []struct{ column, minWidth int }{
	{column: columnTitle, minWidth: 16},
	{column: columnRoute, minWidth: 22},
	{column: columnID, minWidth: 22},
	{column: columnTitle, minWidth: 8},
	{column: columnRoute, minWidth: 10},
	{column: columnID, minWidth: 11},
	{column: columnRoute, minWidth: 5},
	{column: columnTitle, minWidth: 5},
}

// printTable prints handoffs in columns, each with its search snippet if it has
// one. On a terminal, the table is made to fit its width.
func printTable(p *printer, entries []handoff.Entry) {
	header := tableRow{"ID", "AGE", "STATUS", "FROM -> TO", "TITLE"}
	rows := make([]tableRow, len(entries))
	for i, e := range entries {
		rows[i] = entryRow(e)
	}

	var widths columnWidths
	widths.growToHold(header)
	for _, row := range rows {
		widths.growToHold(row)
	}
	screenWidth := p.width()
	if screenWidth > 0 {
		widths.shrinkTo(screenWidth)
	}

	for _, cell := range widths.layOut(header) {
		p.Paint(dim, cell)
	}
	p.Print("\n")
	for i, e := range entries {
		printRow(p, widths.layOut(rows[i]), e.Status)
		if e.Snippet != "" {
			p.Paint(dim, clip("    "+cellText(e.Snippet), screenWidth)+"\n")
		}
	}
}

func entryRow(e handoff.Entry) tableRow {
	return tableRow{
		columnID:     cellText(e.ID),
		columnAge:    age(e.Created),
		columnStatus: cellText(string(e.Status)),
		columnRoute:  cellText(route(e)),
		columnTitle:  cellText(e.Title),
	}
}

func printRow(p *printer, row tableRow, status handoff.Status) {
	for column, cell := range row {
		if column == columnStatus {
			p.Paint(statusStyle(status), cell)
		} else {
			p.Print(cell)
		}
	}
	p.Print("\n")
}

func (w *columnWidths) growToHold(row tableRow) {
	for column, cell := range row {
		w[column] = max(w[column], displayWidth(cell))
	}
}

// shrinkTo narrows columns until the table fits the screen, or none can give way further.
func (w *columnWidths) shrinkTo(screenWidth int) {
	excess := (columnCount-1)*len(columnGap) - screenWidth
	for _, width := range w {
		excess += width
	}

	for _, step := range shrinkSteps {
		cut := min(excess, w[step.column]-step.minWidth)
		if cut > 0 {
			w[step.column] -= cut
			excess -= cut
		}
	}
}

// layOut cuts each cell to its column, and pads all but the last up to the next column.
func (w *columnWidths) layOut(row tableRow) tableRow {
	for column, cell := range row {
		cell = clip(cell, w[column])
		if column < columnCount-1 {
			cell = pad(cell, w[column]) + columnGap
		}
		row[column] = cell
	}
	return row
}

func statusStyle(status handoff.Status) style {
	switch status {
	case handoff.StatusOpen:
		return green
	case handoff.StatusArchived:
		return dim
	default:
		return plain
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
