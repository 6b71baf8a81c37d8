package protocol

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Section is a stretch of a body, from one heading to the next. Several may
// have the same Name.
type Section struct {
	// Name is "" for other sections, and for text before the first.
	Name SectionName
	// Heading is the plain text of the heading, label or tag.
	Heading string
	Line    int
	// Text is the raw Markdown, with the heading's line. The Texts of an
	// [Outline] concatenate to the body.
	Text string
}

// PathRef is a path that a body names. It is untrusted, and may not exist.
type PathRef struct {
	// Path is as written, without link syntax and line numbers. It may be
	// absolute, a bare name, a folder or a glob, and may hold \ and ~.
	Path string
	Line int
}

// Progress counts requirements or tasks.
type Progress struct{ Done, Total int }

// String returns the progress in the form "[2/4]".
func (p Progress) String() string { return fmt.Sprintf("[%d/%d]", p.Done, p.Total) }

// Outline is the structure of a body. Its lines count from the body's first, 1.
type Outline struct {
	// Title is the first heading as plain text, without a leading "Handoff:".
	// It is "" if that heading names a section, or no work, as "Session Notes".
	Title string
	// Goal is the goal section's plain text on one line, up to any table.
	Goal     string
	Sections []Section
	// KeyFiles holds what looks like a path under Key Files, each once.
	KeyFiles []PathRef
	// Constraints and DeadEnds hold each item on one line, in Markdown,
	// without its bullet or label, and after the sub-headings that it is under.
	Constraints, DeadEnds []string
	// NextStep is the first open task, else the first item, of Next Steps.
	NextStep string
	// Spec counts the rows of the requirements table; Total is 0 without one.
	Spec Progress
	// Tasks counts the check boxes under Next Steps and Completed.
	Tasks Progress
	// Lang is the language of the prose, whatever that of the headings.
	Lang Lang
	// Placeholders lists the lines that still hold a placeholder of [Template].
	Placeholders []int
	// Unfilled is set if the body is a template with at most its title filled in.
	Unfilled bool
}

// ParseOutline finds the structure of a body whose lines end in \n. It accepts
// any text. Markdown that is nested or repeated beyond reason is read as plain
// text, so the cost stays linear.
func ParseOutline(body string) *Outline {
	var inline inlineReader
	rows := readRows(withoutColour(body))
	split := splitSections(rows, &inline)
	o := &Outline{Title: split.title, Goal: goal(split.parts, &inline), Lang: language(rows)}
	for _, r := range rows {
		if r.kind != rowCode && hasPlaceholder(r.text) {
			o.Placeholders = append(o.Placeholders, r.line)
		}
	}
	o.Sections = cutSections(body, split.parts)
	o.Unfilled = len(o.Placeholders) > 0 && onlyTemplate(body)

	paths := pathFinder{inline: &inline, seen: map[string]bool{}}
	var steps []block
	for _, p := range split.parts {
		content := blocks(p.rows)
		o.addItems(p.topic, content)
		if p.name == SectionKeyFiles || p.interrupts != nil && p.interrupts.name == SectionKeyFiles {
			paths.addRows(p.rows)
		}
		switch p.name {
		case SectionGoal:
			o.Spec.countRequirements(p.rows)
		case SectionCompleted:
			o.Tasks.countTasks(content)
		case SectionNextSteps:
			o.Tasks.countTasks(content)
			steps = append(steps, content...)
		}
	}
	o.KeyFiles, o.NextStep = paths.found, nextStep(steps)
	return o
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*m") })

// withoutColour drops the codes that text copied from a terminal carries. Every
// line stays where it was.
func withoutColour(body string) string {
	if !strings.Contains(body, "\x1b[") {
		return body
	}
	return colourCode().ReplaceAllString(body, "")
}

// cutSections cuts the body at the first line of each part.
func cutSections(body string, parts []part) []Section {
	sections := make([]Section, 0, len(parts))
	for i, p := range parts {
		end := len(body)
		if i+1 < len(parts) {
			end = 0
			for range parts[i+1].line - p.line {
				end += strings.IndexByte(body[end:], '\n') + 1
			}
		}
		if end > 0 {
			sections = append(sections, Section{Name: p.name, Heading: p.heading, Line: p.line, Text: body[:end]})
		}
		body = body[end:]
	}
	return sections
}

func (o *Outline) addItems(t topic, content []block) {
	o.DeadEnds = append(o.DeadEnds, items(content, deadEndRole, t.failures)...)
	for _, item := range items(content, constraintRole, t.name == SectionConstraints) {
		if t.exclusions {
			// Away from its heading, "a mobile app" would read as a demand.
			item = "Out of scope: " + item
		}
		o.Constraints = append(o.Constraints, item)
	}
}

// goal returns the text of the first goal section that has any, preferring a
// "Goal" to a "Summary".
func goal(parts []part, inline *inlineReader) string {
	for _, weak := range []bool{false, true} {
		for _, p := range parts {
			if p.name != SectionGoal || p.weak != weak {
				continue
			}
			rows := p.rows
			if table := slices.IndexFunc(rows, func(r row) bool { return r.kind == rowTableHead }); table >= 0 {
				rows = rows[:table]
			}
			var texts []string
			for _, b := range blocks(rows) {
				if b.kind != rowHeading && b.kind != rowCode && !hasPlaceholder(b.text) {
					texts = append(texts, inline.plain(b.text))
				}
			}
			if text := oneLine(strings.Join(texts, " ")); text != "" {
				return text
			}
		}
	}
	return ""
}

// Names returns the known sections found, each once, in order. It is never nil.
func (o *Outline) Names() []SectionName {
	names := []SectionName{}
	for _, s := range o.Sections {
		if s.Name != "" && !slices.Contains(names, s.Name) {
			names = append(names, s.Name)
		}
	}
	return names
}

// Missing returns those of the six required sections that were not found.
func (o *Outline) Missing() []SectionName {
	found := o.Names()
	var missing []SectionName
	for _, s := range requiredSections {
		if !slices.Contains(found, s.name) {
			missing = append(missing, s.name)
		}
	}
	return missing
}
