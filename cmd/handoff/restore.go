package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var restoreCommand = &cli.Command{
	Name:      "restore",
	ArgsUsage: "[REF] [-- PATH...]",
	Usage:     "Put a handoff's saved work back",
	Description: "It restores the files byte for byte, and the store too if it is gone. " +
		"If a file has newer edits, or its version in HEAD has changed since, it changes nothing, " +
		"names the files and exits 1. It also exits 1, after restoring the rest, " +
		"if some work has no copy or the handoff has a blind spot. So it does for a file that this system " +
		"cannot hold, such as `aux.c` on Windows, whose content it puts aside; " +
		"for one whose filter, such as git-crypt, is not active, which it does not write; " +
		"and for a missing key file that git ignores, if the handoff was written here.\n\n" +
		"It never writes git's index: restored work is unstaged, " +
		"and a version that only the index had is put out as a separate file.",
	UsageText: "handoff restore -- src/wip.go",
	Flags: withSharedFlags(
		boolFlag("dry-run", "say what would be done, and write nothing"),
		boolFlag("merge", "merge the saved edits into files that have changed; a conflict changes nothing"),
		boolFlag("force", "replace newer edits too, after saving them"),
	),
	Action: inWorkspace(runRestore),
}

// restoreResult is the JSON of restore. A restore can succeed in part, and then
// has both a result and an error.
type restoreResult struct {
	*handoff.Restored
	Error *handoff.Error `json:"error,omitempty"`
}

func runRestore(ctx context.Context, c *call, w *handoff.Workspace) error {
	ref, paths, err := c.refAndPaths()
	if err != nil {
		return err
	}
	opts := handoff.RestoreOptions{
		Paths:  paths,
		DryRun: c.flags.Bool("dry-run"),
		Force:  c.flags.Bool("force"),
		Merge:  c.flags.Bool("merge"),
	}

	restored, err := w.Restore(ctx, ref, opts)
	if restored == nil {
		return err
	}

	failure, _ := errors.AsType[*handoff.Error](err)
	c.printResult(restoreResult{Restored: restored, Error: failure}, restored.Warnings, func() {
		printRestored(c.out, restored, opts.DryRun, err == nil)
	})
	return err
}

// printRestored lists the paths. Then it says what became of newer edits or, if the restore
// succeeded without touching a file, that nothing was missing.
func printRestored(p *printer, r *handoff.Restored, dryRun, succeeded bool) {
	printEach := func(paths []string, verb, dryRunVerb string) {
		if dryRun {
			verb = dryRunVerb
		}
		for _, path := range paths {
			p.Printf("%s %s\n", verb, oneLine(path))
		}
	}
	isMerged := func(path string) bool { return slices.Contains(r.Merged, path) }
	printEach(slices.DeleteFunc(slices.Clone(r.Written), isMerged), "restored", "would restore")
	printEach(r.Merged, "merged", "would merge")
	printEach(r.Removed, "removed", "would remove")
	printEach(r.Staged, "copied the version that was only staged to", "would copy the version that was only staged to")

	switch newer := len(r.Overwritten) + len(r.Merged); {
	case r.Backup != "" && newer > 0:
		p.Printf("\nThe newer state of %s is saved in %s\nTo get it back: %s\n", count(newer, "file"), r.Backup, r.Undo)
	case len(r.Overwritten) > 0:
		p.Printf("\nThe newer state of %s would be saved first.\n", count(newer, "file"))
	case succeeded && len(r.Written)+len(r.Removed)+len(r.Staged) == 0:
		p.Printf("Nothing to restore: no work of %s is missing.\n", r.ID)
	}
}
