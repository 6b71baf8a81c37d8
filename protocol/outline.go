package protocol

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol/internal/outline"
)

// SectionName is the name of a known section, as used in JSON.
type SectionName string

// The known sections. The first six are required.
const (
	SectionGoal          SectionName = "goal"
	SectionKeyFiles      SectionName = "key_files"
	SectionCompleted     SectionName = "completed"
	SectionDecisions     SectionName = "decisions"
	SectionNextSteps     SectionName = "next_steps"
	SectionVerification  SectionName = "verification"
	SectionConstraints   SectionName = "constraints"
	SectionOpenQuestions SectionName = "open_questions"
)

// requiredSection is a section that every body should have, with its English heading.
type requiredSection struct {
	name    SectionName
	heading string
}

var requiredSections = []requiredSection{
	{name: SectionGoal, heading: "Goal"},
	{name: SectionKeyFiles, heading: "Key Files"},
	{name: SectionCompleted, heading: "Completed"},
	{name: SectionDecisions, heading: "Decisions & Dead Ends"},
	{name: SectionNextSteps, heading: "Next Steps"},
	{name: SectionVerification, heading: "Verification"},
}

// heading returns the English heading of a required section.
func (n SectionName) heading() string {
	for _, required := range requiredSections {
		if required.name == n {
			return required.heading
		}
	}
	return string(n)
}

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

// Lift is a line that is labelled Lifted, Reversed or Answered, or an item that is
// struck through. SPEC.md says which item of an earlier handoff it ends.
type Lift struct {
	// Text is the line without its label: a quotation, and then the reason. What was
	// struck through stands in quotation marks here.
	Text string
	// Answered says that it can end only an open question.
	Answered bool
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
	// Decisions and OpenQuestions hold their items in the same way.
	Decisions, OpenQuestions []string
	// Lifts are the lines that end items of earlier handoffs.
	Lifts []Lift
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
	found := outline.Parse(body)

	o := &Outline{
		Title:         found.Title,
		Goal:          found.Goal,
		Sections:      cutSections(body, found.Sections),
		Constraints:   found.Constraints,
		DeadEnds:      found.DeadEnds,
		Decisions:     found.Decisions,
		OpenQuestions: found.OpenQuestions,
		NextStep:      found.NextStep,
		Spec:          Progress(found.Spec),
		Tasks:         Progress(found.Tasks),
		Lang:          English,
		Placeholders:  found.Placeholders,
		Unfilled:      len(found.Placeholders) > 0 && isOnlyTemplate(body),
	}
	if found.Chinese {
		o.Lang = Chinese
	}

	for _, lift := range found.Lifts {
		o.Lifts = append(o.Lifts, Lift(lift))
	}
	o.KeyFiles = slices.Grow(o.KeyFiles, len(found.KeyFiles))
	for _, ref := range found.KeyFiles {
		o.KeyFiles = append(o.KeyFiles, PathRef(ref))
	}
	return o
}

// cutSections cuts the body at the first line of each section that was found.
func cutSections(body string, found []outline.Section) []Section {
	sections := make([]Section, 0, len(found))
	for i, s := range found {
		text := body
		if i+1 < len(found) {
			text = firstLines(body, found[i+1].Line-s.Line)
		}
		body = body[len(text):]

		if text == "" {
			continue
		}
		sections = append(sections, Section{Name: SectionName(s.Name), Heading: s.Heading, Line: s.Line, Text: text})
	}
	return sections
}

// firstLines returns the first n lines of text, with their line ends.
func firstLines(text string, n int) string {
	end := 0
	for range n {
		end += strings.IndexByte(text[end:], '\n') + 1
	}
	return text[:end]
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
