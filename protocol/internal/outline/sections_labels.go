package outline

import "strings"

// takeLabel handles a row that starts with a label, such as "Goal:". It reports
// whether it has dealt with the row; if not, the row is still to be kept.
func (s *splitter) takeLabel(r row) bool {
	l, by, ok := s.openingLabel(r)
	if !ok {
		return false
	}
	t, known := exactTopic(l.name)
	previous := *s.current()

	// Among dead ends, and outside any section, "Rejected: threads" is an item
	// that its label is enough for.
	isItem := labelsOneItem(l, t)
	if t.itemRole == deadEndRole {
		amongDeadEnds := previous.itemRole == deadEndRole && l.rest != ""
		if amongDeadEnds || isItem && previous.Name == "" {
			return false
		}
	}

	// Under a known heading or tag, "Status: green" is a remark and not a section.
	isNested := by == byLabel && s.enclosing().Name != ""
	if !known || isNested && t.everyday {
		s.noteOtherLabel(r, l, known)
		return false
	}

	s.open(r, t, by, s.inline.plain(l.name))
	if t.isForbiddenBy(l.name) {
		s.keep(r) // The item needs its "Never:".
	} else {
		s.keepRest(r, l.rest)
	}

	isComplete := l.rest != "" && !endsInColon(l.rest)
	if isComplete && (isNested || isItem) {
		s.current().interrupts = resumedAfter(previous)
	}
	return true
}

// openingLabel returns the label of r if it stands where it can begin a section:
// at the margin, or in bold in an outermost list item. In a list item, it cannot
// end a known section that began in another way.
func (s *splitter) openingLabel(r row) (l label, by opener, ok bool) {
	isOuterItem := r.startsItem && r.depth == 1
	if !r.atMargin && !isOuterItem {
		return label{}, byNothing, false
	}
	l, ok = cutLabel(r.text)
	if !r.startsItem {
		return l, byLabel, ok
	}

	current := s.current()
	mayEndSection := current.Name == "" || current.opener == byListItem
	return l, byListItem, ok && l.bold && mayEndSection
}

// labelsOneItem reports whether l, which names the topic t, stands before a
// single item. "Rejected: threads" and "Never: push" do, but the plural in
// "Dead ends: threads" begins a list.
func labelsOneItem(l label, t topic) bool {
	if l.rest == "" {
		return false
	}
	isOneDeadEnd := t.itemRole == deadEndRole && !strings.HasSuffix(l.name, "s")
	return isOneDeadEnd || t.isForbiddenBy(l.name)
}

// resumedAfter returns the section that goes on after an interruption of
// previous. If previous is an interruption itself, that is the one before it.
func resumedAfter(previous Section) *Section {
	if previous.interrupts != nil {
		return previous.interrupts
	}
	return new(previous)
}

// noteOtherLabel handles a label that begins no known section. It ends a section
// that a label began, unless it is that of a group, an item or an explanation
// within it. Known says whether l is a section's name, which here does not count.
func (s *splitter) noteOtherLabel(r row, l label, known bool) {
	current := s.current()
	if current.opener != byLabel && current.opener != byListItem {
		return
	}
	if _, ok := lineLabel(r); !ok && !r.startsItem {
		return
	}
	if isExplanation(l.name) || l.role() != noRole {
		return
	}

	// "Always:" is a group of constraints, but what it lists is not out of scope.
	if current.Name == constraints && isDirective(l.name) {
		if current.outOfScope {
			plainConstraints := topic{Name: constraints, itemRole: constraintRole}
			s.open(r, plainConstraints, current.opener, s.inline.plain(l.name))
		}
		return
	}

	if !changesSubject(l.name) {
		if len(current.rows) == 0 {
			current.hasGroups = true
			return
		}
		isGroup := current.Name == keyFiles || current.hasGroups && !known
		if isGroup {
			return
		}
	}
	s.open(r, s.enclosing(), byNothing, s.inline.plain(l.name))
}
