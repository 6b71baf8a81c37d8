package outline

import "strings"

// How much of a code block its [block] keeps.
const (
	maxCodeLines = 8
	maxCodeBytes = 400
)

// block is a paragraph, the text of a list item, a heading, a table row or a
// piece of code, on one line.
type block struct {
	// text is Markdown, without a list item's bullet and check box.
	text string
	// content is the text after the label that gives the block its role. Without
	// a role, it is the whole text.
	content string
	// level, depth, kind and startsItem are those of the block's first row.
	level      int
	depth      int
	kind       rowKind
	startsItem bool

	role     role
	checkBox checkBox
}

// checkBox is the state of the box that makes a list item a task.
type checkBox uint8

const (
	noCheckBox checkBox = iota
	unchecked
	checked
)

// joinRows turns the rows of a section into blocks. The header of a table
// becomes no block.
func joinRows(rows []row) []block {
	blocks := make([]block, 0, len(rows))
	var columnNames []string

	for len(rows) > 0 {
		first := rows[0]
		text := first.text
		used := 1

		switch first.kind {
		case rowTableHead:
			isHeader := len(rows) > 1 && rows[1].kind == rowTableHead
			if isHeader {
				columnNames = splitCells(first.text)
			}
			rows = rows[1:]
			continue
		case rowTable:
			blocks = append(blocks, tableBlock(first, columnNames))
			rows = rows[1:]
			continue
		case rowCode:
			used += countLeading(rows[1:], continuesCode)
			text = codeText(rows[:used])
		case rowProse:
			used += countLeading(rows[1:], continuesParagraph)
			text = paragraphText(rows[:used])
		}

		blocks = append(blocks, newBlock(first, text))
		rows = rows[used:]
	}
	return blocks
}

// newBlock returns the block that starts at the row first and has the given text.
func newBlock(first row, text string) block {
	b := block{text: text, level: first.level, depth: first.depth, kind: first.kind, startsItem: first.startsItem}
	if b.startsItem {
		b.checkBox, b.text = cutCheckBox(text)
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
	unstruck, isStruck := strings.CutPrefix(text, strikeMark)
	l, ok := cutLabel(unstruck)
	if !ok || l.role() == noRole {
		return noRole, text
	}
	if isStruck {
		return l.role(), strikeMark + l.rest
	}
	return l.role(), l.rest
}

// cutCheckBox splits the text of a list item into its check box and the rest.
func cutCheckBox(text string) (box checkBox, rest string) {
	const size = len("[ ]")
	// "[x](url)" is a link.
	if len(text) < size || strings.HasPrefix(text[size:], "(") {
		return noCheckBox, text
	}

	switch text[:size] {
	case "[ ]":
		return unchecked, strings.TrimSpace(text[size:])
	case "[x]", "[X]":
		return checked, strings.TrimSpace(text[size:])
	}
	return noCheckBox, text
}

// isLabelAlone reports whether the block is a label with a role and nothing
// after it, such as "**Dead ends**:".
func (b block) isLabelAlone() bool { return b.role != noRole && b.content == "" }

func (b block) isLift() bool { return b.role == liftRole || b.role == answerRole }

// isAttachedCode reports whether the block is code that belongs to the text
// before it, as opposed to being a list item of its own.
func (b block) isAttachedCode() bool { return b.kind == rowCode && !b.startsItem }

func continuesCode(r row) bool { return r.kind == rowCode && !r.startsBlock }

// continuesParagraph reports whether r carries on the sentence of the row before
// it. A line that starts with the label of an item, such as "Dead end:", does not.
func continuesParagraph(r row) bool {
	if r.startsBlock || r.kind != rowProse {
		return false
	}
	l, ok := cutLabel(r.text)
	return !ok || isExplanation(l.name) || l.role() == noRole
}

// paragraphText puts the wrapped lines of a paragraph on one line.
func paragraphText(rows []row) string {
	if len(rows) == 1 {
		return rows[0].text
	}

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
