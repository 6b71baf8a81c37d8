package protocol

import (
	"slices"
	"strings"
)

// block is a paragraph, the text of a list item, a heading, a table row or a
// piece of code.
type block struct {
	kind         rowKind
	text         string
	level, depth int
	bullet       bool
	// task is set on a list item with a check box, which text lacks.
	task, done bool
}

// blocks joins the wrapped lines of a section, and leaves out the heads of tables.
func blocks(rows []row) []block {
	found := make([]block, 0, len(rows))
	var columns []string
	for i := 0; i < len(rows); i++ {
		r := rows[i]
		b := block{kind: r.kind, text: r.text, level: r.level, depth: r.depth, bullet: r.bullet}
		switch r.kind {
		case rowTableHead:
			if i+1 < len(rows) && rows[i+1].kind == rowTableHead {
				columns = directingColumns(r.text)
			}
			continue
		case rowTable:
			b.text = tableRow(r.text, columns)
		case rowCode:
			start := i
			for i+1 < len(rows) && rows[i+1].kind == rowCode && !rows[i+1].starts {
				i++
			}
			b.text = codeSpans(rows[start : i+1])
		case rowProse:
			lines := []string{r.text}
			for ; i+1 < len(rows) && continues(rows[i+1]); i++ {
				lines = append(lines, rows[i+1].text)
			}
			b.text = strings.Join(lines, " ")
		}
		if b.bullet && len(b.text) >= 3 && slices.Contains([]string{"[ ]", "[x]", "[X]"}, b.text[:3]) && !strings.HasPrefix(b.text[3:], "(") {
			b.task, b.done, b.text = true, b.text[1] != ' ', strings.TrimSpace(b.text[3:])
		}
		found = append(found, b)
	}
	return found
}

// continues reports whether r carries on the sentence of the row before it.
func continues(r row) bool {
	if r.starts || r.kind != rowProse {
		return false
	}
	l, _, ok := cutLabel(r.text)
	return !ok || explains(l.text) || l.role() == noRole
}

// How much of a code block an item keeps, and of a column's head.
const (
	maxCodeLines   = 8
	maxCodeBytes   = 400
	maxColumnBytes = 40
)

// codeSpans puts the first lines of a code block on one line.
func codeSpans(rows []row) string {
	var spans []string
	size := 0
	for i, r := range rows {
		if size += len(r.text); i == maxCodeLines || size > maxCodeBytes {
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

// directingColumns returns the cells of a table's head if its rows make no
// sense without them, as under "Do | Don't".
func directingColumns(head string) []string {
	columns := allCells(head)
	if !slices.ContainsFunc(columns, func(c string) bool { return len(c) <= maxColumnBytes && directs(c) && !explains(c) }) {
		return nil
	}
	return columns
}

func tableRow(line string, columns []string) string {
	var texts []string
	for i, cell := range allCells(line) {
		switch {
		case cell == "":
		case i < len(columns) && columns[i] != "" && len(columns[i]) <= maxColumnBytes:
			texts = append(texts, columns[i]+": "+cell)
		default:
			texts = append(texts, cell)
		}
	}
	return strings.Join(texts, " — ")
}
