package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func doneCommand() *command {
	return &command{
		name:    "done",
		group:   groupHandOff,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Finish a task",
		details: "It archives the task's handoffs, except those that another live task continues, " +
			"and the task's name starts afresh. A name stands for every live handoff that has it. " +
			"With no REF, it refuses if several tasks fit. No handoff is deleted, " +
			"but the saved work of finished tasks is kept only for the 20 newest.",
		example: "handoff done auth-refactor",
		flags:   []flagSpec{{name: "undo", usage: "make the task live again (default: the one finished last)"}},
		run:     inWorkspace(runDone),
	}
}

func runDone(ctx context.Context, c *call, w *handoff.Workspace) error {
	change := w.Done
	verb := "archived"
	outcome := "is finished; `handoff done --undo` reverses that"
	if c.flags.Bool("undo") {
		change = w.Reopen
		verb = "unarchived"
		outcome = "is live again"
	}

	changed, err := change(ctx, c.firstArg())
	if err != nil {
		return err
	}
	c.printChanged(changed, verb, "That task was finished already.")
	if len(changed.Entries) > 0 && !c.json {
		c.out.Printf("The task %s %s.\n", oneLine(changed.Entries[0].Task), outcome)
	}
	return nil
}
