package main

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/handoff"
)

func restoreCommand() *command {
	return &command{
		name:    "restore",
		group:   groupPickUp,
		usage:   "[REF] [-- PATH...]",
		argKind: refArgs(),
		maxArgs: unlimited,
		summary: "Put a handoff's saved work back",
		details: "It restores the files byte for byte, and the store too if it is gone. " +
			"If a file has newer edits, or its version in HEAD has changed since, it changes nothing, " +
			"names the files and exits 1.\n\n" +
			"It never writes git's index: restored work is unstaged, " +
			"and a version that only the index had is put out as a separate file.",
		example: "handoff restore -- src/wip.go",
		flags: []flagSpec{
			{name: "dry-run", usage: "say what would be done, and write nothing"},
			{name: "force", usage: "replace newer edits too, after saving them"},
		},
		run: inWorkspace(runRestore),
	}
}

// restoreResult is the JSON of restore. A restore can succeed in part, and then
// has both a result and an error.
type restoreResult struct {
	*handoff.Restored
	Error *handoff.Error `json:"error,omitempty"`
}

func runRestore(ctx context.Context, c *call, w *handoff.Workspace) error {
	opts := handoff.RestoreOptions{DryRun: c.flags.Bool("dry-run"), Force: c.flags.Bool("force")}
	refs := c.args
	if c.argsBeforeDashes != noDashes {
		refs = c.args[:c.argsBeforeDashes]
		opts.Paths = c.args[c.argsBeforeDashes:]
	}
	if len(refs) > 1 {
		return usageError(c.command, "paths go after --")
	}

	restored, err := w.Restore(ctx, firstOrEmpty(refs), opts)
	if restored == nil {
		return err
	}

	failure, _ := errors.AsType[*handoff.Error](err)
	c.printResult(restoreResult{Restored: restored, Error: failure}, restored.Warnings, func() {
		printRestoredPaths(c.out, restored, opts.DryRun)
		printRestoreSummary(c.out, restored, err == nil)
	})
	return err
}

func printRestoredPaths(p *printer, r *handoff.Restored, dryRun bool) {
	printEach := func(paths []string, verb, dryRunVerb string) {
		if dryRun {
			verb = dryRunVerb
		}
		for _, path := range paths {
			p.Printf("%s %s\n", verb, oneLine(path))
		}
	}
	printEach(r.Written, "restored", "would restore")
	printEach(r.Removed, "removed", "would remove")
	printEach(r.Staged, "copied the version that was only staged to", "would copy the version that was only staged to")
}

// printRestoreSummary says what became of newer edits or, if the restore
// succeeded without touching a file, that nothing was missing.
func printRestoreSummary(p *printer, r *handoff.Restored, succeeded bool) {
	overwritten := count(len(r.Overwritten), "file")
	touched := len(r.Written) + len(r.Removed) + len(r.Staged)
	switch {
	case r.Backup != "":
		p.Printf("\nThe newer state of %s is saved in %s\nTo get it back: %s\n", overwritten, r.Backup, r.Undo)
	case len(r.Overwritten) > 0:
		p.Printf("\nThe newer state of %s would be saved first.\n", overwritten)
	case succeeded && touched == 0:
		p.Printf("Nothing to restore: no work of %s is missing.\n", r.ID)
	}
}
