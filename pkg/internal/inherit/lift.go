package inherit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// maxLifts bounds the lifts of one snapshot, each of which may be compared with every item.
const maxLifts = 100

// The reasons for which a lift ends nothing.
var (
	errNoQuotation = errors.New("it has no quotation in quotation marks")
	errNoMatch     = errors.New("no item of an earlier handoff has those words")
	errTooShort    = errors.New("it quotes only a part of an item, and fewer than three words of it")
	errSeveral     = errors.New("several different items have those words")
	errUnclearRest = errors.New("it quotes only a part of an item, and the rest would not stand alone")
	errRestated    = errors.New("this handoff also states that item again")
	errTooMany     = fmt.Errorf("only the first %d lifts of a handoff count", maxLifts)
)

// applyLifts ends what a snapshot lifts. Its own items must not have been stated yet.
func (l *ledger) applyLifts(step Step) (lifted []Lifted, unmatched []Unmatched) {
	if len(step.lifts) == 0 {
		return nil, nil
	}
	lifter := lifter{ledger: l, restated: map[itemKey]bool{}}
	for kind, texts := range step.items {
		for _, text := range texts {
			lifter.restated[itemKey{kind: Kind(kind), identity: identity(text)}] = true
		}
	}

	for n, lift := range step.lifts {
		if n == maxLifts {
			return lifted, append(unmatched, Unmatched{Lift: lift.Text, Reason: errTooMany.Error()})
		}
		ended, err := lifter.apply(lift)
		if err != nil {
			unmatched = append(unmatched, Unmatched{Lift: lift.Text, Reason: err.Error()})
		}
		lifted = append(lifted, ended...)
	}
	return lifted, unmatched
}

// lifter applies the lifts of one snapshot.
type lifter struct {
	*ledger
	// restated are the items that the snapshot states itself.
	restated map[itemKey]bool
}

// quote is the quotation of a lift.
type quote struct {
	*words
	identity string
	// answered says that it can end only a question.
	answered bool
}

// apply returns what a lift has ended. It returns neither that nor an error for a
// lift that was copied from an earlier snapshot, and has done its work there.
func (l lifter) apply(lift protocol.Lift) ([]Lifted, error) {
	quotation, after, found := cutQuotation(lift.Text)
	q := quote{words: wordsOf(withoutLabels(quotation)), identity: identity(quotation), answered: lift.Answered}
	if !found || q.letters == "" {
		return nil, errNoQuotation
	}
	targets, err := l.targets(q)
	if err != nil || len(targets) == 0 {
		return nil, err
	}

	// The targets have the same text, and differ only in their kind.
	cut, ok := cutOut(targets[0], q.words)
	if !ok {
		return nil, errUnclearRest
	}
	if slices.ContainsFunc(targets, func(i *item) bool { return l.restated[i.key()] }) {
		return nil, errRestated
	}

	for _, target := range targets {
		l.endRelatives(target, q)
		l.endedBy[q.letters] = append(l.endedBy[q.letters], target.key())
		l.leave(target, cut.rest)
	}
	why := strings.TrimLeft(withoutLabels(after), " *_:：,，.。;；—–-")
	return []Lifted{{Text: cut.lifted, ID: targets[0].from, Why: why}}, nil
}

// targets finds the items that a quotation means. The goal counts only if nothing else fits.
func (l lifter) targets(q quote) ([]*item, error) {
	if exact := l.withTextOf(q); len(exact) > 0 {
		return exact, nil
	}

	candidates := slices.DeleteFunc(l.standing(), func(i *item) bool { return !q.mayEnd(i) })
	targets, err := l.match(candidates, q)
	if errors.Is(err, errNoMatch) && l.goal != nil && !q.answered {
		targets, err = l.match([]*item{l.goal}, q)
	}

	_, usedBefore := l.endedBy[q.letters]
	if errors.Is(err, errNoMatch) && (usedBefore || slices.ContainsFunc(l.items, q.endedAlready)) {
		return nil, nil
	}
	return targets, err
}

// withTextOf returns, oldest first, the standing items that have or once had the very text
// of a quotation. Most lifts are such, and need no pass through all items.
func (l lifter) withTextOf(q quote) (items []*item) {
	for kind := Constraint; kind <= Question; kind++ {
		if i := l.byKey[itemKey{kind: kind, identity: q.identity}]; i != nil && !i.ended && q.mayEnd(i) {
			items = append(items, i)
		}
	}
	slices.SortFunc(items, func(a, b *item) int { return a.order - b.order })
	return items
}

func (q quote) mayEnd(i *item) bool { return !q.answered || i.kind == Question }

func (q quote) endedAlready(i *item) bool { return i.ended && len(i.words().find(q.words)) > 0 }

// match returns the candidates that a quotation fits best: those with all its words and
// no others, else the one that has them among more.
func (l lifter) match(candidates []*item, q quote) ([]*item, error) {
	var whole, partly []*item
	for _, i := range candidates {
		switch {
		case i.identity == q.identity, i.words().letters == q.letters:
			whole = append(whole, i)
		case l.mayLiftInPart(i, q):
			partly = append(partly, i)
		}
	}

	switch {
	case len(whole) > 0:
		return oneText(whole)
	case len(partly) == 0:
		return nil, errNoMatch
	case !q.longEnough():
		return nil, errTooShort
	}
	return oneText(partly)
}

// mayLiftInPart passes over an item that is listed only through a later one. A quotation
// that was used before was probably copied, so it counts only for what it ended then:
// a rule that has replaced the old one may well have the same words.
func (l lifter) mayLiftInPart(i *item, q quote) bool {
	if len(i.words().find(q.words)) == 0 || len(l.carriersOf(i)) > 0 {
		return false
	}
	ended, usedBefore := l.endedBy[q.letters]
	return !usedBefore || slices.Contains(ended, i.key())
}

func oneText(items []*item) ([]*item, error) {
	if slices.ContainsFunc(items, func(i *item) bool { return i.identity != items[0].identity }) {
		return nil, errSeveral
	}
	return items, nil
}

// endRelatives applies a quotation to the items that are listed as one with its target:
// the later ones that quote the target, and the earlier ones that the target quotes.
func (l lifter) endRelatives(target *item, q quote) {
	for _, relative := range slices.Concat(l.carriersOf(target), l.carriedBy(target)) {
		if relative.ended {
			continue
		}
		if len(q.find(relative.words())) > 0 {
			l.leave(relative, "")
			continue
		}
		if len(relative.words().find(q.words)) == 0 {
			continue
		}
		if cut, ok := cutOut(relative, q.words); ok {
			l.leave(relative, cut.rest)
		}
	}
}

// leave lets only the given text stand of an item. With none, the item has ended.
func (l lifter) leave(i *item, rest string) {
	switch {
	case rest == "" && i == l.goal:
		l.goal = nil
	case rest == "":
		i.ended = true
	default:
		i.setText(rest)
		l.keepUnlessKnown(i)
	}
}

// keepUnlessKnown ends an item whose new text is that of another one which stands.
func (l lifter) keepUnlessKnown(i *item) {
	if other := l.byKey[i.key()]; other != nil && other != i && !other.ended && other.identity == i.identity {
		i.ended = true
		return
	}
	if i.kind != Goal {
		l.index(i)
	}
}
