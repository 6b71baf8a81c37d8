// Package inherit works out what a chain of snapshots passes on to its last one.
// protocol/SPEC.md gives the rules, under "What a chain passes on".
//
// It goes through the chain from its start. Each snapshot first lifts items, and then
// states its own. Wherever there is doubt, an item stands.
package inherit

import (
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
	items [Question + 1][]string
	lifts []protocol.Lift
}

// NewStep keeps what a snapshot's outline has to pass on.
func NewStep(id string, outline *protocol.Outline) Step {
	step := Step{ID: id, goal: outline.Goal, lifts: outline.Lifts}
	step.items[Constraint] = outline.Constraints
	step.items[DeadEnd] = outline.DeadEnds
	step.items[Decision] = outline.Decisions
	step.items[Question] = outline.OpenQuestions
	return step
}

// Inherited is what a snapshot's ancestors say, that still stands, and that the
// snapshot does not say itself. Each list is oldest first.
type Inherited struct {
	// Goal is the chain's first goal that stands. It is nil if that is the snapshot's own.
	Goal          *Note
	Constraints   []Note
	DeadEnds      []Note
	Decisions     []Note
	OpenQuestions []Note
	// Lifted are the items, or their parts, that the snapshot itself has ended.
	Lifted []Lifted
	// Unmatched are its lifts that ended nothing.
	Unmatched []Unmatched
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string
	// ID is the snapshot that first said it.
	ID string
}

// Lifted is an item that no longer holds.
type Lifted struct {
	Text, ID string
	// Why is what the lift says after its quotation.
	Why string
}

// Unmatched is a lift that ended nothing.
type Unmatched struct {
	Lift string
	// Reason completes the sentence "It ends nothing, because ...".
	Reason string
}

// From returns what the last snapshot of a chain inherits. The ancestors come oldest
// first, and body is the last one's.
func From(ancestors []Step, last Step, body string) Inherited {
	l := newLedger()
	for _, step := range ancestors {
		l.applyLifts(step)
		l.state(step)
	}
	var inherited Inherited
	inherited.Lifted, inherited.Unmatched = l.applyLifts(last)
	if len(ancestors) == 0 {
		return inherited
	}

	if goal := l.goal; goal != nil && !strings.Contains(identity(last.goal), goal.identity) {
		inherited.Goal = &Note{Text: goal.text, ID: goal.from}
	}
	l.state(last)

	// The body also says an item if one of its lines is that item. Finding it inside a
	// longer sentence proves nothing, as that may say the opposite.
	ownLines := map[string]bool{}
	for line := range strings.Lines(body) {
		ownLines[identity(line)] = true
	}
	var lists [Question + 1][]Note
	for _, i := range l.listed() {
		if i.lastStatedBy != last.ID && !ownLines[i.identity] {
			lists[i.kind] = append(lists[i.kind], Note{Text: i.text, ID: i.from})
		}
	}

	inherited.Constraints = lists[Constraint]
	inherited.DeadEnds = lists[DeadEnd]
	inherited.Decisions = lists[Decision]
	inherited.OpenQuestions = lists[Question]
	return inherited
}
