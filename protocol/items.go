package protocol

import "strings"

// role is what an item's label says it is.
type role int

const (
	noRole role = iota
	decisionRole
	deadEndRole
	constraintRole
	stopRole
)

// role returns the role that b's label gives it, and the text after that label.
func (b block) role() (role, string) {
	if l, rest, ok := cutLabel(b.text); ok && b.kind != rowCode {
		if r := l.role(); r != noRole {
			return r, rest
		}
	}
	return noRole, b.text
}

func (l label) role() role {
	name, _, _ := strings.Cut(l.text, "(")
	name = strings.TrimRight(fold(name), " 0123456789")
	switch name {
	case "decision", "decisions", "采用方案", "决策":
		return decisionRole
	case "dead end", "deadend", "已踩坑 已排除", "已踩坑", "已排除", "踩坑":
		return deadEndRole
	case "constraint", "constraints", "约束", "约束条件":
		return constraintRole
	case "stopped at", "stopped", "where work stopped", "当前停顿点", "停顿点":
		return stopRole
	}
	if t, _ := topicNamed(name); t.failures {
		return deadEndRole
	}
	return noRole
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

// maxContext bounds, in bytes, the headings that are repeated before each item.
const maxContext = 240

// items returns the texts in a section that have the wanted role, by their
// label or, if all is set, by being there. Each is read far from its section,
// so it includes its headings, its sub-items and its code.
func items(blocks []block, want role, all bool) []string {
	var found []string
	var headings []block // each with the text of those above it
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		for b.kind == rowHeading && len(headings) > 0 && headings[len(headings)-1].level >= b.level {
			headings = headings[:len(headings)-1]
		}
		role, text := b.role()
		if role != want && (role != noRole || !all) {
			continue
		}
		context := ""
		if len(headings) > 0 {
			context = headings[len(headings)-1].text
		}
		if b.kind == rowHeading && role == noRole && len(context)+len(text) <= maxContext &&
			i+1 < len(blocks) && (blocks[i+1].kind != rowHeading || blocks[i+1].level > b.level) {
			headings = append(headings, block{level: b.level, text: context + strings.TrimRight(strings.ReplaceAll(text, "**", ""), ":： ") + ": "})
			continue
		}
		under := blocks[i+1:]
		under = under[:countUnder(b, text, under, want)]
		switch {
		case text == "" && b.text != "":
			// A label alone gives its role to each item under it.
			for _, item := range items(under, want, true) {
				found = append(found, context+item)
			}
		case isNothing(text) && (text != "" || len(under) == 0):
		case len(under) == 1 && endsInColon(text) && isNothing(under[0].text):
		case b.kind == rowHeading && len(under) == 0 && role == noRole && namesGroup(text):
			// An empty group, unlike "### No new dependencies", says nothing.
		default:
			found = append(found, oneLine(context+joinItem(text, b.depth, under)))
		}
		i += len(under)
	}
	return found
}

// countUnder returns how many of the blocks after parent belong to it. Text is
// the parent's, without its label.
func countUnder(parent block, text string, after []block, want role) int {
	announces := text == "" || endsInColon(text) || isBold(text)
	leads := announces || parent.kind == rowProse && (!endsSentence(text) && (text == parent.text || directs(text)) ||
		hasWord(text, " following these below ", "以下", "下列", "如下"))
	// A list may be flat: "- Do not:", and then "- push".
	flat := parent.bullet && text != "" && endsInColon(text) && len(after) > 0 && after[0].bullet && after[0].depth == parent.depth && directs(text)
	for n, b := range after {
		role, rest := b.role()
		var belongs bool
		switch {
		case b.kind == rowHeading, role != noRole && rest == "" && text == "":
		case role != noRole && text != "" && (role != want && role != decisionRole || b.depth <= parent.depth || parent.depth == 0):
		case parent.kind == rowHeading, b.kind == rowCode && !b.bullet:
			belongs = true
		case parent.depth > 0:
			belongs = b.depth > parent.depth || b.depth == parent.depth && text != "" && (!b.bullet || flat && !endsInColon(b.text))
		case b.depth > 0:
			belongs = leads && (n == 0 || after[n-1].depth > 0)
		case b.kind == rowTable:
			belongs = announces && parent.kind != rowTable && (n == 0 || after[n-1].kind == rowTable)
		default:
			belongs = n == 0 && announces && role == noRole && !endsInColon(b.text) && !isBold(b.text)
		}
		if !belongs {
			return n
		}
	}
	return len(after)
}

func namesGroup(heading string) bool {
	_, known := exactTopic(heading)
	return known || len(heading) < 20 && !strings.ContainsAny(heading, " `") && !forbids(heading)
}

func isBold(text string) bool {
	return strings.HasPrefix(text, "**") && strings.Index(text[2:], "**") == len(text)-4
}

// joinItem puts an item on one line. What is nested under a sub-item goes in
// brackets, so that a "Never" there does not reach the next one.
func joinItem(text string, depth int, under []block) string {
	var out strings.Builder
	out.WriteString(text)
	open := 0
	for i, b := range under {
		level := max(0, b.depth-max(depth+1, under[0].depth))
		if b.kind == rowCode && !b.bullet {
			level = open
		}
		for ; open > level; open-- {
			out.WriteByte(')')
			text = ")"
		}
		switch {
		case level > open:
			out.WriteString(" " + strings.Repeat("(", level-open))
			open = level
		case endsInColon(text), endsSentence(text):
			out.WriteByte(' ')
		case i == 0, b.kind == rowCode && !b.bullet:
			out.WriteString(": ")
		default:
			out.WriteString("; ")
		}
		text = b.text
		out.WriteString(text)
	}
	return out.String() + strings.Repeat(")", open)
}

// nextStep returns the first open task of the Next Steps, else their first
// list item, else their first paragraph; where work stopped comes last.
func nextStep(blocks []block) string {
	best, bestRank := "", 0
	for _, b := range blocks {
		role, text := b.role()
		rank := 2
		switch {
		case b.done || b.kind == rowHeading || b.kind == rowCode || isNothing(text):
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
