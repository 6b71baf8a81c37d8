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

// requiredSections are those that every body should have, with their English headings.
var requiredSections = []struct {
	name    SectionName
	heading string
}{
	{name: SectionGoal, heading: "Goal"},
	{name: SectionKeyFiles, heading: "Key Files"},
	{name: SectionCompleted, heading: "Completed"},
	{name: SectionDecisions, heading: "Decisions & Dead Ends"},
	{name: SectionNextSteps, heading: "Next Steps"},
	{name: SectionVerification, heading: "Verification"},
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
	b := outline.Read(withBlankFrontmatter(body))
	o := &Outline{
		Title:        b.Title,
		Goal:         b.Goal(),
		LastRequest:  b.LastRequest(),
		NextStep:     b.NextStep(),
		Spec:         Progress(b.Requirements()),
		Tasks:        Progress(b.Tasks()),
		Lang:         English,
		Placeholders: b.Placeholders(),
		nested:       map[string]Item{},
	}
	o.Unfilled = len(o.Placeholders) > 0 && isOnlyTemplate(body)
	if b.IsChinese() {
		o.Lang = Chinese
	}
	o.addSections(body, b.Sections)
	for _, ref := range b.KeyFiles() {
		o.KeyFiles = append(o.KeyFiles, PathRef(ref))
	}

	items := b.Items()
	o.Constraints = o.addItems(items.Constraints)
	o.DeadEnds = o.addItems(items.DeadEnds)
	o.Decisions = o.addItems(items.Decisions)
	o.OpenQuestions = o.addItems(items.OpenQuestions)
	for _, lift := range items.Lifts {
		o.Lifts = append(o.Lifts, Lift(lift))
	}
	return o
}

// addSections cuts the body at the first line of each section that was found.
func (o *Outline) addSections(body string, found []outline.Section) {
	o.Sections = []Section{}
	lines := strings.SplitAfter(body, "\n")
	for i, s := range found {
		end := len(lines)
		if i+1 < len(found) {
			end = found[i+1].Line - 1
		}
		if text := strings.Join(lines[s.Line-1:end], ""); text != "" {
			section := Section{Name: SectionName(s.Name), Heading: s.Heading, Line: s.Line, Text: text}
			o.Sections = append(o.Sections, section)
		}
		if s.IsUnknown() {
			o.UnknownHeadings = append(o.UnknownHeadings, s.Heading)
		}
	}
}

// withBlankFrontmatter empties the lines of another tool's frontmatter, whose fields would
// read as labels. What starts with a heading is prose between two rules.
func withBlankFrontmatter(body string) string {
	front, rest, ok := wholeFile(body).cutFrontmatter()
	if !ok || strings.HasPrefix(strings.TrimSpace(front.text), "#") {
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
