package outline

import "strings"

// Section is a stretch of a body. It runs up to the Line of the next one.
type Section struct {
	topic
	// Heading is the plain text of the heading, label or tag that began the section.
	Heading string
	Line    int

	// rows is the section's content.
	rows   []row
	opener opener
}

// IsUnknown reports whether the section has text under a heading, label or tag that
// is not known, and is not the title.
func (s Section) IsUnknown() bool {
	return s.topic == topic{} && s.opener != byNothing && len(s.rows) > 0
}

// opener is the kind of line that began a section.
type opener uint8

const (
	byNothing opener = iota // the start of the body, its title, or the end of another section
	byHeading
	byTag
	byLabel
	byListItem // a list item with a label
)

// splitter divides the rows of a body into sections. Its methods for each kind
// of opener are in sections_headings.go, sections_labels.go and sections_tags.go.
type splitter struct {
	inline *inlineReader
	// sections is never empty. Rows are added to its last.
	sections []Section
	// scopes holds the headings that the current row is under, outermost first.
	scopes []scope

	// openTag is the name of the tag whose section has not been closed, or "".
	openTag  string
	tagTopic topic

	// topSections counts the headings of depth 1 that name a section.
	topSections int
	// firstStandsAbove is the result of [firstStandsAbove] for the body.
	firstStandsAbove bool
	sawHeading       bool
	title            string
}

// splitSections returns the sections of a body, and its title.
func splitSections(rows []row, inline *inlineReader) (sections []Section, title string) {
	s := splitter{inline: inline, sections: []Section{{Line: 1}}, firstStandsAbove: firstStandsAbove(rows)}
	for _, r := range rows {
		if r.kind == rowHeading && r.level == 1 && readHeading(r.text).isKnown() {
			s.topSections++
		}
	}

	for _, r := range rows {
		s.addRow(detached(r))
	}
	return s.sections, s.title
}

// detached makes a label or a table at the margin a block of its own. Markdown
// reads it as part of the paragraph or list item before it; its writer does not.
func detached(r row) row {
	if r.startsBlock && r.depth == 0 {
		return r
	}

	l, isLabel := lineLabel(r)
	isNewLabel := isLabel && !isExplanation(l.name)
	isTable := r.atMargin && (r.kind == rowTable || r.kind == rowTableHead)
	if isNewLabel || isTable {
		r.startsBlock = true
		r.depth = 0
	}
	return r
}

// addRow starts a section at r, or else adds r to the current one.
func (s *splitter) addRow(r row) {
	if isOuterHeading(r) {
		s.addHeading(r)
		return
	}

	s.endListItem(r)
	mayOpenSection := r.kind == rowProse && !r.quoted
	if mayOpenSection && s.takeTag(r) {
		return
	}
	if s.isAfterTag() {
		s.open(r, s.enclosing(), byNothing, "")
	}
	if !mayOpenSection || !s.takeLabel(r) {
		s.keep(r)
	}
}

// current returns the section that rows are added to. The pointer is valid until
// the next section is opened.
func (s *splitter) current() *Section { return &s.sections[len(s.sections)-1] }

// enclosing returns the topic of the open tag, else that of the innermost heading.
func (s *splitter) enclosing() topic {
	if s.openTag != "" {
		return s.tagTopic
	}
	if len(s.scopes) == 0 {
		return topic{}
	}
	return s.scopes[len(s.scopes)-1].topic
}

// open starts an empty section on the line of r. It replaces any section that
// starts on the same line.
func (s *splitter) open(r row, t topic, by opener, heading string) {
	if s.current().Line == r.line {
		s.sections = s.sections[:len(s.sections)-1]
	}
	s.sections = append(s.sections, Section{topic: t, Heading: heading, Line: r.line, opener: by})
}

// keep adds r to the current section, unless it has no text. If r ends by
// closing the open tag, that tag is closed and cut off.
func (s *splitter) keep(r row) {
	if s.openTag != "" && r.kind == rowProse {
		if before, closed := strings.CutSuffix(r.text, "</"+s.openTag+">"); closed {
			r.text = strings.TrimSpace(before)
			s.openTag = ""
		}
	}

	if r.text != "" {
		current := s.current()
		current.rows = append(current.rows, r)
	}
}

// keepRest adds rest, the text after a section's name on the line of r, to the
// current section as a paragraph.
func (s *splitter) keepRest(r row, rest string) {
	s.keep(row{text: rest, line: r.line, startsBlock: true})
}
