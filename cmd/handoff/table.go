package main

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	columnGap = "  "
	// maxListBytes keeps a list, with its warnings, within the 18,000 bytes that clients pass on.
	maxListBytes = 14000
)

// table is text in columns. On a terminal, it is made to fit the width.
type table struct {
	header []string
	rows   []tableRow
	// shrinkSteps is the order in which columns give way.
	shrinkSteps []shrinkStep
}

type tableRow struct {
	cells []string
	// styles holds, by heading, those that are not plain.
	styles map[string]style
	// note, if any, stands below the cells.
	note string
	// isOptional leaves the row out once the table is past maxListBytes.
	isOptional bool
}

// shrinkStep lets the column under a heading shrink as far as minWidth.
type shrinkStep struct {
	heading  string
	minWidth int
}

func (t table) print(p *printer) {
	screenWidth := widthOf(p.file)
	widths := t.widths(screenWidth)
	size := 0
	printRow := func(row tableRow, rowStyle style) {
		for column, cell := range row.cells {
			cell = clip(cellText(cell), widths[column])
			if column < len(widths)-1 {
				cell = pad(cell, widths[column]) + columnGap
			}
			size += len(cell)
			p.Paint(cmp.Or(row.styles[t.header[column]], rowStyle), cell)
		}
		p.Print("\n")
		if row.note != "" {
			p.Paint(dim, clip("    "+cellText(row.note), screenWidth)+"\n")
		}
	}

	printRow(tableRow{cells: t.header}, dim)
	leftOut := 0
	for _, row := range t.rows {
		if row.isOptional && size > maxListBytes {
			leftOut++
			continue
		}
		printRow(row, plain)
	}
	noteLeftOut(p, leftOut, "more")
}

// widths narrows the columns until they fit the screen, if there is one, or none can give way further.
func (t table) widths(screenWidth int) []int {
	widths := make([]int, len(t.header))
	excess := (len(widths)-1)*len(columnGap) - screenWidth
	for column, heading := range t.header {
		widths[column] = displayWidth(heading)
		for _, row := range t.rows {
			widths[column] = max(widths[column], displayWidth(cellText(row.cells[column])))
		}
		excess += widths[column]
	}

	for _, step := range t.shrinkSteps {
		column := slices.Index(t.header, step.heading)
		if cut := min(excess, widths[column]-step.minWidth); cut > 0 && screenWidth > 0 {
			widths[column] -= cut
			excess -= cut
		}
	}
	return widths
}

func noteLeftOut(p *printer, n int, which string) {
	if n > 0 {
		p.Paint(dim, fmt.Sprintf("… and %d %s; --json lists all\n", n, which))
	}
}
