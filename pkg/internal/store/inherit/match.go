package inherit

import (
	"slices"

	"github.com/handoff/handoff/protocol"
)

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
	for kind := kindConstraint; kind <= kindQuestion; kind++ {
		if i := l.byKey[itemKey{kind: kind, identity: quoted}]; i != nil && !i.ended && q.mayEnd(i) {
			matches = append(matches, match{item: i})
		}
	}
	if len(matches) > 0 {
		return matches
	}

	for _, i := range l.byWhole.standing(q.words) {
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
	rarest := slices.MinFunc(q.words.shortRuns(), func(a, b words) int { return len(l.byRun[a]) - len(l.byRun[b]) })
	for _, i := range l.byRun.standing(rarest) {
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

func isNoGoal(m match) bool { return m.kind != kindGoal }

// haveOneText reports whether the matches differ only in their kind.
func haveOneText(matches []match) bool {
	differs := func(m match) bool { return m.identity != matches[0].identity || !slices.Equal(m.path, matches[0].path) }
	return !slices.ContainsFunc(matches, differs)
}

const (
	// maxNestedBytes bounds the items whose sub-items can be lifted.
	maxNestedBytes = 16 << 10
	// maxLeadBytes bounds the text above a sub-item that may be quoted with it.
	maxLeadBytes = 240
)

// piece is an item or a sub-item, in one of the ways to quote it whole.
type piece struct {
	words words
	// path has the sub-item's place at each level. It is empty for the item itself.
	path []int
}

// pieces returns an item and its sub-items, each with and without what it stands under.
// The first is the item as it is listed.
func pieces(i protocol.Item) []piece {
	line := i.String()
	all := []piece{{words: wordsOf(line)}}

	headings := i.Headings
	if headings != "" {
		i.Headings = ""
		all = append(all, piece{words: wordsOf(i.String())})
	}
	if len(line) > maxNestedBytes {
		return all
	}
	return append(all, subPieces(i, headings, nil)...)
}

// subPieces returns the pieces under the parent, which is at the given path and stands under above.
func subPieces(parent protocol.Item, above string, parentPath []int) (all []piece) {
	lead := above + parent.Text + ": "
	for n, subItem := range parent.SubItems {
		path := append(slices.Clone(parentPath), n)
		line := subItem.String()
		all = append(all, piece{words: wordsOf(line), path: path})
		if len(lead) <= maxLeadBytes {
			all = append(all, piece{words: wordsOf(lead + line), path: path})
		}
		all = append(all, subPieces(subItem, lead, path)...)
	}
	return all
}

// without returns an item without the piece at a path, and whether any of it stands.
func without(i protocol.Item, path []int) (rest protocol.Item, stands bool) {
	if len(path) == 0 {
		return protocol.Item{}, false
	}
	subItems := slices.Clone(i.SubItems)
	n := path[0]
	if subItems[n], stands = without(subItems[n], path[1:]); !stands {
		subItems = slices.Delete(subItems, n, n+1)
	}
	return i.WithSubItems(subItems)
}

// only returns an item with no other sub-items than those on the way to the piece at a path.
func only(i protocol.Item, path []int) protocol.Item {
	if len(path) > 0 {
		i.SubItems = []protocol.Item{only(i.SubItems[path[0]], path[1:])}
	}
	return i
}

// index finds the items that a lift may mean, so that no lift passes through all of them.
// BenchmarkLongChain needs it. Each list is oldest first.
type index map[words][]*item

// add files an item under a key, unless it is there.
func (x index) add(key words, i *item) {
	byAge := func(a, b *item) int { return a.number - b.number }
	if at, isFiled := slices.BinarySearchFunc(x[key], i, byAge); !isFiled {
		x[key] = slices.Insert(x[key], at, i)
	}
}

// standing returns the items under a key that have not ended, and forgets the others.
func (x index) standing(key words) []*item {
	x[key] = slices.DeleteFunc(x[key], func(i *item) bool { return i.ended })
	return x[key]
}
