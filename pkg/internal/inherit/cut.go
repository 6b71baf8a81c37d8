package inherit

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxSplitBytes bounds the items that can be lifted in part. A longer one is no rule.
const maxSplitBytes = 4 << 10

// cut is an item after a lift: the part that has ended, and the rest, which may be empty.
type cut struct{ lifted, rest string }

// cutOut takes the clauses that a quotation is in out of an item. If the item does not
// have those words, the quotation is of an earlier text of it, and ends all that is left.
// It reports false if the rest would be a fragment, or would change its meaning.
func cutOut(i *item, quotation *words) (cut, bool) {
	places := i.words().find(quotation)
	if len(places) == 0 || i.words().letters == quotation.letters || wordsOf(i.identity).letters == quotation.letters {
		return cut{lifted: i.text}, true
	}
	if len(places) > 1 || len(i.text) > maxSplitBytes {
		return cut{}, false
	}

	s := selection{pieces: splitPieces(i.text), kind: i.kind}
	s.ended = make([]bool, len(s.pieces))
	for n, p := range s.pieces {
		s.ended[n] = p.overlaps(places[0])
	}
	if !s.keepHeadings() || !s.endReasons() {
		return cut{}, false
	}
	s.dropEmptyHeadings()

	if !slices.Contains(s.ended, false) {
		return cut{lifted: i.text}, true
	}
	return cut{lifted: s.liftedText(), rest: s.join(func(n int) bool { return !s.ended[n] })}, true
}

// selection says which of an item's pieces a lift ends.
type selection struct {
	pieces []piece
	kind   Kind
	ended  []bool
}

// isHeading reports whether a colon follows the piece, as one does "Do not" in
// "Do not: push; deploy".
func (s *selection) isHeading(n int) bool {
	return n+1 < len(s.pieces) && s.pieces[n+1].joint == colon
}

// needsHeading reports whether a clause stands after a heading that would mean something
// else without it, as "deploy" would.
func (s *selection) needsHeading(heading int) bool {
	for n := heading + 1; n < len(s.pieces); n++ {
		if p := s.pieces[n]; !s.ended[n] && p.function != reason && !p.isRuleByItself() {
			return true
		}
	}
	return false
}

// keepHeadings takes back the end of a heading that other clauses need. It reports false
// if nothing but such a heading of a constraint was quoted.
func (s *selection) keepHeadings() bool {
	for n := range s.pieces {
		if !s.ended[n] || !s.isHeading(n) || !s.needsHeading(n) {
			continue
		}
		switch {
		case s.ended[n+1]:
			s.ended[n] = false
		case s.kind == Constraint:
			return false
		default:
			// The heading is what was tried, chosen or asked, and the rest says why.
			s.endFrom(n)
		}
	}
	return true
}

func (s *selection) endFrom(first int) {
	for n := first; n < len(s.ended); n++ {
		s.ended[n] = true
	}
}

// endReasons ends the reasons of each clause that ends. It reports false if such a clause
// has a member of a list that was not quoted, which would be left without its verb.
func (s *selection) endReasons() bool {
	clauseEnded := false
	inReason := false
	for n, p := range s.pieces {
		if p.function == rule {
			clauseEnded = s.ended[n]
			inReason = false
			continue
		}
		inReason = inReason || p.function == reason
		if clauseEnded && !s.ended[n] && !inReason {
			return false
		}
		s.ended[n] = s.ended[n] || clauseEnded
	}
	return true
}

// dropEmptyHeadings ends a heading that has lost all that stood under it. One that is a
// rule with its reason after the colon, as in "Never push to main: CI deploys it", stays.
func (s *selection) dropEmptyHeadings() {
	for n := len(s.pieces) - 2; n >= 0; n-- {
		if s.ended[n] || !s.isHeading(n) || slices.Contains(s.ended[n+1:], false) {
			continue
		}
		text := s.pieces[n].text
		isOnlyALabel := weightOf(text) < enoughWeight || text == scopeHeading
		s.ended[n] = isOnlyALabel || s.pieces[n+1].function == rule
	}
}

// liftedText words what has ended, after any short heading that gives it its meaning.
func (s *selection) liftedText() string {
	first := slices.Index(s.ended, true)
	return s.join(func(n int) bool {
		isItsHeading := n < first && s.isHeading(n) && !s.pieces[first].isRuleByItself()
		return s.ended[n] || isItsHeading
	})
}

// join puts the chosen pieces together. The first after a gap takes over the colon or the
// bracket that was before the gap.
func (s *selection) join(chosen func(n int) bool) string {
	var text strings.Builder
	inherited := ""
	for n, p := range s.pieces {
		if !chosen(n) {
			followsChosen := n > 0 && chosen(n-1)
			if followsChosen && (p.joint == colon || strings.ContainsAny(p.separator, "(（")) {
				inherited = p.separator
			}
			continue
		}

		separator := p.separator
		if inherited != "" && (p.joint == bracket || !strings.ContainsAny(inherited, "(（")) && !p.isRuleByItself() {
			separator = inherited
		}
		if text.Len() > 0 {
			text.WriteString(separator)
		}
		text.WriteString(p.text)
		inherited = ""
	}
	return balanced(strings.TrimSpace(text.String()))
}

// balanced mends the pairs of marks that cutting a text has parted: it drops the odd one
// of two alike, and closes a bracket that is left open.
func balanced(text string) string {
	for _, mark := range []string{`"`, "**"} {
		if at := strings.LastIndex(text, mark); strings.Count(text, mark)%2 == 1 {
			text = text[:at] + text[at+len(mark):]
		}
	}

	for _, pair := range []string{"()", "（）", "“”", "「」"} {
		_, size := utf8.DecodeRuneInString(pair)
		opening := pair[:size]
		closing := pair[size:]
		switch surplus := strings.Count(text, opening) - strings.Count(text, closing); {
		case surplus > 0:
			text += strings.Repeat(closing, surplus)
		case surplus < 0:
			text = strings.Replace(text, closing, "", -surplus)
		}
	}
	return text
}
