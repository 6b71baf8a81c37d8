package main

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var archiveCommand = &cli.Command{
	Name:      "archive",
	ArgsUsage: "REF...",
	Usage:     "Set single handoffs aside",
	Description: "`latest.md` moves on to the newest one that is left. " +
		"An archived handoff can still be searched, and loaded by its id. " +
		"A task's name stands for one handoff only; `handoff done` finishes the whole task. " + keptNote(),
	UsageText: "handoff archive auth-refactor",
	Flags:     withSharedFlags(boolFlag("undo", "take the mark away")),
	Action:    inWorkspace(runArchive),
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
	c.noteKept(changed)
	return nil
}

var doneCommand = &cli.Command{
	Name:      "done",
	ArgsUsage: "[REF...]",
	Usage:     "Finish tasks",
	Description: "It archives the task's handoffs, except those that another live task continues, " +
		"and the task's name starts afresh. A name stands for every live handoff that has it. " +
		oneTaskHelp + " Nothing is deleted. " + keptNote() + "\n\n" +
		"A task is merged if its branch has commits of its own, and they and its saved work are in the default " +
		"branch, here or as last fetched. A squash counts, and so does work that later commits of the branch " +
		"have edited. A task on the default branch itself is never merged.\n\n" +
		"Beside a snapshot that git tracks, it writes `ID.done`. " +
		"Commit that, and every clone sees the task as finished.",
	UsageText: "handoff done auth-refactor",
	Flags: withSharedFlags(
		boolFlag("merged", "finish every task that is merged"),
		boolFlag("undo", "reverse the call that finished the task (default: the last one)"),
	),
	Action: inWorkspace(runDone),
}

// oneTaskHelp is for the commands that must not guess their task.
const oneTaskHelp = "With no REF, it takes the one task of this branch or, failing that, of the branch that this " +
	"was just made from; otherwise it refuses, and lists the tasks."

func runDone(ctx context.Context, c *call, w *handoff.Workspace) (err error) {
	isUndo := c.flags.Bool("undo")
	verb := "archived"
	ifNone := "That task was finished already."
	var changed *handoff.Listing
	switch {
	case c.flags.Bool("merged") && (isUndo || len(c.args) > 0):
		return c.usageError("--merged takes no REF, and no --undo")
	case isUndo && len(c.args) > 1:
		return c.usageError("--undo takes one REF, and brings back all that was finished with it")
	case isUndo:
		verb = "unarchived"
		changed, err = w.Reopen(ctx, c.firstArg())
	case c.flags.Bool("merged"):
		ifNone = "No live task is merged."
		changed, err = w.DoneMerged(ctx)
	case len(c.args) == 0:
		changed, err = w.Done(ctx, "")
	default:
		changed, err = w.DoneAll(ctx, c.args...)
	}
	if err != nil {
		return err
	}
	c.printChanged(changed, verb, ifNone)
	if len(changed.Entries) == 0 || c.json {
		return nil
	}

	newest := changed.Entries[0]
	subject := "The task " + oneLine(newest.Task) + " is"
	if tasks := countTasks(changed.Entries); tasks > 1 {
		subject = count(tasks, "task") + " are"
	}
	if isUndo {
		c.out.Printf("%s live again.\n", subject)
		return nil
	}
	c.out.Printf("%s finished; `handoff done --undo %s` reverses that.\n", subject, oneLine(newest.ID))
	c.noteKept(changed)
	return nil
}

// countTasks counts the entries that no other among them continues.
func countTasks(entries []handoff.Entry) (tasks int) {
	isParent := map[string]bool{}
	for _, e := range entries {
		isParent[e.Parent] = true
	}
	for _, e := range entries {
		if !isParent[e.ID] {
			tasks++
		}
	}
	return tasks
}

var clearCommand = &cli.Command{
	Name:        "clear",
	Usage:       "Archive every open handoff",
	Description: "It asks first. Nothing is deleted, and `handoff archive --undo ID...` reverses it. " + keptNote(),
	UsageText:   "handoff clear --yes",
	Flags:       withSharedFlags(yesFlag),
	Action:      inWorkspace(runClear),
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

var deleteCommand = &cli.Command{
	Name:      "delete",
	ArgsUsage: "[ID...]",
	Usage:     "Remove handoffs and their saved work for good",
	Description: "It takes exact ids only, and asks first. " +
		"No copy, saved work or index entry is left behind, and no ref that kept its commits. " +
		"Another worktree that has received or checked out its notes keeps them, and is named. " +
		"If it was pushed, a note of its id stays, so that it can still be withdrawn.",
	UsageText: "handoff delete 261018-1230-auth-refactor",
	Flags:     withSharedFlags(boolFlag("all", "delete every handoff of this workspace"), yesFlag),
	Action:    inWorkspace(runDelete),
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

// confirmEntries returns a callback that shows the handoffs that verb is about
// to apply to, and asks.
func (c *call) confirmEntries(verb string) handoff.Confirm {
	return func(entries []handoff.Entry) error {
		if c.showsQuestion() {
			printEntries(c.err, entries[:min(len(entries), defaultRows)])
		}
		return c.confirm(verb + " " + count(len(entries), "handoff"))
	}
}

// printChanged lists the handoffs that a command changed, each after the verb.
// If there are none, it notes ifEmpty.
func (c *call) printChanged(changed *handoff.Listing, verb, ifEmpty string) {
	printList(c, changed.Entries, changed.Warnings, ifEmpty, func() {
		for _, e := range changed.Entries {
			c.out.Printf("%s %s\n", verb, e.ID)
		}
	})
}

func keptNote() string {
	return fmt.Sprintf("The saved work is kept for at least %d days.", handoff.KeptDays)
}

// noteKept tells a person how long the work of what was just set aside is kept.
func (c *call) noteKept(archived *handoff.Listing) {
	if len(archived.Entries) > 0 && !c.json && !c.flags.Bool("undo") {
		c.out.Print(keptNote() + "\n")
	}
}
