// Package outline finds the structure in the body of a snapshot. It goes by the
// Markdown, and by the exact names of headings, labels and tags, which are all in
// the files named vocabulary_*.go. It never judges what a sentence means.
//
// [Parse] works in four steps:
//
//  1. The Markdown becomes rows, one for each line that holds text (rows.go).
//  2. The rows are divided into sections at headings, labels and tags (sections*.go).
//  3. The rows of each section are joined into blocks, such as paragraphs (blocks.go).
//  4. The goal, the items, the key files and the progress are taken from those.
//
// A body is untrusted. Every step takes time and memory linear in its size.
package outline

import "strings"

// Outline is what was found in a body. Lines count from the body's first, 1.
// The fields that protocol.Outline has too are described there.
type Outline struct {
	Title       string
	Goal        string
	LastRequest string
	// Sections is in the order of the lines, and its first starts on line 1.
	Sections      []Section
	KeyFiles      []PathRef
	Constraints   []Item
	DeadEnds      []Item
	Decisions     []Item
	OpenQuestions []Item
	Lifts         []Lift
	NextStep      string
	Spec          Progress
	Tasks         Progress
	// Chinese is set if the prose is mostly Chinese.
	Chinese      bool
	Placeholders []int
}

// Parse finds the structure of a body whose lines end in \n. It accepts any text.
func Parse(body string) Outline {
	var inline inlineReader
	rows := readRows(body)
	sections, title := splitSections(rows, &inline)

	o := Outline{
		Title:        title,
		Goal:         findGoal(sections, &inline),
		LastRequest:  findLastRequest(sections, &inline),
		Sections:     sections,
		KeyFiles:     findKeyFiles(sections, &inline),
		Chinese:      isChinese(rows),
		Placeholders: placeholderLines(rows),
	}

	var steps []block
	for _, section := range sections {
		blocks := joinRows(section.rows)
		o.addItems(section, blocks)

		switch section.Name {
		case goal:
			o.Spec.countRequirements(section.rows)
		case completed:
			o.Tasks.countTasks(blocks)
		case nextSteps:
			o.Tasks.countTasks(blocks)
			steps = append(steps, blocks...)
		}
	}
	o.NextStep = findNextStep(steps)
	return o
}

// addItems adds the items of one section to the outline's lists.
//
// A further list needs a [role], a field of [Outline] and a line here. Its
// labels go in [roleLabels]. If a section holds such items without a label, its
// topics in [sectionNames] get the role as their itemRole.
func (o *Outline) addItems(section Section, blocks []block) {
	find := func(want role) []Item { return sectionItems(section.topic, blocks, want) }

	o.DeadEnds = append(o.DeadEnds, o.unstruck(find(deadEndRole), deadEndRole)...)
	o.Constraints = append(o.Constraints, o.unstruck(find(constraintRole), constraintRole)...)
	o.Decisions = append(o.Decisions, o.unstruck(find(decisionRole), decisionRole)...)
	o.OpenQuestions = append(o.OpenQuestions, o.unstruck(find(questionRole), questionRole)...)
	o.addLifts(find(liftRole), false)
	o.addLifts(find(answerRole), true)
}

// placeholderLines returns the lines outside code blocks that hold a placeholder.
func placeholderLines(rows []row) []int {
	var lines []int
	for _, r := range rows {
		if r.kind != rowCode && hasPlaceholder(r.text) {
			lines = append(lines, r.line)
		}
	}
	return lines
}

// hasPlaceholder reports whether a placeholder of the template is left in line.
func hasPlaceholder(line string) bool {
	for _, opening := range placeholderOpenings {
		if _, rest, ok := strings.Cut(line, opening); ok && strings.Contains(rest, placeholderClosing) {
			return true
		}
	}
	return false
}
