package main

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
	// styles holds, by column, those that are not plain.
	styles map[int]style
	// note, if any, stands below the cells.
	note string
}

type shrinkStep struct{ column, minWidth int }

func (t table) print(p *printer) {
	widths := make(columnWidths, len(t.header))
	widths.growToHold(t.header)
	for _, row := range t.rows {
		widths.growToHold(row.cells)
	}
	screenWidth := p.width()
	if screenWidth > 0 {
		widths.shrinkTo(screenWidth, t.shrinkSteps)
	}

	for _, cell := range widths.layOut(t.header) {
		p.Paint(dim, cell)
	}
	p.Print("\n")
	for _, row := range t.rows {
		for column, cell := range widths.layOut(row.cells) {
			p.Paint(row.styles[column], cell)
		}
		p.Print("\n")
		if row.note != "" {
			p.Paint(dim, clip("    "+cellText(row.note), screenWidth)+"\n")
		}
	}
}

type columnWidths []int

func (w columnWidths) growToHold(cells []string) {
	for column, cell := range cells {
		w[column] = max(w[column], displayWidth(cellText(cell)))
	}
}

// shrinkTo narrows columns until the table fits the screen, or none can give way further.
func (w columnWidths) shrinkTo(screenWidth int, steps []shrinkStep) {
	excess := (len(w)-1)*len(columnGap) - screenWidth
	for _, width := range w {
		excess += width
	}

	for _, step := range steps {
		cut := min(excess, w[step.column]-step.minWidth)
		if cut > 0 {
			w[step.column] -= cut
			excess -= cut
		}
	}
}

// layOut cuts each cell to its column, and pads all but the last up to the next column.
func (w columnWidths) layOut(cells []string) (laidOut []string) {
	for column, cell := range cells {
		cell = clip(cellText(cell), w[column])
		if column < len(w)-1 {
			cell = pad(cell, w[column]) + columnGap
		}
		laidOut = append(laidOut, cell)
	}
	return laidOut
}
