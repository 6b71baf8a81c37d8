package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var diffCommand = &cli.Command{
	Name:      "diff",
	ArgsUsage: "[REF] [-- PATH...]",
	Usage:     "Show what changed between a handoff and now",
	Description: "The old side is the workspace at the handoff, uncommitted work included; " +
		"the new side is the files now. Secrets are replaced by a marker. " +
		"A lone argument after `--` that matches no path is taken as the REF.",
	UsageText: "handoff diff --stat",
	Flags: withSharedFlags(
		boolFlag("stat", "list the files with their counts of lines"),
		boolFlag("ignore-all-space", "ignore changes of white space within lines", "w"),
	),
	Action: inWorkspace(runDiff),
}

func runDiff(ctx context.Context, c *call, w *handoff.Workspace) error {
	ref, paths, err := c.refAndPaths()
	if err != nil {
		return err
	}
	ignoreSpace := c.flags.Bool("ignore-all-space")

	diff, err := w.Diff(ctx, ref, handoff.DiffOptions{Paths: paths, IgnoreSpace: ignoreSpace})
	if errors.Is(err, handoff.NotFound) && len(c.args) == 1 && len(paths) == 1 {
		diff, err = w.Diff(ctx, paths[0], handoff.DiffOptions{IgnoreSpace: ignoreSpace})
	}
	if err != nil {
		return err
	}

	c.printResult(diff, diff.Warnings, func() {
		switch {
		case len(diff.Files) == 0 && len(diff.Warnings) == 0: // a warning may mean that some were not compared
			c.note("No file%s has changed since %s.", diffScope(len(paths) > 0, ignoreSpace), diff.ID)
		case len(diff.Files) > 0 && c.flags.Bool("stat"):
			printStat(c.out, diff.Files)
		default:
			for _, f := range diff.Files {
				for line := range strings.Lines(f.Patch) {
					c.out.Exact(diffLineStyle(line), line)
				}
			}
		}
	})
	return nil
}

// diffScope words what an empty diff has left out of account.
func diffScope(hasPaths, ignoreSpace bool) (scope string) {
	if hasPaths {
		scope = " that was asked for"
	}
	if ignoreSpace {
		scope += ", white space aside,"
	}
	return scope
}

// diffLineStyle returns the style of a line of a unified diff, which must not be empty.
// One that starts with a d is "diff --git" or "deleted file mode".
func diffLineStyle(line string) style {
	return map[byte]style{'+': green, '-': red, '@': cyan, 'd': bold}[line[0]]
}

func printStat(p *printer, files []handoff.FileDiff) {
	const maxPathWidth = 60

	var added, removed, pathWidth int
	for _, f := range files {
		added += f.Added
		removed += f.Removed
		pathWidth = max(pathWidth, min(displayWidth(f.Path), maxPathWidth))
	}

	for _, f := range files {
		lines := fmt.Sprintf("+%d -%d", f.Added, f.Removed)
		p.Printf(" %s | %-8s %s\n", pad(oneLine(f.Path), pathWidth), f.Change, cmp.Or(f.Note, lines))
	}
	p.Printf(" %s changed, %s(+), %s(-)\n",
		count(len(files), "file"), count(added, "insertion"), count(removed, "deletion"))
}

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
		"`--merge --markers` merges what merges, writes git's conflict markers in the rest, names them and exits 1. " +
		"Where markers cannot show both sides, as in a binary file, the saved version is put aside. " +
		"`--undo` reverses the last restore that merged or replaced a file. " +
		"It refuses if one of its files was edited since, unless `--force` is added.\n\n" +
		"It never writes git's index: restored work is unstaged, " +
		"and a version that only the index had is put out as a separate file.",
	UsageText: "handoff restore -- src/wip.go",
	Flags: withSharedFlags(
		boolFlag("dry-run", "say what would be done, and write nothing"),
		boolFlag("merge", "merge the saved edits into files that have changed; a conflict changes nothing"),
		boolFlag("markers", "with --merge, write conflict markers in place of refusing"),
		boolFlag("force", "replace newer edits too, after saving them"),
		boolFlag("undo", "put the files back as they were before the last --merge or --force"),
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
		Paths:   paths,
		DryRun:  c.flags.Bool("dry-run"),
		Force:   c.flags.Bool("force"),
		Merge:   c.flags.Bool("merge"),
		Markers: c.flags.Bool("markers"),
	}

	var restored *handoff.Restored
	switch {
	case !c.flags.Bool("undo"):
		restored, err = w.Restore(ctx, ref, opts)
	case len(c.args) > 0 || opts.Merge || opts.Markers:
		return c.usageError("--undo goes with --force and --dry-run alone")
	default:
		restored, err = w.UndoRestore(ctx, opts)
	}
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
	printEach(without(r.Written, r.Merged), "restored", "would restore")
	printEach(without(r.Merged, r.Conflicted), "merged", "would merge")
	printEach(r.Conflicted, "conflict in", "would leave a conflict in")
	printEach(r.Removed, "removed", "would remove")
	printEach(r.Staged, "copied the version that was only staged to", "would copy the version that was only staged to")

	switch newer := len(r.Overwritten) + len(r.Merged); {
	case r.Backup != "" && newer > 0:
		p.Printf("\nThe newer state of %s is saved in %s\n", count(newer, "file"), r.Backup)
		if r.Undo != "" {
			p.Printf("To get it back: %s\n", r.Undo)
		}
	case len(r.Overwritten) > 0:
		p.Printf("\nThe newer state of %s would be saved first.\n", count(newer, "file"))
	case succeeded && len(r.Written)+len(r.Removed)+len(r.Staged) == 0:
		p.Printf("Nothing to restore: no work of %s is missing.\n", r.ID)
	}
}

// without returns the paths that are not among the others. Both lists are sorted.
func without(paths, others []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, isOther := slices.BinarySearch(others, path)
		return isOther
	})
}
