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

// Item is a constraint, a dead end, a decision or an open question as it was written: its
// Headings, its own Text and its SubItems. Its String method puts it on one line.
type Item = outline.Item

// LastRequestsLine ends the goal in the Goal section of a recovered snapshot. The user's
// last requests follow it as numbered items, the newest last.
const LastRequestsLine = outline.LastRequestsLine

// Lift is a line that is labelled Lifted, Reversed or Answered, or an item that is
// struck through. SPEC.md says which item of an earlier handoff it ends.
type Lift struct {
	// Text is the line without its label: if it is well formed, one or more quotations and
	// then the reason. What was struck through stands in quotation marks here.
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
	// Goal is the goal section's plain text on one line, up to any table or [LastRequestsLine].
	Goal string
	// LastRequest is the last item after [LastRequestsLine], as plain text on one line.
	LastRequest string
	Sections    []Section
	// UnknownHeadings holds the Heading of each section that has text, and is neither
	// known nor the title.
	UnknownHeadings []string
	// KeyFiles holds what looks like a path under Key Files or, without that section,
	// in any code span, where it counts only if it exists. Each is there once.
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

	// nested holds the items that have headings or sub-items, by their lines.
	nested map[string]Item
}

// ParseOutline finds the structure of a body whose lines end in \n. It accepts
// any text. Markdown that is nested or repeated beyond reason is read as plain
// text, so the cost stays linear.
func ParseOutline(body string) *Outline {
	found := outline.Parse(withBlankFrontmatter(body))

	o := &Outline{
		Title:        found.Title,
		Goal:         found.Goal,
		LastRequest:  found.LastRequest,
		Sections:     cutSections(body, found.Sections),
		NextStep:     found.NextStep,
		Spec:         Progress(found.Spec),
		Tasks:        Progress(found.Tasks),
		Lang:         English,
		Placeholders: found.Placeholders,
		Unfilled:     len(found.Placeholders) > 0 && isOnlyTemplate(body),
		nested:       map[string]Item{},
	}
	if found.Chinese {
		o.Lang = Chinese
	}

	o.Constraints = o.addItems(found.Constraints)
	o.DeadEnds = o.addItems(found.DeadEnds)
	o.Decisions = o.addItems(found.Decisions)
	o.OpenQuestions = o.addItems(found.OpenQuestions)
	for _, section := range found.Sections {
		if section.IsUnknown() {
			o.UnknownHeadings = append(o.UnknownHeadings, section.Heading)
		}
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

// withBlankFrontmatter empties the lines of another tool's frontmatter, whose fields would
// read as labels. What starts with a heading is prose between two rules.
func withBlankFrontmatter(body string) string {
	front, rest, ok := wholeFile(body).cutFrontmatter()
	if !ok || len(front.text) > MaxFrontmatterBytes || strings.HasPrefix(strings.TrimSpace(front.text), "#") {
		return body
	}
	if _, badLine := readEntries(front); badLine != 0 {
		return body
	}
	return strings.Repeat("\n", rest.line-1) + rest.text
}

// addItems returns the lines of items, and keeps their structure for [Outline.Item].
func (o *Outline) addItems(items []Item) (lines []string) {
	for _, item := range items {
		line := item.String()
		lines = append(lines, line)
		if item.Headings != "" || len(item.SubItems) > 0 {
			o.nested[line] = item
		}
	}
	return lines
}

// Item returns the structure of a line of Constraints, DeadEnds, Decisions or OpenQuestions.
func (o *Outline) Item(line string) Item {
	if item, ok := o.nested[line]; ok {
		return item
	}
	return Item{Text: line}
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

// Understood reports whether the body has at least half of the six required sections.
// If not, it follows some other outline, and may hold rules that were not found.
func (o *Outline) Understood() bool { return 2*len(o.Missing()) <= len(requiredSections) }
