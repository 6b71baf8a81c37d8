package main

import (
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/handoff"
)

func archiveCommand() *command {
	return &command{
		name:    "archive",
		group:   groupHistory,
		usage:   "REF...",
		argKind: refArgs(),
		minArgs: 1,
		maxArgs: unlimited,
		summary: "Set single handoffs aside",
		details: "`latest.md` moves on to the newest one that is left. " +
			"An archived handoff can still be searched, and loaded by its id. " +
			"A task's name stands for one handoff only; `handoff done` finishes the whole task. " + keptNote(),
		example: "handoff archive auth-refactor",
		flags:   []flagSpec{{name: "undo", usage: "take the mark away"}},
		run:     inWorkspace(runArchive),
	}
}

func runArchive(ctx context.Context, c *call, w *handoff.Workspace) error {
	change := w.Archive
	verb := "archived"
	if c.flags.Bool("undo") {
		change = w.Unarchive
		verb = "unarchived"
	}

	changed, err := change(ctx, c.args...)
	if err != nil {
		return err
	}
	c.printChanged(changed, verb, "")
	if !c.flags.Bool("undo") {
		c.noteKept(changed)
	}
	return nil
}

func keptNote() string {
	return fmt.Sprintf("The saved work is kept for at least %d days.", handoff.KeptDays)
}

// noteKept tells a person how long the work of what was just set aside is kept.
func (c *call) noteKept(archived *handoff.Listing) {
	if len(archived.Entries) > 0 && !c.json {
		c.out.Print(keptNote() + "\n")
	}
}

// printChanged lists the handoffs that a command changed, each after the verb.
// If there are none, it notes ifEmpty.
func (c *call) printChanged(changed *handoff.Listing, verb, ifEmpty string) {
	c.printResult(changed.Entries, changed.Warnings, func() {
		if len(changed.Entries) == 0 {
			c.note("%s", ifEmpty)
		}
		for _, e := range changed.Entries {
			c.out.Printf("%s %s\n", verb, e.ID)
		}
	})
}
