package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func threadCommand() *command {
	return &command{
		name: "thread", group: groupHistory, usage: "[REF]", maxArgs: 1,
		summary: "Draw who handed what to whom",
		details: "It draws the lineage as a tree, the root first and forks included, and marks the handoff that was asked for with `*`.",
		example: "handoff thread auth-refactor",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "direction", Aliases: []string{"d"}, Usage: "the `PART` to draw: ancestors, descendants or both (default)"},
		},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			l, err := w.Thread(c.ctx, c.arg(), handoff.Direction(c.String("direction")))
			if err != nil {
				return err
			}
			return c.result(l.Entries, l.Warnings, func() { printTree(c.out, l.Entries) })
		}),
	}
}

// printTree draws entries that come depth first.
func printTree(p *printer, entries []handoff.Entry) {
	// Past this depth an only child is not indented, or a long relay would run off the screen.
	const deepest = 8
	hasNext := make([]bool, len(entries)) // whether a later sibling follows
	open := map[int]bool{}
	for i := len(entries) - 1; i >= 0; i-- {
		depth := entries[i].Depth
		hasNext[i], open[depth], open[depth+1] = open[depth], true, false
	}
	below := map[int]string{} // what the children of the last entry at each depth start with
	for i, e := range entries {
		var line string
		switch stem := below[e.Depth-1]; {
		case e.Depth == 0:
		case hasNext[i]:
			line, below[e.Depth] = stem+"├─ ", stem+"│  "
		case e.Depth > deepest && entries[i-1].Depth < e.Depth:
			line, below[e.Depth] = stem+"↓  ", stem
		default:
			line, below[e.Depth] = stem+"└─ ", stem+"   "
		}
		s := plain
		if e.Current {
			s, line = bold, line+"* "
		}
		line += cellText(e.ID + "  " + route(e) + "  [" + string(e.Status) + "]  " + e.Title)
		p.Paint(s, clip(line, p.width())+"\n")
	}
}
