package inherit

import "slices"

// match is an item that a quotation fits.
type match struct {
	*item
	// path leads to the sub-item that it fits, if any.
	path []int
}

// wholeMatches returns the items and sub-items that a quotation has whole. Those that have
// or once had its very text go first, and then those that are listed with just its words.
func (l *ledger) wholeMatches(q quote) (matches []match) {
	quoted := identity(q.text)
	for kind := Constraint; kind <= Question; kind++ {
		if i := l.byKey[itemKey{kind: kind, identity: quoted}]; i != nil && !i.ended && q.mayEnd(i) {
			matches = append(matches, match{item: i})
		}
	}
	if len(matches) > 0 {
		return matches
	}

	for _, i := range standing(l.whole, q.words) {
		if q.mayEnd(i) {
			matches = append(matches, i.matches(q.words)...)
		}
	}
	return prefer(prefer(matches, isNoGoal), func(m match) bool { return m.words == q.words })
}

// matches returns the first two pieces of an item that have just the given words. Of a piece
// and its only sub-item, which may have the same, it returns the former.
func (i *item) matches(w words) (matches []match) {
	for _, p := range i.pieces {
		isAbove := func(m match) bool { return slices.Equal(m.path, p.path[:min(len(m.path), len(p.path))]) }
		if p.words == w && !slices.ContainsFunc(matches, isAbove) {
			matches = append(matches, match{item: i, path: p.path})
		}
		if len(matches) > 1 {
			break
		}
	}
	return matches
}

// partMatches returns the items that have a quotation's words among others.
func (l *ledger) partMatches(q quote) (matches []match) {
	for _, i := range standing(l.containing, q.words.opening()) {
		if !q.mayEnd(i) || !i.words.contains(q.words) {
			continue
		}
		matches = prefer(append(matches, match{item: i}), isNoGoal)
		if !haveOneText(matches) {
			break
		}
	}
	return matches
}

// prefer returns the matches that are better, or all if none is.
func prefer(matches []match, isBetter func(match) bool) []match {
	if !slices.ContainsFunc(matches, isBetter) {
		return matches
	}
	return slices.DeleteFunc(matches, func(m match) bool { return !isBetter(m) })
}

func isNoGoal(m match) bool { return m.kind != Goal }

// haveOneText reports whether the matches differ only in their kind.
func haveOneText(matches []match) bool {
	differs := func(m match) bool { return m.identity != matches[0].identity || !slices.Equal(m.path, matches[0].path) }
	return !slices.ContainsFunc(matches, differs)
}
