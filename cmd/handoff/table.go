package main

import (
	"cmp"
	"slices"
)

const columnGap = "  "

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
}

// shrinkStep lets the column under a heading shrink as far as minWidth.
type shrinkStep struct {
	heading  string
	minWidth int
}

func (t table) print(p *printer) {
	screenWidth := p.width()
	widths := t.widths(screenWidth)
	printRow := func(row tableRow, rowStyle style) {
		for column, cell := range row.cells {
			cell = clip(cellText(cell), widths[column])
			if column < len(widths)-1 {
				cell = pad(cell, widths[column]) + columnGap
			}
			p.Paint(cmp.Or(row.styles[t.header[column]], rowStyle), cell)
		}
		p.Print("\n")
		if row.note != "" {
			p.Paint(dim, clip("    "+cellText(row.note), screenWidth)+"\n")
		}
	}

	printRow(tableRow{cells: t.header}, dim)
	for _, row := range t.rows {
		printRow(row, plain)
	}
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
