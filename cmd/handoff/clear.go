package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func clearCommand() *command {
	return &command{
		name: "clear", group: groupHistory,
		summary: "Archive every open handoff",
		details: "It asks first. Nothing is deleted, and `handoff archive --undo` reverses it.",
		example: "handoff clear --yes",
		flags:   []cli.Flag{yesFlag()},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			l, err := w.Clear(c.ctx, c.confirmEntries("archive"))
			if err != nil {
				return err
			}
			return c.printChanged(l, "archived", "No handoff is open.")
		}),
	}
}
