// Package outline finds the structure in the body of a snapshot. Agents word
// their bodies as they please, so most of it is guessed from lists of words,
// which are all in the files named vocabulary_*.go.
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

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol/internal/lexical"
)

// Outline is what was found in a body. Lines count from the body's first, 1.
// The fields that protocol.Outline has too are described there.
type Outline struct {
	Title string
	Goal  string
	// Sections is in the order of the lines, and its first starts on line 1.
	Sections      []Section
	KeyFiles      []PathRef
	Constraints   []string
	DeadEnds      []string
	Decisions     []string
	OpenQuestions []string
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
		Sections:     sections,
		KeyFiles:     findKeyFiles(sections, &inline),
		Chinese:      isChinese(rows),
		Placeholders: placeholderLines(rows),
	}

	dropRulesOfSubject(sections, o.Title+" "+o.Goal)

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
	t := section.topic
	if section.Name == "" {
		t.itemRole, _ = cutLiftWord(section.Heading, true)
	}

	o.addStanding(&o.DeadEnds, sectionItems(t, blocks, deadEndRole))
	o.addStanding(&o.Constraints, sectionItems(t, blocks, constraintRole))
	o.addStanding(&o.Decisions, sectionItems(t, blocks, decisionRole))
	o.addStanding(&o.OpenQuestions, sectionItems(t, blocks, questionRole))
	for _, lift := range sectionItems(t, blocks, liftRole) {
		o.Lifts = append(o.Lifts, Lift{Text: quoteStruck(lift.text)})
	}
	for _, answer := range sectionItems(t, blocks, answerRole) {
		o.Lifts = append(o.Lifts, Lift{Text: quoteStruck(answer.text), Answered: true})
	}
}

// findGoal returns the text of the first goal section that has any. A section
// with an everyday name, such as "Summary", counts only if no other has text.
func findGoal(sections []Section, inline *inlineReader) string {
	for _, everyday := range []bool{false, true} {
		for _, section := range sections {
			if section.Name != goal || section.everyday != everyday {
				continue
			}
			if text := goalText(section.rows, inline); text != "" {
				return text
			}
		}
	}
	return ""
}

// goalText returns the prose before the first table, as plain text on one line.
func goalText(rows []row, inline *inlineReader) string {
	table := slices.IndexFunc(rows, func(r row) bool { return r.kind == rowTableHead })
	if table >= 0 {
		rows = rows[:table]
	}

	var texts []string
	for _, b := range joinRows(rows) {
		if b.kind != rowHeading && b.kind != rowCode && !hasPlaceholder(b.text) {
			texts = append(texts, inline.plain(b.text))
		}
	}
	return lexical.OneLine(strings.Join(texts, " "))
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
