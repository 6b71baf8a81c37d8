package outline

import (
	"strings"
)

// Progress counts requirements or tasks.
type Progress struct{ Done, Total int }

// countTasks adds the check boxes among blocks to p.
func (p *Progress) countTasks(blocks []block) {
	for _, b := range blocks {
		if b.checkBox == noCheckBox || saysNothing(b.text) {
			continue
		}
		p.Total++
		if b.checkBox == checked {
			p.Done++
		}
	}
}

// countRequirements adds the tables among the rows of a goal section to p.
func (p *Progress) countRequirements(rows []row) {
	for len(rows) > 0 {
		tableRows := countLeading(rows, func(r row) bool { return r.kind == rowTable })
		p.countTable(rows[:tableRows])
		rows = rows[max(tableRows, 1):]
	}
}

// countTable adds the rows of one table to p, unless none of them has a status
// mark. A row without a mark counts as not done.
func (p *Progress) countTable(rows []row) {
	var table Progress
	hasMarks := false
	for _, r := range rows {
		if hasPlaceholder(r.text) {
			continue
		}

		mark := statusMark(r.text)
		hasMarks = hasMarks || mark != noMark
		table.Total++
		if mark == doneMark {
			table.Done++
		}
	}

	if hasMarks {
		p.Done += table.Done
		p.Total += table.Total
	}
}

// statusMark returns the mark that begins a cell of a table row, else the first
// one in the row, else noMark.
func statusMark(line string) rune {
	first := noMark
	for _, cell := range splitCells(line) {
		for i, r := range strings.TrimLeft(cell, "*_`") {
			if r != doneMark && r != underWayMark && r != notStartedMark {
				continue
			}
			if i == 0 {
				return r
			}
			if first == noMark {
				first = r
			}
		}
	}
	return first
}

// stepRank says how likely a block of Next Steps is to be the next step.
type stepRank int

// The ranks, from the least likely to the most.
const (
	notAStep   stepRank = iota
	remarkStep          // a labelled item, such as where the work stopped, or the lead-in to a list
	paragraphStep
	listItemStep
	openTaskStep
)

// findNextStep returns the first of the blocks with the highest rank, on one line.
func findNextStep(blocks []block) string {
	best := ""
	bestRank := notAStep
	for _, b := range blocks {
		if rank := rankStep(b); rank > bestRank {
			best = b.text
			bestRank = rank
		}
	}
	return OneLine(best)
}

func rankStep(b block) stepRank {
	switch {
	case b.checkBox == checked, b.kind == rowHeading, b.kind == rowCode, saysNothing(b.content):
		return notAStep
	case b.checkBox == unchecked:
		return openTaskStep
	case b.role != noRole, hasColonSuffix(b.content):
		return remarkStep
	case b.startsItem:
		return listItemStep
	}
	return paragraphStep
}
