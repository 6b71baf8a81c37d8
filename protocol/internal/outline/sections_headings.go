package outline

// heading is what the text of a Markdown heading says.
type heading struct {
	// text is plain, without inline markup.
	text string
	// topic is that of the section's name that the text starts with, if any.
	topic topic
	// onlyName is set if the text is that name and nothing more.
	onlyName bool
	// hasLabel is set if the text has the form "Name: rest".
	hasLabel bool
	// rest is the text after that label, if the heading is known.
	rest string
}

// scope is a heading whose reach has not ended yet.
type scope struct {
	topic topic
	level int
}

func readHeading(text string) heading {
	h := heading{text: text}
	h.topic, h.onlyName = exactTopic(text)
	if !h.onlyName {
		h.topic = looseTopic(text)
	}

	if l, ok := cutLabel(text); ok {
		h.hasLabel = true
		if h.isKnown() {
			h.rest = l.rest
		}
	}
	return h
}

// looseTopic returns the topic of a heading that is more than a name. All its words tell more than its
// start does: "Decisions still pending" holds no decisions.
func looseTopic(text string) topic {
	leading, _ := leadingTopic(text)
	told, _ := tellingTopic(text)
	isPending := told.Name == openQuestions || told.Name == nextSteps
	if leading.Name == "" || (isPending && told.Name != leading.Name && leading.Name != completed) {
		return told
	}
	return leading
}

// isKnown reports whether the heading names a section.
func (h heading) isKnown() bool { return h.topic.Name != "" }

// addHeading handles a heading that is outside any list.
func (s *splitter) addHeading(r row) {
	h := readHeading(s.inline.plain(r.text))
	isFirst := !s.sawHeading
	s.sawHeading = true

	if isFirst && !h.onlyName {
		if !h.isKnown() || h.hasLabel || r.level == 1 {
			s.title = titleOf(h.text)
		}
		if r.level == 1 && s.current().Name == "" {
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

// addTitleHeading handles a first heading of level 1. It opens no scope, as no
// section lies within a title, and "# Verification emails" is not Verification.
// Only "# Goal: ..." also gives the goal, which ranks below a real Goal section.
func (s *splitter) addTitleHeading(r row, h heading) {
	if h.hasLabel && h.topic.Name == goal {
		s.open(r, topic{Name: goal, everyday: true}, byNothing, h.text)
		s.keepRest(r, h.rest)
		return
	}
	s.open(r, topic{}, byNothing, h.text)
}

// isGroupHeading reports whether a known heading only names a group within the
// enclosing section, as "Tests" does within Key Files.
func (s *splitter) isGroupHeading(h heading) bool {
	outer := s.enclosing()
	if outer.Name != keyFiles && !outer.bindsSuccessors() {
		return false
	}

	// Any other name begins its section at any level, unless the heading is a
	// variant of the enclosing one, as "Constraints on git" is of "Constraints".
	isVariant := h.topic.bindsSuccessors() && h.topic == outer && !h.onlyName
	return h.topic.everyday || isVariant
}

// addSectionHeading starts the section that h names.
func (s *splitter) addSectionHeading(r row, h heading) {
	s.scopes = append(s.scopes, scope{topic: h.topic, level: r.level})
	s.open(r, h.topic, byHeading, h.text)

	if !h.topic.bindsSuccessors() {
		s.keepRest(r, h.rest)
		return
	}

	// What the heading says is part of each item under it: all of "Never", and
	// "a cache" of "Failed approach: a cache".
	if !h.topic.isForbiddenBy(h.text) {
		r.text = h.rest
	}
	s.keep(r)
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
