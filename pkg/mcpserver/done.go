package mcpserver

import (
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/handoff"
)

type doneArgs struct {
	ID   string `json:"id,omitempty"`
	Undo bool   `json:"undo,omitempty"`
	scope
}

func doneTool() tool[doneArgs, items[row]] {
	return tool[doneArgs, items[row]]{
		name:  "done",
		title: "Finish a task",
		description: "Archive a task's handoffs, so that no agent is offered them again. " +
			"Call it once the user agrees that the goal is reached. " +
			fmt.Sprintf("Their work is kept for at least %d days.", handoff.KeptDays),
		writes: true,
		arguments: []argument{
			{name: "id", description: "A task's name or a handoff's id. Default: this branch's one task."},
			{name: "undo", description: "Make the task live again."},
		},
		run: call.done,
	}
}

func (c call) done(ctx context.Context, in doneArgs) (items[row], error) {
	change := c.workspace.Done
	if in.Undo {
		change = c.workspace.Reopen
	}
	changed, err := change(ctx, in.ID)
	if err != nil {
		return items[row]{}, err
	}
	return c.items(changed), nil
}
