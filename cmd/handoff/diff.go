package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
