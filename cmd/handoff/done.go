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
			oneTaskHelp + " Nothing is deleted. " + keptNote(),
		example: "handoff done auth-refactor",
		flags:   []flagSpec{{name: "undo", usage: "make the task live again (default: the one finished last)"}},
		run:     inWorkspace(runDone),
	}
}

// oneTaskHelp is for the commands that must not guess their task.
const oneTaskHelp = "With no REF, it takes the one task of this branch or, failing that, of the branch that this " +
	"was just made from; otherwise it refuses, and lists the tasks."

func runDone(ctx context.Context, c *call, w *handoff.Workspace) error {
	change := w.Done
	verb := "archived"
	if c.flags.Bool("undo") {
		change = w.Reopen
		verb = "unarchived"
	}

	changed, err := change(ctx, c.firstArg())
	if err != nil {
		return err
	}
	c.printChanged(changed, verb, "That task was finished already.")
	if len(changed.Entries) == 0 || c.json {
		return nil
	}
	newest := changed.Entries[0]
	if c.flags.Bool("undo") {
		c.out.Printf("The task %s is live again.\n", oneLine(newest.Task))
		return nil
	}
	c.out.Printf("The task %s is finished; `handoff done --undo %s` reverses that.\n",
		oneLine(newest.Task), oneLine(newest.ID))
	c.noteKept(changed)
	return nil
}
