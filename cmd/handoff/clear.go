package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func clearCommand() *command {
	return &command{
		name:    "clear",
		group:   groupHistory,
		summary: "Archive every open handoff",
		details: "It asks first. Nothing is deleted, and `handoff archive --undo ID...` reverses it. " + keptNote(),
		example: "handoff clear --yes",
		flags:   []flagSpec{yesFlag()},
		run:     inWorkspace(runClear),
	}
}

func runClear(ctx context.Context, c *call, w *handoff.Workspace) error {
	archived, err := w.Clear(ctx, c.confirmEntries("archive"))
	if err != nil {
		return err
	}
	c.printChanged(archived, "archived", "No handoff is open.")
	c.noteKept(archived)
	return nil
}
