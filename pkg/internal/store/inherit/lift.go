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
