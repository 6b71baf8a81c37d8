package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func archiveCommand() *command {
	return &command{
		name: "archive", group: groupHistory, usage: "REF...", minArgs: 1, maxArgs: many,
		summary: "Mark handoffs as done with",
		details: "`latest.md` moves on to the newest one that is left. An archived handoff can still be searched, and loaded by its id.",
		example: "handoff archive auth-refactor",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "undo", Usage: "take the mark away"}},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			verb, change := "unarchived", w.Unarchive
			if !c.Bool("undo") {
				verb, change = "archived", w.Archive
			}
			l, err := change(c.ctx, c.args...)
			if err != nil {
				return err
			}
			return c.printChanged(l, verb, "")
		}),
	}
}

// printChanged lists the handoffs that a command changed.
func (c *call) printChanged(l *handoff.Listing, verb, none string) error {
	return c.result(l.Entries, l.Warnings, func() {
		if len(l.Entries) == 0 {
			c.note("%s", none)
		}
		for _, e := range l.Entries {
			c.out.Printf("%s %s\n", verb, e.ID)
		}
	})
}
