package outline

import (
	"slices"
	"strings"
)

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
		case isDelimiterRow(rows[i].text):
			previous.kind = rowTableHead
			rows[i].kind = rowTableHead
		}
	}
}

// isDelimiterRow recognises the "| --- | :-: |" under a table's header.
func isDelimiterRow(line string) bool {
	return OnlyOf(line, "|:- \t") && strings.Contains(line, "-")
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

// filledCells returns the cells of a table row that are not empty.
func filledCells(line string) []string {
	return slices.DeleteFunc(splitCells(line), func(cell string) bool { return cell == "" })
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
