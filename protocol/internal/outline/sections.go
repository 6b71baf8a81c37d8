package outline

import (
	"strings"
)

// Section is a stretch of a body. It runs up to the Line of the next one.
type Section struct {
	topic
	// Heading is the plain text of the heading, label or tag that began the section.
	Heading string
	Line    int

	// rows and blocks are the section's content.
	rows   []row
	blocks []block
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

// splitter divides the rows of a body into its Sections, and finds its Title. Rows are added
// to the last section, and there always is one. The methods for headings are in headings.go.
type splitter struct {
	*Body
	// scopes holds the topics of the headings that the current row is under.
	scopes headingStack[topic]
	// openTag is the name of the tag whose section has not been closed, or "".
	openTag  string
	tagTopic topic
	// topSections counts the headings of depth 1 that name a section.
	topSections int
	sawHeading  bool
}

// addRow starts a section at r, which is no heading outside a list, or else adds r to the current one.
func (s *splitter) addRow(r row) {
	// A label or a table at the margin is a block of its own. Markdown reads it as
	// part of the paragraph or list item before it; its writer does not.
	l, isLabel := lineLabel(r)
	isTable := r.atMargin && (r.kind == rowTable || r.kind == rowTableHead)
	if isTable || isLabel && !isExplanation(l.name) {
		r.startsBlock = true
		r.depth = 0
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
func (s *splitter) current() *Section { return &s.Sections[len(s.Sections)-1] }

// enclosing returns the topic of the open tag, else that of the innermost heading.
func (s *splitter) enclosing() topic {
	if s.openTag != "" {
		return s.tagTopic
	}
	return s.scopes.innermost()
}

// open starts an empty section on the line of r. It replaces any section that
// starts on the same line.
func (s *splitter) open(r row, t topic, by opener, heading string) {
	if s.current().Line == r.line {
		s.Sections = s.Sections[:len(s.Sections)-1]
	}
	s.Sections = append(s.Sections, Section{topic: t, Heading: heading, Line: r.line, opener: by})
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
		s.current().rows = append(s.current().rows, r)
	}
}

// keepRest adds rest, the text after a section's name on the line of r, to the
// current section as a paragraph.
func (s *splitter) keepRest(r row, rest string) {
	s.keep(row{text: rest, line: r.line, startsBlock: true})
}

// takeLabel handles a row that starts with a label, such as "Goal:". It reports
// whether it has dealt with the row; if not, the row is still to be kept.
// Under a heading or a tag, a label neither starts nor ends a section.
func (s *splitter) takeLabel(r row) bool {
	if s.openTag != "" || s.current().opener == byHeading || s.enclosing().isKnown() {
		return false
	}
	// A label can begin a section at the margin, or in an outermost list item that is in no known section.
	l, ok := cutLabel(r.text)
	isLooseItem := r.startsItem && r.depth == 1 && !s.current().isKnown()
	if !ok || !r.atMargin && !isLooseItem {
		return false
	}
	by := byListItem
	if r.atMargin {
		by = byLabel
	}

	t, _ := exactTopic(l.name)
	isPlainListItem := by == byListItem && !l.bold
	if !t.isKnown() || t.everyday && isPlainListItem {
		s.noteOtherLabel(r, l)
		return false
	}

	s.open(r, t, by, s.inline.plain(l.name))
	if t.forbids {
		s.keep(r) // The item needs its "Never:".
	} else {
		s.keepRest(r, l.rest)
	}
	return true
}

// noteOtherLabel handles a label that begins no known section. It ends a section that
// a label began, unless it is that of an item, an explanation or a group within it.
func (s *splitter) noteOtherLabel(r row, l label) {
	current := s.current()
	if _, ok := lineLabel(r); !ok || current.opener != byLabel {
		return
	}

	isGroup := current.Name == keyFiles || current.isKnown() && len(current.rows) == 0
	if !isGroup && !isExplanation(l.name) && l.role() == noRole {
		s.open(r, topic{}, byLabel, s.inline.plain(l.name))
	}
}

// endListItem ends a section that a list item began, if r is not part of that item.
func (s *splitter) endListItem(r row) {
	isOutside := r.depth == 0 && r.startsBlock || r.depth == 1 && r.startsItem
	if s.current().opener != byListItem || !isOutside {
		return
	}

	if l, ok := cutLabel(r.text); ok && r.startsItem {
		s.open(r, topic{}, byListItem, s.inline.plain(l.name))
	} else {
		s.open(r, topic{}, byNothing, "")
	}
}

// takeTag handles a row that starts with an XML-style tag, such as <goal>. It
// reports whether it has dealt with the row.
func (s *splitter) takeTag(r row) bool {
	inner, rest, closed := strings.Cut(r.text, ">")
	inner, opened := strings.CutPrefix(inner, "<")
	name, isEndTag := strings.CutPrefix(inner, "/")
	if strings.Contains(name, "=") {
		name, _, _ = strings.Cut(name, " ") // The attributes say nothing.
	}
	// A URL or an address in angle brackets is no tag.
	if !opened || !closed || name == "" || strings.ContainsAny(name, ":/.@<") || r.startsItem {
		return false
	}

	rest = strings.TrimSpace(rest)
	t, _ := exactTopic(name)
	switch {
	case isEndTag && name == s.openTag:
		s.openTag = ""
	case !isEndTag && (t.isKnown() || s.isAfterTag()):
		s.openTag = name
		s.tagTopic = t
		s.open(r, t, byTag, name)
		s.keepRest(r, rest)
	default:
		return rest == "" // A tag alone on its line is not prose, even if it means nothing here.
	}
	return true
}

// isAfterTag reports whether the current section began at a tag that has been closed.
func (s *splitter) isAfterTag() bool { return s.openTag == "" && s.current().opener == byTag }
