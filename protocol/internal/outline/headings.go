package outline

import (
	"slices"
	"strings"
	"unicode"
)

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
