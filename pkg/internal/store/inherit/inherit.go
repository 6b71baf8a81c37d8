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
