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

// Inherited is what a snapshot's ancestors say, that still stands, and that the
// snapshot does not say itself. Each list is oldest first.
type Inherited struct {
	// Goal is the chain's first goal that stands. It is nil if that is the snapshot's own.
	Goal          *Note
	Constraints   []Note
	DeadEnds      []Note
	Decisions     []Note
	OpenQuestions []Note
	// Lifted are the items and sub-items that the snapshot itself has ended.
	Lifted []Lifted
	// Unmatched are its lifts that ended nothing.
	Unmatched []Unmatched
	// Unread tells a successor of the notes that were not understood. [From] leaves it empty.
	Unread []Note
}

// GoalText returns the text of Goal, or "" if that is nil.
func (i Inherited) GoalText() string {
	if i.Goal == nil {
		return ""
	}
	return i.Goal.Text
}

// Note is an item of an ancestor's body.
type Note struct {
	Text string
	// ID is the snapshot that first said it.
	ID string
	// LiftedInPart has the words of the lifts that quote a part of it. It may be empty.
	LiftedInPart string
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
	l := newLedger(append(slices.Clone(ancestors), last))
	for _, step := range ancestors {
		l.applyLifts(step)
		l.state(step)
	}
	var inherited Inherited
	inherited.Lifted, inherited.Unmatched = l.applyLifts(last)
	if len(ancestors) == 0 {
		return inherited
	}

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
	var lists [Question + 1][]Note
	for _, i := range l.items {
		if !i.ended && i.lastStatedBy != last.ID && !ownLines[i.identity] {
			lists[i.kind] = append(lists[i.kind], i.note())
		}
	}

	inherited.Constraints = lists[Constraint]
	inherited.DeadEnds = lists[DeadEnd]
	inherited.Decisions = lists[Decision]
	inherited.OpenQuestions = lists[Question]
	return inherited
}
