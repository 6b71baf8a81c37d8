package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

func diffCommand() *command {
	return &command{
		name:    "diff",
		group:   groupPickUp,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Show what changed between a handoff and now",
		details: "The old side is the workspace at the handoff, uncommitted work included; " +
			"the new side is the files now. Secrets are replaced by a marker.",
		example: "handoff diff --stat",
		flags:   []flagSpec{{name: "stat", usage: "list the files with their counts of lines"}},
		run:     inWorkspace(runDiff),
	}
}

func runDiff(ctx context.Context, c *call, w *handoff.Workspace) error {
	diff, err := w.Diff(ctx, c.firstArg())
	if err != nil {
		return err
	}

	c.printResult(diff, diff.Warnings, func() {
		if len(diff.Files) == 0 {
			// A warning may mean that some files could not be compared.
			if len(diff.Warnings) == 0 {
				c.note("No file has changed since %s.", diff.ID)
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
