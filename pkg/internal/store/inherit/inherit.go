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

// Kind is the list that an item is in.
type Kind int

// The kinds of item.
const (
	Goal Kind = iota
	Constraint
	DeadEnd
	Decision
	Question
)

// Step is one snapshot of a chain.
type Step struct {
	ID string

	goal  string
	items [Question + 1][]protocol.Item
	lifts []protocol.Lift
}

// NewStep keeps what a snapshot's outline has to pass on.
func NewStep(id string, outline *protocol.Outline) Step {
	step := Step{ID: id, goal: outline.Goal, lifts: outline.Lifts}
	lists := [...][]string{
		Constraint: outline.Constraints,
		DeadEnd:    outline.DeadEnds,
		Decision:   outline.Decisions,
		Question:   outline.OpenQuestions,
	}
	for kind, lines := range lists {
		for _, line := range lines {
			step.items[kind] = append(step.items[kind], outline.Item(line))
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
	l := newLedger(append(slices.Clone(ancestors), last))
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
	lists := [Question + 1][]protocol.Note{Constraint: {}, DeadEnd: {}, Decision: {}, Question: {}}
	for _, i := range l.items {
		if !i.ended && i.lastStatedBy != last.ID && !ownLines[i.identity] {
			lists[i.kind] = append(lists[i.kind], i.note())
		}
	}

	inherited.Constraints = lists[Constraint]
	inherited.DeadEnds = lists[DeadEnd]
	inherited.Decisions = lists[Decision]
	inherited.OpenQuestions = lists[Question]
	return inherited, unmatched
}
