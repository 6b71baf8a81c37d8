// Package inherit works out what a chain of snapshots passes on to its last one.
// protocol/SPEC.md gives the rules, under "What a chain passes on".
//
// It goes through the chain from its start. Each snapshot first lifts items, and then
// states its own. Wherever there is doubt, an item stands, and no sentence is taken apart.
package inherit

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// itemKind is the list that an item is in.
type itemKind int

// The kinds of item.
const (
	kindGoal itemKind = iota
	kindConstraint
	kindDeadEnd
	kindDecision
	kindQuestion
)

// Step is one snapshot of a chain.
type Step struct {
	id    string
	goal  string
	items []item
	lifts []protocol.Lift
}

// NewStep keeps what a snapshot's outline has to pass on.
func NewStep(id string, outline *protocol.Outline) Step {
	step := Step{id: id, goal: outline.Goal, lifts: outline.Lifts}
	lists := [...][]string{
		kindConstraint: outline.Constraints,
		kindDeadEnd:    outline.DeadEnds,
		kindDecision:   outline.Decisions,
		kindQuestion:   outline.OpenQuestions,
	}
	for kind, lines := range lists {
		for _, line := range lines {
			step.items = append(step.items, newItem(itemKind(kind), outline.Item(line), id))
		}
	}
	return step
}

// Unmatched is a lift that ended nothing.
type Unmatched struct {
	Lift string
	// Reason completes the sentence "It ends nothing, because ...".
	Reason string
}

// From returns what the last snapshot of a chain inherits. The ancestors come oldest
// first, and body is the last one's. No list is nil. It also returns the last one's lifts that ended nothing.
func From(ancestors []Step, last Step, body string) (protocol.Inherited, []Unmatched) {
	l := &ledger{byKey: map[itemKey]*item{}, usedOn: map[words]*item{}, byWhole: index{}, byRun: index{}}
	l.hasLifts = len(last.lifts) > 0 || slices.ContainsFunc(ancestors, func(s Step) bool { return len(s.lifts) > 0 })
	for _, step := range ancestors {
		l.applyLifts(step)
		l.state(step)
	}
	lifted, unmatched := l.applyLifts(last)
	inherited := protocol.Inherited{Lifted: append([]protocol.Lifted{}, lifted...)}

	if l.hasGoal() && !strings.Contains(identity(last.goal), l.goal.identity) {
		inherited.Goal = new(l.goal.note())
	}
	l.state(last)

	// The body also says an item if one of its lines is that item. Finding it inside a
	// longer sentence proves nothing, as that may say the opposite.
	ownLines := map[string]bool{}
	for line := range strings.Lines(body) {
		ownLines[identity(line)] = true
	}
	lists := [kindQuestion + 1][]protocol.Note{kindConstraint: {}, kindDeadEnd: {}, kindDecision: {}, kindQuestion: {}}
	for _, i := range l.items {
		if !i.ended && i.lastStatedBy != last.id && !ownLines[i.identity] {
			lists[i.kind] = append(lists[i.kind], i.note())
		}
	}

	inherited.Constraints = lists[kindConstraint]
	inherited.DeadEnds = lists[kindDeadEnd]
	inherited.Decisions = lists[kindDecision]
	inherited.OpenQuestions = lists[kindQuestion]
	return inherited, unmatched
}

// item is one thing that a snapshot has said.
type item struct {
	// Item is what stands of it, which lacks the sub-items that were lifted.
	protocol.Item
	kind itemKind
	// text is its line, and identity is that as [identity] gives it.
	text, identity string
	// from is the snapshot that first said it, and lastStatedBy the last that did.
	from, lastStatedBy string
	ended              bool
	// beside are the quotations that have only a part of it, oldest first. They are passed on with it.
	beside []quote

	// number counts the items from the oldest.
	number int
	// words and pieces are set by [ledger.file].
	words  words
	pieces []piece
}

