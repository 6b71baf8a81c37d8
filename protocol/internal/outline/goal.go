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
// [LastRequestsLine] in a goal section, as plain text on one line.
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
				return b.inline.plain(paragraphText(requests[i:end]))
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
