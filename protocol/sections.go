package protocol

import "strings"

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
	tag string
	// inDetails is set after <details>, where <summary> is HTML.
	inDetails bool
	titled    bool
	title     string
}

func splitSections(rows []row, inline *inlineReader) *splitter {
	s := &splitter{inline: inline, parts: []part{{line: 1}}}
	for _, r := range rows {
		switch {
		case r.kind == rowHeading && r.depth == 0:
			s.heading(r)
		case r.kind != rowProse || r.quoted || !s.tagged(r) && !s.labelled(r):
			s.keep(r)
		}
	}
	return s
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

// enclosing returns the topic of the innermost heading that has one.
func (s *splitter) enclosing() topic {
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
	if !inherited || s.current().topic != t {
		s.open(r, t, byHeading, heading, rest)
	}
	if inherited {
		s.keep(r)
	}
}

func titleOf(heading string) string {
	if hasPlaceholder(heading) {
		return ""
	}
	if l, rest, ok := cutLabel(heading); ok && (fold(l.text) == "handoff" || fold(l.text) == "交接") {
		return rest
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
		s.tag = name
		s.open(r, t, byTag, name, rest)
	case !closing && s.tag == "" && s.current().opener == byTag:
		s.open(r, s.enclosing(), byNothing, name, rest)
	default:
		return rest == "" // a tag alone on its line is not prose
	}
	return true
}

// labelled handles a row that starts with a section's name as a label.
func (s *splitter) labelled(r row) bool {
	if !r.flush && (r.depth != 1 || !r.bullet) {
		return false
	}
	l, rest, ok := cutLabel(r.text)
	if !ok {
		return false
	}
	t, known := exactTopic(l.text)
	by := byLabel
	switch {
	case !known:
		return false
	case r.bullet:
		if by = byBullet; !l.bold || s.current().name != "" && s.current().opener != byBullet {
			return false
		}
	case s.enclosing().name != "" || s.tag != "":
		// Within a section, "Status: green" is a remark.
		if rest != "" || t.weak {
			return false
		}
	}
	s.open(r, t, by, s.inline.plain(l.text), rest)
	return true
}
