package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func deleteCommand() *command {
	return &command{
		name: "delete", group: groupHistory, usage: "ID...", maxArgs: many,
		summary: "Remove handoffs and their saved work for good",
		details: "It takes exact ids only, and asks first. No copy, saved work or index entry is left behind.",
		example: "handoff delete 261018-1230-auth-refactor",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "all", Usage: "delete every handoff of this workspace"}, yesFlag()},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			l, err := w.Delete(c.ctx, handoff.DeleteOptions{IDs: c.args, All: c.Bool("all"), Confirm: c.confirmEntries("permanently delete")})
			if err != nil {
				return err
			}
			return c.printChanged(l, "deleted", "There is no handoff to delete.")
		}),
	}
}
