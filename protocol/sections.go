package protocol

import (
	"cmp"
	"strings"
)

// opener is the kind of line that began a section.
type opener int

const (
	byNothing opener = iota
	byHeading
	byTag
	byLabel
	byBullet // a list item with a bold label
)

// part is a section with the rows under its heading.
type part struct {
	topic
	opener  opener
	heading string
	line    int
	rows    []row
	// interrupts is the section that goes on after this one's only paragraph.
	interrupts *part
	// grouped is set if the first row is a label, so that others are expected.
	grouped bool
}

// scope is a heading whose section has not ended.
type scope struct {
	topic
	level int
}

// splitter divides the rows of a body into sections.
type splitter struct {
	inline *inlineReader
	parts  []part
	scopes []scope
	// tag is the open XML-style tag of a section, if any.
	tag      string
	tagTopic topic
	// inDetails is set after <details>, where <summary> is HTML.
	inDetails bool
	titled    bool
	title     string
}

func splitSections(rows []row, inline *inlineReader) *splitter {
	s := &splitter{inline: inline, parts: []part{{line: 1}}}
	for _, r := range rows {
		r = detached(r)
		if r.kind == rowHeading && r.depth == 0 {
			s.heading(r)
			continue
		}
		s.resume(r)
		if r.kind != rowProse || r.quoted || !s.tagged(r) && !s.labelled(r) {
			s.keep(r)
		}
	}
	return s
}

// detached frees a label or a table at the margin from the paragraph or list
// item before it, of which Markdown makes it a part.
func detached(r row) row {
	if r.starts && r.depth == 0 {
		return r
	}
	if l, ok := lineLabel(r); ok && !explains(l.text) || r.flush && (r.kind == rowTable || r.kind == rowTableHead) {
		r.starts, r.depth = true, 0
	}
	return r
}

// resume goes back to an interrupted section once r starts a block that the
// interruption has no claim to.
func (s *splitter) resume(r row) {
	p := s.current()
	if p.interrupts == nil || !r.starts || r.kind == rowCode || r.depth > 1 {
		return
	}
	if p.interrupts.name == SectionGoal && p.opener == byLabel && r.depth == 1 {
		return // a list after the label is not the goal's
	}
	s.open(r, p.interrupts.topic, p.interrupts.opener, p.interrupts.heading, "")
}

func (s *splitter) current() *part { return &s.parts[len(s.parts)-1] }

func (s *splitter) keep(r row) {
	if s.tag != "" && r.kind == rowProse {
		if before, closed := strings.CutSuffix(r.text, "</"+s.tag+">"); closed {
			r.text, s.tag = strings.TrimSpace(before), ""
		}
	}
	if p := s.current(); r.text != "" {
		p.rows = append(p.rows, r)
	}
}

// open starts a section at r. Rest is the text after the name on that line.
func (s *splitter) open(r row, t topic, by opener, heading, rest string) {
	if s.current().line == r.line {
		s.parts = s.parts[:len(s.parts)-1]
	}
	s.parts = append(s.parts, part{topic: t, opener: by, heading: heading, line: r.line})
	s.keep(row{text: rest, line: r.line, starts: true})
}

// enclosing returns the topic of the open tag, else of the innermost heading.
func (s *splitter) enclosing() topic {
	if s.tag != "" {
		return s.tagTopic
	}
	if len(s.scopes) == 0 {
		return topic{}
	}
	return s.scopes[len(s.scopes)-1].topic
}

func (s *splitter) heading(r row) {
	heading := s.inline.plain(r.text)
	t, known := headingTopic(heading)
	_, rest, labelled := cutLabel(heading)
	if !known || !labelled {
		rest = ""
	}
	_, exact := exactTopic(heading)
	if first := !s.titled; first {
		s.titled = true
		if !exact && (!known || r.level == 1 || labelled) {
			s.title = titleOf(heading)
		}
		// "# Verification emails" is a title, and no section lies within one.
		if r.level == 1 && !exact && s.current().name == "" {
			if !labelled || t.name != SectionGoal {
				t, rest = topic{}, ""
			}
			t.weak = true
			s.open(r, t, byNothing, heading, rest)
			return
		}
	}
	for len(s.scopes) > 0 && s.scopes[len(s.scopes)-1].level >= r.level {
		s.scopes = s.scopes[:len(s.scopes)-1]
	}
	if known && s.holds(t, exact) {
		known, rest = false, ""
	}
	switch {
	case known:
	case s.tag != "":
		s.keep(r)
		return
	default:
		t = s.enclosing()
	}
	s.scopes = append(s.scopes, scope{t, r.level})
	// An unknown heading under a known one is part of that section.
	inherited := !known && t.name != ""
	switch {
	case inherited:
		if p := s.current(); p.topic != t || p.opener != byHeading {
			s.open(r, t, byHeading, heading, "")
		}
		s.keep(r)
	case t.inherited():
		// In "Never" and in "Failed approach: a cache", the heading is part of each item.
		s.open(r, t, byHeading, heading, "")
		if !t.forbiddenBy(heading) {
			r.text = rest
		}
		s.keep(r)
	default:
		s.open(r, t, byHeading, heading, rest)
	}
}

