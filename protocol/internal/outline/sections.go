package outline

import (
	"slices"
	"strings"
	"unicode"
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
// to the last section, and there always is one.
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
		// Any other label ends a section that a label began, unless it is that
		// of an item, an explanation or a group within it.
		current := s.current()
		isGroup := current.Name == keyFiles || current.isKnown() && len(current.rows) == 0
		_, beginsLine := lineLabel(r)
		if beginsLine && current.opener == byLabel && !isGroup && !isExplanation(l.name) && l.role() == noRole {
			s.open(r, topic{}, byLabel, s.inline.plain(l.name))
		}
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

// heading is what the text of a Markdown heading says.
type heading struct {
	// text is plain, without inline markup.
	text string
	// topic is that of the section's name that the text starts with, if any.
	topic
	// onlyName is set if the text is that name, with at most a remark in brackets.
	onlyName bool
	// remark is what follows the name, in brackets or after punctuation.
	remark string
	// hasLabel is set if the text has the form "Name: remark".
	hasLabel bool
}

func readHeading(text string) heading {
	if t, remark := exactTopic(text); t.isKnown() {
		return heading{text: text, topic: t, onlyName: true, remark: remark}
	}

	// The name may also stand before punctuation, as in "Next steps: Monday".
	_, hasLabel := cutLabel(text)
	for _, separator := range headingSeparators {
		if name, remark, found := strings.Cut(text, separator); found {
			if t, _ := exactTopic(name); t.isKnown() {
				return heading{text: text, topic: t, remark: strings.TrimSpace(remark), hasLabel: hasLabel}
			}
		}
	}
	return heading{text: text, hasLabel: hasLabel}
}

func isOuterHeading(r row) bool { return r.kind == rowHeading && r.depth == 0 }

// addHeading handles a heading that is outside any list. It gets the rest of the body's rows too.
func (s *splitter) addHeading(r row, following []row) {
	h := readHeading(s.inline.plain(r.text))
	isFirst := !s.sawHeading
	s.sawHeading = true

	if isFirst && !h.onlyName {
		// The first heading is none of the sections if it is higher than all the others, or has no text of its own.
		isPeer := func(other row) bool { return isOuterHeading(other) && other.level <= r.level }
		isTitle := r.level == 1 || !h.isKnown() && slices.IndexFunc(following, isPeer) <= 0
		if isTitle || h.isKnown() && h.hasLabel {
			s.Title = titleOf(h.text)
		}
		// A title opens no scope, as no section lies within it, and "# Verification emails" is not
		// Verification. Only "# Goal: ..." also gives the goal, which ranks below a real Goal section.
		if isTitle && !s.current().isKnown() {
			s.open(r, topic{}, byNothing, h.text)
			if h.hasLabel && h.Name == goal {
				s.current().topic = topic{Name: goal, everyday: true}
				s.keepRest(r, h.remark)
			}
			return
		}
	}

	// Under Constraints, a known heading only names a group. So does "Tests" under Key Files.
	s.scopes.end(r.level)
	outer := s.enclosing()
	takesEveryday := outer.Name == keyFiles || outer.itemRole == deadEndRole
	isGroup := outer.Name == constraints || h.everyday && takesEveryday
	switch {
	case h.isKnown() && !isGroup:
		s.addSectionHeading(r, h)
	case s.openTag != "":
		s.keep(r)
	case outer.isKnown():
		// The heading is part of the enclosing section, though another may have begun since.
		if current := s.current(); current.topic != outer || current.opener != byHeading {
			s.open(r, outer, byHeading, h.text)
		}
		s.keep(r)
	default:
		// It starts an unknown section, whose items are lifts if it is only the label of one.
		if role, rest := cutLiftLabel(h.text); rest == "" {
			outer.itemRole = role
		}
		s.open(r, outer, byHeading, h.text)
	}
}

// addSectionHeading starts the section that h names. The only such heading of
// level 1 stands in a title's place, and has no sub-headings.
func (s *splitter) addSectionHeading(r row, h heading) {
	if r.level > 1 || s.topSections > 1 {
		s.scopes.begin(r.level, h.topic)
	}
	s.open(r, h.topic, byHeading, h.text)

	// Later agents read constraints and dead ends without their heading, so what it says is part of each:
	// all of "Never", the remark of "Constraints (do not touch)", and "a cache" of "Dead end: a cache".
	switch {
	case h.forbids:
		s.keep(r)
	case h.Name == constraints, h.itemRole == deadEndRole && h.hasLabel:
		r.text = h.remark
		s.keep(r)
	case h.hasLabel:
		s.keepRest(r, h.remark)
	}
}

// titleOf returns the title that a body's first heading gives, without a leading
// "Handoff:". It returns "" if the heading names no work.
func titleOf(heading string) string {
	if l, _ := cutLabel(heading); slices.Contains(titleLabels, fold(l.name)) {
		heading = l.rest
	}
	if hasPlaceholder(heading) || isGenericTitle(heading) {
		return ""
	}
	return heading
}

// isGenericTitle reports whether a title would fit any handoff, as "Session
// Summary, 9 March" does.
func isGenericTitle(title string) bool {
	const minTicketDigits = 3 // "#1234" names a ticket, and "Handoff #2" only counts.

	_, number, _ := strings.Cut(title, "#")
	if len(title) > maxNameBytes || len(number)-len(strings.TrimLeft(number, Digits)) >= minTicketDigits {
		return false
	}

	// Chinese has no spaces, so its words are first replaced by English ones.
	for _, word := range chineseGenericTitleCore {
		title = strings.ReplaceAll(title, word, " notes ")
	}
	for _, word := range chineseGenericTitleFiller {
		title = strings.ReplaceAll(title, word, " ")
	}

	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) })
	isCore := func(word string) bool { return slices.Contains(genericTitleCore, word) }
	namesWork := func(word string) bool { return !isCore(word) && !slices.Contains(genericTitleFiller, word) }
	return len(words) == 0 || slices.ContainsFunc(words, isCore) && !slices.ContainsFunc(words, namesWork)
}
