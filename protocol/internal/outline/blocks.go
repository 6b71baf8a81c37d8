package outline

import (
	"strings"
)

// How much of a code block its [block] keeps.
const (
	maxCodeLines = 8
	maxCodeBytes = 400
)

// block is a paragraph, the text of a list item, a heading, a table row or a
// piece of code, on one line.
type block struct {
	// row is the first row, with the Markdown of the whole block as its text. That has no check box.
	row
	// content is the text after the label that gives the block its role. Without
	// a role, it is the whole text.
	content string
	role    role
	// isTask is set on a list item with a check box, and isDone if that is checked.
	isTask bool
	isDone bool
}

// joinRows turns the rows of a section into blocks. The header of a table
// becomes no block.
func joinRows(rows []row) []block {
	blocks := make([]block, 0, len(rows))
	var columnNames []string
	for len(rows) > 0 {
		first := rows[0]
		used := 1
		switch first.kind {
		case rowTableHead:
			if len(rows) > 1 && rows[1].kind == rowTableHead {
				columnNames = splitCells(first.text)
			}
		case rowTable:
			blocks = append(blocks, tableBlock(first, columnNames))
		case rowCode:
			used += CountLeading(rows[1:], func(r row) bool { return r.kind == rowCode && !r.startsBlock })
			blocks = append(blocks, newBlock(first, codeText(rows[:used])))
		case rowProse:
			used += CountLeading(rows[1:], continuesParagraph)
			blocks = append(blocks, newBlock(first, paragraphText(rows[:used])))
		case rowHeading:
			blocks = append(blocks, newBlock(first, first.text))
		}
		rows = rows[used:]
	}
	return blocks
}

// newBlock returns the block that starts at the row first and has the given text.
func newBlock(first row, text string) block {
	b := block{row: first}
	b.text = text

	// "[x](url)" is a link.
	if b.startsItem && HasAnyPrefix(text, "[ ]", "[x]", "[X]") && !strings.HasPrefix(text[len("[ ]"):], "(") {
		b.text = strings.TrimSpace(text[len("[ ]"):])
		b.isTask = true
		b.isDone = !strings.HasPrefix(text, "[ ]")
	}

	b.content = b.text
	if b.kind != rowCode {
		b.role, b.content = cutRole(b.text)
	}
	return b
}

// cutRole returns the role that a text's label gives it, and the text after that
// label. Without such a label, it returns noRole and the whole text.
func cutRole(text string) (role, string) {
	if found, rest := cutLiftLabel(text); found != noRole {
		return found, rest
	}

	// The label of an item that is struck through may stand inside the marks.
	unstruck := strings.TrimPrefix(text, strikeMark)
	if l, ok := cutLabel(unstruck); ok && l.role() != noRole {
		marks := strings.TrimSuffix(text, unstruck)
		return l.role(), marks + l.rest
	}
	return noRole, text
}

// isLabelAlone reports whether the block is a label with a role and nothing
// after it, such as "**Dead ends**:".
func (b block) isLabelAlone() bool { return b.role != noRole && b.content == "" }

func (b block) isLift() bool { return b.role == liftRole || b.role == answerRole }

// isAttachedCode reports whether the block is code that belongs to the text
// before it, as opposed to being a list item of its own.
func (b block) isAttachedCode() bool { return b.kind == rowCode && !b.startsItem }

// continuesParagraph reports whether r carries on the sentence of the row before
// it. A line that starts with the label of an item, such as "Dead end:", does not.
func continuesParagraph(r row) bool {
	if r.startsBlock || r.kind != rowProse {
		return false
	}
	l, ok := cutLabel(r.text)
	return !ok || l.role() == noRole || isExplanation(l.name)
}

// paragraphText puts the wrapped lines of a paragraph on one line.
func paragraphText(rows []row) string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		lines[i] = r.text
	}
	return strings.Join(lines, " ")
}

// codeText puts the first lines of a code block on one line, each as a code span.
func codeText(rows []row) string {
	var spans []string
	size := 0
	for i, r := range rows {
		size += len(r.text)
		if i == maxCodeLines || size > maxCodeBytes {
			spans = append(spans, "…")
			break
		}

		if strings.Contains(r.text, "`") {
			spans = append(spans, "`` "+r.text+" ``")
		} else {
			spans = append(spans, "`"+r.text+"`")
		}
	}
	return strings.Join(spans, " ")
}

const (
	// maxCells bounds the cells of a table row. The rest of the row is one more cell.
	maxCells = 64
	// maxColumnNameBytes bounds a column's name, which is repeated in every row.
	maxColumnNameBytes = 40
)

// markTable finds a table among the rows of a paragraph, and sets the kind of
// its rows. goldmark's own table parser is not used, because it pads every row
// to the header's width, which takes quadratic memory.
func markTable(rows []row) {
	for i := 1; i < len(rows); i++ {
		if !strings.Contains(rows[i].text, "|") {
			continue
		}

		previous := &rows[i-1]
		switch {
		case previous.kind != rowProse:
			rows[i].kind = rowTable
			rows[i].startsBlock = true
		case OnlyOf(rows[i].text, "|:- \t") && strings.Contains(rows[i].text, "-"): // as in "| --- | :-: |"
			previous.kind = rowTableHead
			rows[i].kind = rowTableHead
		}
	}
}

// splitCells returns the cells of a table row, empty ones included.
func splitCells(line string) []string {
	line = strings.TrimPrefix(line, "|")

	var cells []string
	start := 0
	for i := 0; i < len(line) && len(cells) < maxCells; i++ {
		if line[i] == '|' && !strings.HasSuffix(line[:i], `\`) {
			cells = append(cells, strings.TrimSpace(line[start:i]))
			start = i + 1
		}
	}
	return append(cells, strings.TrimSpace(line[start:]))
}

// tableBlock returns the block of a table row. Its cells keep their columns' names, as under
// "Do | Don't" they would mislead without. Those names are no labels.
func tableBlock(r row, columnNames []string) block {
	b := newBlock(r, tableRowText(r.text, nil))
	if b.role == noRole && !saysNothing(b.text) {
		b.text = tableRowText(r.text, columnNames)
		b.content = b.text
	}
	return b
}

// tableRowText joins the cells of a table row, each after its column's name if
// columnNames has one.
func tableRowText(line string, columnNames []string) string {
	var texts []string
	for i, cell := range splitCells(line) {
		if cell == "" {
			continue
		}
		if i < len(columnNames) && columnNames[i] != "" && len(columnNames[i]) <= maxColumnNameBytes {
			cell = columnNames[i] + ": " + cell
		}
		texts = append(texts, cell)
	}
	return strings.Join(texts, " — ")
}
