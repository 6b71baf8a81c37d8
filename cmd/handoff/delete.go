package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func deleteCommand() *command {
	return &command{
		name:    "delete",
		group:   groupHistory,
		usage:   "ID...",
		argKind: idArgs(),
		maxArgs: unlimited,
		summary: "Remove handoffs and their saved work for good",
		details: "It takes exact ids only, and asks first. " +
			"No copy, saved work or index entry is left behind, and no ref that kept its commits. " +
			"Another worktree that has received or checked out its notes keeps them, and is named. " +
			"If it was pushed, a note of its id stays, so that it can still be withdrawn.",
		example: "handoff delete 261018-1230-auth-refactor",
		flags: []flagSpec{
			{name: "all", usage: "delete every handoff of this workspace"},
			yesFlag(),
		},
		run: inWorkspace(runDelete),
	}
}

func runDelete(ctx context.Context, c *call, w *handoff.Workspace) error {
	deleted, err := w.Delete(ctx, handoff.DeleteOptions{
		IDs:     c.args,
		All:     c.flags.Bool("all"),
		Confirm: c.confirmEntries("permanently delete"),
	})
	if err != nil {
		return err
	}
	c.printChanged(deleted, "deleted", "There is no handoff to delete.")
	return nil
}
