package protocol

import (
	"slices"
	"strings"
)

// block is a paragraph, the text of a list item, a heading or a table row.
type block struct {
	kind   rowKind
	text   string
	depth  int
	bullet bool
	// task is set on a list item with a check box, which text lacks.
	task, done bool
}

// blocks joins the wrapped lines of a section, and leaves out code and the
// heads of tables.
func blocks(rows []row) []block {
	found := make([]block, 0, len(rows))
	for i := 0; i < len(rows); i++ {
		r := rows[i]
		b := block{kind: r.kind, text: r.text, depth: r.depth, bullet: r.bullet}
		switch r.kind {
		case rowCode, rowTableHead:
			continue
		case rowTable:
			b.text = strings.Join(cells(r.text), " — ")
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
	role, _ := roleOf(r.text)
	return role == noRole
}

// role is what an item's label says it is.
type role int

const (
	noRole role = iota
	decisionRole
	deadEndRole
	constraintRole
	stopRole
)

// roleOf returns the role that text's label gives it, and the text after that label.
func roleOf(text string) (role, string) {
	l, rest, ok := cutLabel(text)
	if !ok {
		return noRole, text
	}
	name, _, _ := strings.Cut(l.text, "(")
	switch strings.TrimRight(fold(name), " 0123456789") {
	case "decision", "decisions", "采用方案", "决策":
		return decisionRole, rest
	case "dead end", "dead ends", "deadend", "failed approach", "ruled out", "rejected", "已踩坑 已排除", "已踩坑", "已排除", "踩坑":
		return deadEndRole, rest
	case "constraint", "constraints", "约束", "约束条件":
		return constraintRole, rest
	case "stopped at", "stopped", "where work stopped", "当前停顿点", "停顿点":
		return stopRole, rest
	}
	return noRole, text
}

// isNothing reports whether an item only says that there is none.
func isNothing(text string) bool {
	if hasPlaceholder(text) {
		return true
	}
	switch strings.ToLower(strings.Trim(text, " .。*_()（）-—–")) {
	case "", "none", "n/a", "na", "nothing", "none yet", "none so far", "none known", "none stated", "none recorded", "tbd", "无", "暂无", "没有":
		return true
	}
	return false
}

// items returns the texts in a section that have the wanted role, by their
// label or, if all is set, by being there. An item includes its sub-items.
func items(blocks []block, want role, all bool) []string {
	var found []string
	heading := ""
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		role, text := roleOf(b.text)
		if b.kind == rowHeading && role == noRole {
			heading = text
			continue
		}
		if role != want && (role != noRole || !all) {
			continue
		}
		end := i + 1
		for end < len(blocks) && isUnder(blocks[end], b, text) {
			end++
		}
		switch under := blocks[i+1 : end]; {
		case text == "":
			// A label alone gives its role to each item under it.
			found = append(found, items(under, want, true)...)
		case isNothing(text):
		case heading != "" && want == deadEndRole && role == noRole:
			found = append(found, heading+": "+joinItem(text, under))
		default:
			found = append(found, joinItem(text, under))
		}
		i = end - 1
	}
	return found
}

// isUnder reports whether b belongs to parent, whose text without label is given.
func isUnder(b, parent block, text string) bool {
	if b.kind == rowHeading {
		return false
	}
	if parent.depth == 0 {
		return b.depth > 0 && (text == "" || strings.HasSuffix(text, ":") || strings.HasSuffix(text, "："))
	}
	if role, _ := roleOf(b.text); role != noRole && role != decisionRole && text != "" {
		return false
	}
	return b.depth > parent.depth || b.depth == parent.depth && !b.bullet && text != ""
}

func joinItem(text string, under []block) string {
	var out strings.Builder
	out.WriteString(text)
	for _, b := range under {
		if last := out.String()[out.Len()-1]; last != '.' && last != ':' {
			out.WriteByte(';')
		}
		out.WriteString(" " + b.text)
	}
	return oneLine(out.String())
}

// nextStep returns the first open task of the Next Steps, else their first
// list item, else their first paragraph; where work stopped comes last.
func nextStep(blocks []block) string {
	best, bestRank := "", 0
	for _, b := range blocks {
		role, text := roleOf(b.text)
		rank := 2
		switch {
		case b.done || b.kind == rowHeading || isNothing(text):
			continue
		case b.task:
			rank = 4
		case role != noRole || strings.HasSuffix(text, ":") || strings.HasSuffix(text, "："):
			rank = 1
		case b.bullet:
			rank = 3
		}
		if rank > bestRank {
			best, bestRank = b.text, rank
		}
	}
	return oneLine(best)
}

// countTasks adds the check boxes among blocks to p.
func (p *Progress) countTasks(blocks []block) {
	for _, b := range blocks {
		if b.task && !isNothing(b.text) {
			p.Total++
			if b.done {
				p.Done++
			}
		}
	}
}

// countRequirements adds the rows of each table that has status marks to p. A
// row without a mark counts as not done.
func (p *Progress) countRequirements(rows []row) {
	var table Progress
	marked := false
	for i, r := range rows {
		if r.kind != rowTable {
			continue
		}
		if !hasPlaceholder(r.text) {
			mark := statusMark(r.text)
			marked = marked || mark != 0
			table.Total++
			if mark == '✅' {
				table.Done++
			}
		}
		if i+1 == len(rows) || rows[i+1].kind != rowTable {
			if marked {
				p.Done, p.Total = p.Done+table.Done, p.Total+table.Total
			}
			table, marked = Progress{}, false
		}
	}
}

// statusMark returns the mark that begins a cell of a table row, else the
// first one in the row, else 0.
func statusMark(line string) rune {
	const marks = "✅🚧⏳"
	var first rune
	for _, cell := range cells(line) {
		for i, r := range strings.TrimLeft(cell, "*_`") {
			if r < 0x2000 || !strings.ContainsRune(marks, r) {
				continue
			}
			if i == 0 {
				return r
			}
			if first == 0 {
				first = r
			}
		}
	}
	return first
}
