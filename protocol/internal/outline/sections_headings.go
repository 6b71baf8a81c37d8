package outline

import "slices"

// heading is what the text of a Markdown heading says.
type heading struct {
	// text is plain, without inline markup.
	text string
	// topic is that of the section's name that the text starts with, if any.
	topic topic
	// onlyName is set if the text is that name, with at most a remark in brackets.
	onlyName bool
	// remark is what follows the name, in brackets or after punctuation.
	remark string
	// hasLabel is set if the text has the form "Name: remark".
	hasLabel bool
}

// scope is a heading whose reach has not ended yet.
type scope struct {
	topic topic
	level int
}

func readHeading(text string) heading {
	h := heading{text: text}
	h.topic, h.remark, h.onlyName = exactTopic(text)
	if !h.onlyName {
		h.topic, h.remark = topicBeforePunctuation(text)
		_, h.hasLabel = cutLabel(text)
	}
	return h
}

// isKnown reports whether the heading names a section.
func (h heading) isKnown() bool { return h.topic.Name != "" }

// firstStandsAbove reports whether the first heading is none of the sections: it is
// higher than all the others, or has no text of its own.
func firstStandsAbove(rows []row) bool {
	first := slices.IndexFunc(rows, isOuterHeading)
	if first < 0 {
		return false
	}
	rest := rows[first+1:]
	isPeer := func(r row) bool { return isOuterHeading(r) && r.level <= rows[first].level }
	return slices.IndexFunc(rest, isPeer) <= 0
}

func isOuterHeading(r row) bool { return r.kind == rowHeading && r.depth == 0 }

// addHeading handles a heading that is outside any list.
func (s *splitter) addHeading(r row) {
	h := readHeading(s.inline.plain(r.text))
	isFirst := !s.sawHeading
	s.sawHeading = true

	if isFirst && !h.onlyName {
		isTitle := r.level == 1 || s.firstStandsAbove && !h.isKnown()
		if isTitle || h.isKnown() && h.hasLabel {
			s.title = titleOf(h.text)
		}
		if isTitle && s.current().Name == "" {
			s.addTitleHeading(r, h)
			return
		}
	}

	for len(s.scopes) > 0 && s.scopes[len(s.scopes)-1].level >= r.level {
		s.scopes = s.scopes[:len(s.scopes)-1]
	}
	if h.isKnown() && !s.isGroupHeading(h) {
		s.addSectionHeading(r, h)
	} else {
		s.addOtherHeading(r, h)
	}
}

// addTitleHeading handles the heading that is the title. It opens no scope, as no
// section lies within a title, and "# Verification emails" is not Verification.
// Only "# Goal: ..." also gives the goal, which ranks below a real Goal section.
func (s *splitter) addTitleHeading(r row, h heading) {
	if h.hasLabel && h.topic.Name == goal {
		s.open(r, topic{Name: goal, everyday: true}, byNothing, h.text)
		s.keepRest(r, h.remark)
		return
	}
	s.open(r, topic{}, byNothing, h.text)
}

// isGroupHeading reports whether a known heading only names a group within the enclosing
// section. Any does under Constraints, and "Tests" does under Key Files.
func (s *splitter) isGroupHeading(h heading) bool {
	outer := s.enclosing()
	if outer.Name == constraints {
		return true
	}
	return h.topic.everyday && (outer.Name == keyFiles || outer.itemRole == deadEndRole)
}

// addSectionHeading starts the section that h names. The only such heading of
// level 1 stands in a title's place, and has no sub-headings.
func (s *splitter) addSectionHeading(r row, h heading) {
	if r.level > 1 || s.topSections > 1 {
		s.scopes = append(s.scopes, scope{topic: h.topic, level: r.level})
	}
	s.open(r, h.topic, byHeading, h.text)

	// What a binding heading says is part of each item under it: all of "Never", the remark
	// of "Constraints (do not touch)", and "a cache" of "Dead end: a cache".
	switch {
	case h.topic.forbids:
		s.keep(r)
	case h.topic.Name == constraints, h.topic.bindsSuccessors() && h.hasLabel:
		r.text = h.remark
		s.keep(r)
	case h.hasLabel:
		s.keepRest(r, h.remark)
	}
}

// addOtherHeading handles a heading that starts no known section. Under a known
// heading or tag it is part of that section. Elsewhere it starts an unknown one.
func (s *splitter) addOtherHeading(r row, h heading) {
	if s.openTag != "" {
		s.keep(r)
		return
	}

	outer := s.enclosing()
	s.scopes = append(s.scopes, scope{topic: outer, level: r.level})
	if outer.Name == "" {
		if role, rest := cutLiftLabel(h.text); rest == "" {
			outer.itemRole = role
		}
		s.open(r, outer, byHeading, h.text)
		return
	}

	// Another section may have begun since the enclosing heading.
	current := s.current()
	if current.topic != outer || current.opener != byHeading {
		s.open(r, outer, byHeading, h.text)
	}
	s.keep(r)
}
