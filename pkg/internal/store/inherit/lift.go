package inherit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// maxLifts bounds the lifts of one snapshot, counting each quotation as one.
const maxLifts = 100

// The reasons for which a lift, or one of its quotations, ends nothing.
var (
	errNoQuotation = errors.New("its label is not followed at once by a quotation in quotation marks")
	errQuestion    = errors.New("it is a question")
	errNotAtOnce   = errors.New("it does not follow the label at once")
	errNoMatch     = errors.New("no item of an earlier handoff has those words")
	errSeveral     = errors.New("several different items have those words")
	errPart        = errors.New("it quotes only a part of an item, which is passed on whole with the lift beside it")
	errRestated    = errors.New("this handoff also states that item again")
	errTooMany     = fmt.Errorf("only the first %d lifts of a handoff count", maxLifts)
)

// lifter applies the lifts of one snapshot.
type lifter struct {
	*ledger
	id string
	// restated are the items that the snapshot states itself.
	restated  map[itemKey]bool
	lifted    []protocol.Lifted
	unmatched []Unmatched
}

// applyLifts ends what a snapshot lifts. Its own items must not have been stated yet.
func (l *ledger) applyLifts(step Step) (lifted []protocol.Lifted, unmatched []Unmatched) {
	lifter := lifter{ledger: l, id: step.id, restated: map[itemKey]bool{}}
	for _, stated := range step.items {
		lifter.restated[stated.key()] = true
	}

	count := 0
	for _, lift := range step.lifts {
		leading, after := cutLeadingQuotations(lift.Text)
		if count += max(1, len(leading)); count > maxLifts {
			lifter.refuse(lift.Text, errTooMany)
			break
		}
		lifter.apply(lift, leading, after)
	}
	return lifter.lifted, lifter.unmatched
}

func (l *lifter) refuse(text string, reason error) {
	l.unmatched = append(l.unmatched, Unmatched{Lift: text, Reason: reason.Error()})
}

// quote is one quotation of a lift.
type quote struct {
	// text is without the quotation marks, why is the lift's reason, and by is the lift's snapshot.
	text, why, by string
	words         words
	// answered says that it can end only a question.
	answered bool
}

func (q quote) String() string { return `"` + q.text + `"` }

func (q quote) mayEnd(i *item) bool { return !q.answered || i.kind == kindQuestion }

// apply takes a lift with the quotations that it starts with, and the text after them.
func (l *lifter) apply(lift protocol.Lift, leading []string, after string) {
	if len(leading) == 0 {
		l.refuse(lift.Text, errNoQuotation)
		return
	}

	if rest := strings.TrimLeft(after, "*_ "); strings.HasPrefix(rest, "?") || strings.HasPrefix(rest, "？") {
		l.refuse(lift.Text, errQuestion)
		return
	}

	why := strings.TrimLeft(withoutLabels(after), " *_:：,，.。;；—–-")
	newQuote := func(text string) quote {
		return quote{text: text, why: why, by: l.id, words: wordsOf(text), answered: lift.Answered}
	}
	for _, text := range leading {
		q := newQuote(text)
		if err := l.applyQuote(q); err != nil {
			l.refuse(q.String(), err)
		}
	}

	// An item that the reason quotes stands, which its writer may not expect.
	for _, text := range quotations(after) {
		if q := newQuote(text); len(l.wholeMatches(q)) > 0 {
			l.refuse(q.String(), errNotAtOnce)
		}
	}
}

// applyQuote ends what a quotation has whole, or else puts it beside the item that it has a part of.
func (l *lifter) applyQuote(q quote) error {
	if q.words == "" {
		return errNoMatch
	}
	if matches := l.wholeMatches(q); len(matches) > 0 {
		return l.endMatches(matches, q)
	}

	// A quotation that was used before was probably copied, so it counts only for the same item:
	// a rule that has replaced the old one may well have the same words.
	if used := l.usedOn[q.words]; used != nil && (used.ended || !used.words.contains(q.words)) {
		return nil
	}
	matches := l.partMatches(q)
	if len(matches) == 0 {
		return errNoMatch
	}
	if !haveOneText(matches) {
		return errSeveral
	}
	for _, m := range matches {
		l.usedOn[q.words] = m.item
		m.putBeside(q)
	}
	return errPart
}

func (l *lifter) endMatches(matches []match, q quote) error {
	if !haveOneText(matches) {
		return errSeveral
	}
	if slices.ContainsFunc(matches, func(m match) bool { return l.restated[m.key()] }) {
		return errRestated
	}

	first := matches[0]
	text := only(first.Item, first.path).String()
	l.lifted = append(l.lifted, protocol.Lifted{Text: text, ID: first.from, Why: q.why})
	l.usedOn[q.words] = first.item
	for _, m := range matches {
		l.end(m.item, m.path)
	}

	// An item that repeats the ended one, under a heading or in quotation marks, must not bring it back unseen.
	for _, other := range l.byWhole.standing(q.words) {
		if other.kind == first.kind && other.words != q.words && other.words.contains(q.words) {
			other.putBeside(q)
		}
	}
	return nil
}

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
