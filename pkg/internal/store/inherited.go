package store

import (
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/inherit"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxLiftLength bounds how much of a lift a warning repeats.
const maxLiftLength = 120

// Inherited returns what a snapshot, whose body has the given outline, inherits from its
// ancestors. It warns of each of its lifts that ends nothing.
func (l *Lineage) Inherited(snap *Snapshot, outline *protocol.Outline) protocol.Inherited {
	inherited, allUnmatched := l.inherited(snap, outline)
	for _, unmatched := range message.FirstFew(allUnmatched) {
		l.Warnings.Add(codes.LiftedUnmatched, "the lift %s ends nothing, because %s",
			message.Code(message.Line(unmatched.Lift, maxLiftLength)), unmatched.Reason).
			WithRemedy("to end an item, quote it whole, as it is inherited, right after the label; " +
				"state what still holds of it as a new rule")
	}
	return inherited
}

// Goal returns a snapshot's own goal or, if it states none, that of its chain. It may be empty.
func (l *Lineage) Goal(snap *Snapshot, outline *protocol.Outline) string {
	if outline.Goal != "" {
		return outline.Goal
	}
	inherited, _ := l.inherited(snap, outline)
	return inherited.GoalText()
}

func (l *Lineage) inherited(snap *Snapshot, outline *protocol.Outline) (protocol.Inherited, []inherit.Unmatched) {
	ancestors := l.Ancestors(snap)
	slices.Reverse(ancestors)
	reads := fsutil.Parallel(len(ancestors), func(i int) stepRead { return stepOf(loadEntry(ancestors[i])) })

	var steps []inherit.Step
	for i, e := range ancestors {
		read := reads[i]
		// Only plain files can be read side by side. The few snapshots with another text are read again.
		if l.records.originalOf(e) != e || l.texts.latestHolding(e) != nil {
			read = stepOf(l.texts.Load(e))
		}
		if read.err != nil {
			l.Warnings.Add(codes.ParentMissing, "nothing is inherited from %s: %v", e.ID, read.err)
			continue
		}
		steps = append(steps, read.step)
	}

	body := snap.Body
	if snap.Meta.Provenance == protocol.ProvenanceTranscript {
		body = "" // whose quotations hide no inherited item
	}
	return inherit.From(steps, inherit.NewStep(snap.ID, outline), body)
}

type stepRead struct {
	step inherit.Step
	err  error
}

func stepOf(snap *Snapshot, err error) stepRead {
	if err != nil {
		return stepRead{err: err}
	}
	outline := protocol.ParseOutline(snap.Body)
	if snap.Meta.Provenance == protocol.ProvenanceTranscript {
		outline.Goal = "" // which is its parent's or, in release 0.2.0, a guess
	}
	return stepRead{step: inherit.NewStep(snap.ID, outline)}
}

// Unread tells whoever picks a snapshot up of the notes that may hold rules which are not passed
// on: its own, and those of the last ancestor that an agent wrote, if they are not understood.
func (l *Lineage) Unread(snap *Snapshot, outline *protocol.Outline) (notes []protocol.Note) {
	if !outline.Understood() {
		notes = append(notes, protocol.Note{ID: snap.ID, Text: "These notes lack most of the usual sections, " +
			"so a rule in them may not be passed on. Restate any under Constraints in your own handoff."})
	}

	e := l.nearest(l.soundEntry(snap.ParentID()), func(e *Entry) bool { return e.ID == snap.ID || !e.IsRecovered() })
	if e == nil || e.ID == snap.ID {
		return notes
	}

	// [Lineage.Inherited] warns of an ancestor that cannot be read.
	if parent, err := l.texts.Load(e); err == nil && !protocol.ParseOutline(parent.Body).Understood() {
		notes = append(notes, protocol.Note{ID: parent.ID, Text: "The notes before these lack most of the usual " +
			"sections, so a rule in them may not have been passed on. Read " + message.Code(parent.Path) + "."})
	}
	return notes
}
