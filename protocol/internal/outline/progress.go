package outline

import (
	"slices"
	"strings"
)

// Progress counts requirements or tasks.
type Progress struct{ Done, Total int }

func (p *Progress) count(isDone bool) {
	p.Total++
	if isDone {
		p.Done++
	}
}

// Tasks counts the check boxes under Next Steps and Completed.
func (b *Body) Tasks() (p Progress) {
	for _, section := range b.named(completed, nextSteps) {
		for _, task := range section.blocks {
			if task.isTask && !saysNothing(task.text) {
				p.count(task.isDone)
			}
		}
	}
	return p
}

// Requirements counts the rows of the goal's tables, of each that has a status mark.
// A row without a mark counts as not done.
func (b *Body) Requirements() (p Progress) {
	for _, section := range b.named(goal) {
		for rows := section.rows; len(rows) > 0; {
			size := CountLeading(rows, func(r row) bool { return r.kind == rowTable })
			table := slices.DeleteFunc(slices.Clone(rows[:size]), func(r row) bool { return hasPlaceholder(r.text) })
			rows = rows[max(size, 1):]

			if slices.ContainsFunc(table, func(r row) bool { return strings.ContainsAny(r.text, statusMarks) }) {
				for _, r := range table {
					p.count(isMarkedDone(r.text))
				}
			}
		}
	}
	return p
}

// isMarkedDone goes by the mark that begins a cell of a table row, else by the first one in the row.
func isMarkedDone(line string) bool {
	for _, cell := range splitCells(line) {
		if cell = strings.TrimLeft(cell, "*_`"); strings.IndexAny(cell, statusMarks) == 0 {
			return strings.HasPrefix(cell, doneMark)
		}
	}
	first := strings.IndexAny(line, statusMarks)
	return first >= 0 && strings.HasPrefix(line[first:], doneMark)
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

// NextStep returns the first block of Next Steps that has the highest rank, on one line.
func (b *Body) NextStep() string {
	best := ""
	bestRank := notAStep
	for _, section := range b.named(nextSteps) {
		for _, step := range section.blocks {
			if rank := rankStep(step); rank > bestRank {
				best = step.text
				bestRank = rank
			}
		}
	}
	return OneLine(best)
}

func rankStep(b block) stepRank {
	switch {
	case b.isDone, b.kind == rowHeading, b.kind == rowCode, saysNothing(b.content):
		return notAStep
	case b.isTask:
		return openTaskStep
	case b.role != noRole, hasColonSuffix(b.content):
		return remarkStep
	case b.startsItem:
		return listItemStep
	}
	return paragraphStep
}