// forbiddenBy reports whether name makes prohibitions of the items of t.
func (t topic) forbiddenBy(name string) bool {
	name, _, _ = strings.Cut(name, ":")
	return t.name == SectionConstraints && !t.exclusions && forbids(name) && !strings.HasPrefix(fold(name), "dos and")
}

// holds reports whether a heading that names t is only a group within the
// enclosing section, as "Tests" is within Key Files.
func (s *splitter) holds(t topic, exact bool) bool {
	outer := s.enclosing()
	if outer.name != SectionKeyFiles && !outer.inherited() {
		return false
	}
	// A name that is no everyday word begins its section at any depth.
	return t.weak || t.inherited() && t == outer && !exact
}

func titleOf(heading string) string {
	if l, rest, ok := cutLabel(heading); ok && (fold(l.text) == "handoff" || fold(l.text) == "交接") {
		heading = rest
	}
	if hasPlaceholder(heading) || namesNoWork(heading) {
		return ""
	}
	return heading
}

// tagged handles a row that starts with an XML-style tag.
func (s *splitter) tagged(r row) bool {
	name, rest, closing, ok := cutTag(r.text)
	if !ok || r.bullet {
		return false
	}
	if name == "details" {
		s.inDetails = !closing
	}
	t, known := exactTopic(name)
	switch {
	case closing && name == s.tag:
		s.tag = ""
	case known && !closing && (name != "summary" || !s.inDetails):
		s.tag, s.tagTopic = name, t
		s.open(r, t, byTag, name, rest)
	case !closing && s.tag == "" && s.current().opener == byTag:
		s.open(r, s.enclosing(), byNothing, name, rest)
	default:
		return rest == "" // a tag alone on its line is not prose
	}
	return true
}

// labelled handles a row that starts with a label, and reports whether that
// used the row up.
func (s *splitter) labelled(r row) bool {
	if !r.flush && (r.depth != 1 || !r.bullet) {
		return false
	}
	l, rest, ok := cutLabel(r.text)
	if !ok {
		return false
	}
	from, by := *s.current(), byLabel
	if r.bullet {
		if by = byBullet; !l.bold || from.name != "" && from.opener != byBullet {
			return false
		}
	}
	t, known := exactTopic(l.text)
	within := by == byLabel && s.enclosing().name != ""
	// "Rejected: threads" and "Never: push" are items, where "Dead ends:" begins a list.
	single := rest != "" && (t.failures && !strings.HasSuffix(l.text, "s") || t.forbiddenBy(l.text))
	switch {
	case t.failures && (from.failures && rest != "" || single && from.name == ""):
		return false
	case !known, within && t.weak: // there, "Status: green" is a remark
		s.otherLabel(r, l, known)
		return false
	case t.forbiddenBy(l.text):
		s.open(r, t, by, s.inline.plain(l.text), "")
		s.keep(r)
	default:
		s.open(r, t, by, s.inline.plain(l.text), rest)
	}
	if rest != "" && !endsInColon(rest) && (within || single) {
		s.current().interrupts = cmp.Or(from.interrupts, &from)
	}
	return true
}

// otherLabel ends a section that a label began, unless l is that of a group or
// a remark within it.
func (s *splitter) otherLabel(r row, l label, known bool) {
	p := s.current()
	if _, ok := lineLabel(r); !ok && !r.bullet || p.opener != byLabel && p.opener != byBullet || explains(l.text) || l.role() != noRole {
		return
	}
	switch {
	case p.name == SectionConstraints && directs(l.text):
		if p.exclusions {
			s.open(r, topic{name: SectionConstraints}, p.opener, s.inline.plain(l.text), "")
		}
	case len(p.rows) == 0 && !changesSubject(l.text):
		p.grouped = true
	case changesSubject(l.text), p.name != SectionKeyFiles && (known || !p.grouped):
		s.open(r, s.enclosing(), byNothing, s.inline.plain(l.text), "")
	}
}
