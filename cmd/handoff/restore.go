package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func restoreCommand() *command {
	return &command{
		name: "restore", group: groupPickUp, usage: "[REF] [-- PATH...]", maxArgs: many,
		summary: "Put a handoff's saved work back",
		details: "It restores the files byte for byte, and the store too if it is gone. If a file has newer edits, or its version in HEAD has changed since, it changes nothing, names the files and exits 1.\n\n" +
			"It never writes git's index: restored work is unstaged, and a version that only the index had is put out as a separate file.",
		example: "handoff restore -- src/wip.go",
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would be done, and write nothing"},
			&cli.BoolFlag{Name: "force", Usage: "replace newer edits too, after saving them"},
		},
		run: inWorkspace(restore),
	}
}

func restore(c *call, w *handoff.Workspace) error {
	refs, paths := c.args, []string(nil)
	if c.dashes >= 0 {
		refs, paths = c.args[:c.dashes], c.args[c.dashes:]
	}
	if len(refs) > 1 {
		return usageError(restoreCommand(), "paths go after --")
	}
	c.args = refs
	r, err := w.Restore(c.ctx, c.arg(), handoff.RestoreOptions{Paths: paths, DryRun: c.Bool("dry-run"), Force: c.Bool("force")})
	if r == nil {
		return err
	}
	// A restore can succeed in part, and then has both a result and an error.
	partial := struct {
		*handoff.Restored
		Error *handoff.Error `json:"error,omitempty"`
	}{Restored: r}
	errors.As(err, &partial.Error)
	return errors.Join(err, c.result(partial, r.Warnings, func() { printRestored(c.out, r, c.Bool("dry-run"), err == nil) }))
}

func printRestored(p *printer, r *handoff.Restored, dryRun, complete bool) {
	verbs := [3]string{"restored", "removed", "copied the version that was only staged to"}
	if dryRun {
		verbs = [3]string{"would restore", "would remove", "would copy the version that was only staged to"}
	}
	for i, paths := range [][]string{r.Written, r.Removed, r.Staged} {
		for _, path := range paths {
			p.Printf("%s %s\n", verbs[i], oneLine(path))
		}
	}
	switch {
	case r.Backup != "":
		p.Printf("\nThe newer state of %s is saved in %s\nTo get it back: %s\n", count(len(r.Overwritten), "file"), r.Backup, r.Undo)
	case len(r.Overwritten) > 0:
		p.Printf("\nThe newer state of %s would be saved first.\n", count(len(r.Overwritten), "file"))
	case complete && len(r.Written)+len(r.Removed)+len(r.Staged) == 0:
		p.Printf("Nothing to restore: no work of %s is missing.\n", r.ID)
	}
}
