package outline

import (
	"slices"
	"strings"
)

// LastRequestsLine ends the goal of a recovered snapshot. The user's requests follow it.
const LastRequestsLine = "Last requests, in order:"

// Goal returns the text of the first goal section that has any. A section
// with an everyday name, such as "Task", counts only if no other has text.
func (b *Body) Goal() string {
	for _, everyday := range []bool{false, true} {
		for _, section := range b.named(goal) {
			if section.everyday != everyday {
				continue
			}
			if text := goalText(section.rows, &b.inline); text != "" {
				return text
			}
		}
	}
	return ""
}

// goalText returns the prose before the first table or [LastRequestsLine], as plain text
// on one line. Labelled items are not part of it, and neither are the facts about a spec.
func goalText(rows []row, inline *inlineReader) string {
	rows = rows[:CountLeading(rows, func(r row) bool { return r.kind != rowTableHead && !beginsRequests(r) })]

	var texts []string
	for blocks := joinRows(rows); len(blocks) > 0; {
		b := blocks[0]
		blocks = blocks[1:]
		l, _ := cutLabel(b.text)
		isSpecFact := slices.Contains(specLabels, fold(l.name))
		switch {
		case b.role != noRole:
			blocks = blocks[len(childrenOf(b, blocks, b.role)):]
		case b.kind != rowHeading && b.kind != rowCode && !hasPlaceholder(b.text) && !isSpecFact:
			texts = append(texts, inline.plain(b.text))
		}
	}
	return OneLine(strings.Join(texts, " "))
}

func beginsRequests(r row) bool {
	return r.kind == rowProse && r.atMargin && r.text == LastRequestsLine
}

// LastRequest returns the first paragraph of the last numbered item after
// [LastRequestsLine] in a goal section, as plain text on one line and without the label that guards it.
func (b *Body) LastRequest() string {
	for _, section := range b.named(goal) {
		start := slices.IndexFunc(section.rows, beginsRequests)
		if start < 0 {
			continue
		}

		requests := slices.Clone(section.rows[start+1:])
		for i, r := range slices.Backward(requests) {
			if text, ok := cutRequestNumber(r); ok {
				requests[i].text = text
				end := i + 1 + CountLeading(requests[i+1:], continuesParagraph)
				return strings.TrimPrefix(b.inline.plain(paragraphText(requests[i:end])), "Typed: ")
			}
		}
	}
	return ""
}

// cutRequestNumber returns the text of a row that begins a request. To Markdown, a list that
// follows a line directly is more of that paragraph unless it starts at 1.
func cutRequestNumber(r row) (text string, ok bool) {
	if r.startsItem {
		return r.text, r.depth == 1
	}
	number, text, found := strings.Cut(r.text, ". ")
	return text, found && r.kind == rowProse && r.atMargin && number != "" && OnlyOf(number, Digits)
}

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
