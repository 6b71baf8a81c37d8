package handoff

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
)

// taskOf follows a snapshot's parents as far as they can be read. It leaves the warnings on them to the caller.
func taskOf(handoffs *store.Store, snap *store.Snapshot) (task drift.Task) {
	pushes := handoffs.Records.Pushes()
	seen := map[string]bool{}
	for step := snap; step != nil && !seen[step.ID]; step = handoffs.Lineage.Parent(step) {
		seen[step.ID] = true
		if step != snap {
			task.First = step.Meta
		}

		var sentTo []string
		for _, push := range pushes {
			if branch, isBranch := strings.CutPrefix(push.Ref, "refs/heads/"); isBranch && push.ID == step.ID {
				sentTo = append(sentTo, branch)
			}
		}
		if step.Meta.Workspace == protocol.SentWorkspace {
			if state := handoffs.Catalog.State(step.ID, step.Meta); state != nil {
				sentTo = append(sentTo, state.SentTo)
			}
		}
		if len(sentTo) > 0 && step.Meta.Git != nil {
			task.SentBranches = slices.Concat(task.SentBranches, sentTo, []string{step.Meta.Git.Branch})
		}
	}
	return task
}
