package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

func diffCommand() *command {
	return &command{
		name:    "diff",
		group:   groupPickUp,
		usage:   "[REF] [-- PATH...]",
		argKind: refArgs(),
		maxArgs: unlimited,
		summary: "Show what changed between a handoff and now",
		details: "The old side is the workspace at the handoff, uncommitted work included; " +
			"the new side is the files now. Secrets are replaced by a marker. " +
			"A lone argument after `--` that matches no path is taken as the REF.",
		example: "handoff diff --stat",
		flags: []flagSpec{
			{name: "stat", usage: "list the files with their counts of lines"},
			{name: "ignore-all-space", aliases: []string{"w"}, usage: "ignore changes of white space within lines"},
		},
		run: inWorkspace(runDiff),
	}
}

func runDiff(ctx context.Context, c *call, w *handoff.Workspace) error {
	diff, err := diffOfArgs(ctx, c, w)
	if err != nil {
		return err
	}

	c.printResult(diff, diff.Warnings, func() {
		if len(diff.Files) == 0 {
			// A warning may mean that some files could not be compared.
			if len(diff.Warnings) == 0 {
				c.note("No file%s has changed since %s.", diffScope(c), diff.ID)
			}
			return
		}
		if c.flags.Bool("stat") {
			printStat(c.out, diff.Files)
			return
		}
		for _, f := range diff.Files {
			printPatch(c.out, f.Patch)
		}
	})
	return nil
}

func diffOfArgs(ctx context.Context, c *call, w *handoff.Workspace) (*handoff.Diff, error) {
	ref, paths, err := c.refAndPaths()
	if err != nil {
		return nil, err
	}
	ignoreSpace := c.flags.Bool("ignore-all-space")

	diff, err := w.Diff(ctx, ref, handoff.DiffOptions{Paths: paths, IgnoreSpace: ignoreSpace})
	failure, failed := errors.AsType[*handoff.Error](err)
	if !failed || failure.Kind != handoff.NotFound || len(c.args) != 1 || len(paths) != 1 {
		return diff, err
	}
	return w.Diff(ctx, paths[0], handoff.DiffOptions{IgnoreSpace: ignoreSpace})
}

// diffScope words what an empty diff has left out of account.
func diffScope(c *call) string {
	scope := ""
	if c.argsBeforeDashes != noDashes && len(c.args) > c.argsBeforeDashes {
		scope = " that was asked for"
	}
	if c.flags.Bool("ignore-all-space") {
		scope += ", white space aside,"
	}
	return scope
}

func printPatch(p *printer, patch string) {
	for line := range strings.Lines(patch) {
		p.Exact(diffLineStyle(line), line)
	}
}

// diffLineStyle returns the style of a line of a unified diff, which must not be empty.
func diffLineStyle(line string) style {
	switch line[0] {
	case '+':
		return green
	case '-':
		return red
	case '@':
		return cyan
	case 'd': // "diff --git", or "deleted file mode"
		return bold
	default:
		return plain
	}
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