// maxBeside bounds the lifts beside one item. The newest are kept.
const maxBeside = 16

// putBeside passes a lift's words on with the item, in place of any with the same quotation.
func (i *item) putBeside(q quote) {
	i.beside = slices.DeleteFunc(i.beside, func(p quote) bool { return p.words == q.words })
	i.beside = append(i.beside, q)
	i.beside = i.beside[max(0, len(i.beside)-maxBeside):]
}

func newItem(kind itemKind, written protocol.Item, id string) item {
	i := item{kind: kind, from: id, lastStatedBy: id}
	i.set(written)
	return i
}

func (i *item) set(written protocol.Item) {
	i.Item = written
	i.text = written.String()
	i.identity = identity(i.text)
}

func (i *item) note() protocol.Note {
	var lifts []string
	for _, p := range i.beside {
		lift := p.String() + " (by " + p.by + ")"
		if p.why != "" {
			lift += ": " + p.why
		}
		lifts = append(lifts, lift)
	}
	return protocol.Note{Text: i.text, ID: i.from, LiftedInPart: strings.Join(lifts, "; ")}
}

// itemKey tells an item from all others.
type itemKey struct {
	kind     itemKind
	identity string
}

func (i *item) key() itemKey { return itemKey{kind: i.kind, identity: i.identity} }

// ledger holds all that a chain has said so far.
type ledger struct {
	// items are oldest first, and include those that have ended.
	items []*item
	// byKey finds an item by each text that it has had.
	byKey map[itemKey]*item
	// goal is the first goal since the last one was lifted. It may be nil, or have ended.
	goal *item
	// usedOn holds the item that each quotation so far was last applied to.
	usedOn map[words]*item
	// byWhole has the items under each of their [pieces] and quotations, and byRun under their [words.shortRuns].
	// Both stay empty unless the chain hasLifts.
	byWhole, byRun index
	hasLifts       bool
}

func (l *ledger) hasGoal() bool { return l.goal != nil && !l.goal.ended }

// state adds a snapshot's own items. One that an earlier snapshot has lifted, in whole
// or in part, is in force again.
func (l *ledger) state(step Step) {
	if !l.hasGoal() && step.goal != "" {
		l.goal = l.add(newItem(kindGoal, protocol.Item{Text: step.goal}, step.id))
	}
	for _, stated := range step.items {
		known := l.byKey[stated.key()]
		if known != nil && !known.ended && known.identity == stated.identity {
			known.lastStatedBy = stated.from
			known.beside = slices.DeleteFunc(known.beside, func(q quote) bool { return q.by != stated.from })
			continue
		}

		// The whole takes the place of what was left of it.
		if known != nil {
			known.ended = true
		}
		l.byKey[stated.key()] = l.add(stated)
	}
}

// add keeps a copy of an item, as the ledger changes its items.
func (l *ledger) add(i item) *item {
	i.number = len(l.items)
	l.items = append(l.items, &i)
	l.file(&i)
	return &i
}

// file puts an item in the indexes under its present text.
func (l *ledger) file(i *item) {
	if !l.hasLifts {
		return
	}
	i.words = wordsOf(i.text)
	i.pieces = pieces(i.Item)
	for _, p := range i.pieces {
		l.byWhole.add(p.words, i)
	}
	for _, quotation := range quotations(i.text) {
		l.byWhole.add(wordsOf(quotation), i)
	}
	for _, run := range i.words.shortRuns() {
		l.byRun.add(run, i)
	}
}

// end ends the piece of an item at a path. What is left ends too if another item says the same.
func (l *ledger) end(i *item, path []int) {
	rest, stands := without(i.Item, path)
	if !stands {
		i.ended = true
		return
	}

	i.set(rest)
	if other := l.byKey[i.key()]; other != nil && other != i && !other.ended && other.identity == i.identity {
		i.ended = true
		return
	}
	l.byKey[i.key()] = i
	l.file(i)
}
