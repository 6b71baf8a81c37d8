package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func diffCommand() *command {
	return &command{
		name: "diff", group: groupPickUp, usage: "[REF]", maxArgs: 1,
		summary: "Show what changed between a handoff and now",
		details: "The old side is the workspace at the handoff, uncommitted work included; the new side is the files now. Secrets are replaced by a marker.",
		example: "handoff diff --stat",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "stat", Usage: "list the files with their counts of lines"}},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			d, err := w.Diff(c.ctx, c.arg())
			if err != nil {
				return err
			}
			return c.result(d, d.Warnings, func() {
				switch {
				case len(d.Files) == 0 && len(d.Warnings) == 0:
					c.note("No file has changed since %s.", d.ID)
				case len(d.Files) == 0:
				case c.Bool("stat"):
					printStat(c.out, d.Files)
				default:
					for _, f := range d.Files {
						printPatch(c.out, f.Patch)
					}
				}
			})
		}),
	}
}

func printPatch(p *printer, patch string) {
	styles := map[byte]style{'+': green, '-': red, '@': cyan, 'd': bold}
	for line := range strings.Lines(patch) {
		p.Exact(styles[line[0]], line)
	}
}

func printStat(p *printer, files []handoff.FileDiff) {
	var added, removed, widest int
	for _, f := range files {
		added, removed, widest = added+f.Added, removed+f.Removed, max(widest, min(displayWidth(f.Path), 60))
	}
	for _, f := range files {
		p.Printf(" %s | %-8s %s\n", pad(oneLine(f.Path), widest), f.Change, cmp.Or(f.Note, fmt.Sprintf("+%d -%d", f.Added, f.Removed)))
	}
	p.Printf(" %s changed, %s(+), %s(-)\n", count(len(files), "file"), count(added, "insertion"), count(removed, "deletion"))
}
