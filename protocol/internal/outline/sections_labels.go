package outline

// takeLabel handles a row that starts with a label, such as "Goal:". It reports
// whether it has dealt with the row; if not, the row is still to be kept.
// Under a heading or a tag, a label neither starts nor ends a section.
func (s *splitter) takeLabel(r row) bool {
	if s.openTag != "" || s.current().opener == byHeading || s.enclosing().Name != "" {
		return false
	}
	l, by, ok := s.openingLabel(r)
	if !ok {
		return false
	}

	t, _, known := exactTopic(l.name)
	isPlainListItem := by == byListItem && !l.bold
	if !known || t.everyday && isPlainListItem {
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

// openingLabel returns the label of r if it stands where it can begin a section: at
// the margin, or in an outermost list item that is in no known section.
func (s *splitter) openingLabel(r row) (l label, by opener, ok bool) {
	switch {
	case r.atMargin:
		by = byLabel
	case r.startsItem && r.depth == 1 && s.current().Name == "":
		by = byListItem
	default:
		return label{}, byNothing, false
	}
	l, ok = cutLabel(r.text)
	return l, by, ok
}

// noteOtherLabel handles a label that begins no known section. It ends a section that
// a label began, unless it is that of an item, an explanation or a group within it.
func (s *splitter) noteOtherLabel(r row, l label) {
	current := s.current()
	if _, ok := lineLabel(r); !ok || current.opener != byLabel {
		return
	}

	isGroup := current.Name == keyFiles || current.Name != "" && len(current.rows) == 0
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
		return
	}
	s.open(r, topic{}, byNothing, "")
}
