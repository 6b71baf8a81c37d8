package catalog

import (
	"slices"

	"github.com/handoff/handoff/pkg/internal/inherit"
	"github.com/handoff/handoff/pkg/internal/parallel"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxLiftLength bounds how much of a lift a warning repeats.
const maxLiftLength = 120

// Inherited returns what a snapshot, whose body has the given outline, inherits from its
// ancestors. It warns of each of its lifts that ends nothing.
func (c *Catalog) Inherited(snap *Snapshot, outline *protocol.Outline) inherit.Inherited {
	ancestors := c.Ancestors(snap)
	slices.Reverse(ancestors)
	reads := parallel.Map(len(ancestors), func(i int) stepRead { return stepOf(loadEntry(ancestors[i])) })

	var steps []inherit.Step
	for i, read := range reads {
		if !c.isPlainFile(ancestors[i]) {
			read = stepOf(c.Load(ancestors[i]))
		}
		if read.err != nil {
			c.warnings.Add(codes.ParentMissing, "nothing is inherited from %s: %v", ancestors[i].ID, read.err)
			continue
		}
		steps = append(steps, read.step)
	}

	inherited := inherit.From(steps, inherit.NewStep(snap.ID, outline), snap.Body)
	for _, unmatched := range problem.FirstFew(inherited.Unmatched) {
		c.warnings.Add(codes.LiftedUnmatched, "the lift %s ends nothing, because %s",
			prose.Code(prose.Line(unmatched.Lift, maxLiftLength)), unmatched.Reason).
			WithRemedy("to end an item, a handoff quotes it whole, in quotation marks, as it is inherited")
	}
	return inherited
}

type stepRead struct {
	step inherit.Step
	err  error
}

func stepOf(snap *Snapshot, err error) stepRead {
	if err != nil {
		return stepRead{err: err}
	}
	return stepRead{step: inherit.NewStep(snap.ID, protocol.ParseOutline(snap.Body))}
}
