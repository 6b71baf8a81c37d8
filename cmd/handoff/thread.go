package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func threadCommand() *cli.Command {
	return &cli.Command{
		Name:      "thread",
		ArgsUsage: "[REF]",
		Usage:     "Draw who handed what to whom",
		Description: "It draws the lineage as a tree, the root first and forks included, " +
			"and marks the handoff that was asked for with `*`.",
		UsageText: "handoff thread auth-refactor",
		Flags: withSharedFlags(
			stringFlag("direction", "the `PART` to draw: ancestors, descendants or both (default)", "d"),
		),
		Action: inWorkspace(runThread),
	}
}

func runThread(ctx context.Context, c *call, w *handoff.Workspace) error {
	thread, err := w.Thread(ctx, c.firstArg(), handoff.Direction(c.flags.String("direction")))
	if err != nil {
		return err
	}
	c.printResult(thread.Entries, thread.Warnings, func() { printTree(c.out, thread.Entries) })
	return nil
}

// printTree draws entries, which must come depth first.
func printTree(p *printer, entries []handoff.Entry) {
	prefixes := treePrefixes(entries)
	for i, e := range entries {
		line := prefixes[i]
		lineStyle := plain
		if e.Current {
			line += "* "
			lineStyle = bold
		}
		line += cellText(fmt.Sprintf("%s  %s  [%s]  %s", e.ID, route(e), e.Status, e.Title))
		p.Paint(lineStyle, clip(line, p.width())+"\n")
	}
}

// treePrefixes returns, for each entry, the lines that join it to its ancestors.
func treePrefixes(entries []handoff.Entry) []string {
	// Past this depth an only child is not indented, or a long chain would run off the screen.
	const maxIndentedDepth = 8

	hasLaterSibling := findLaterSiblings(entries)
	prefixes := make([]string, len(entries))
	// childIndent holds, for the last entry seen at each depth, what its children's lines start with.
	childIndent := map[int]string{}
	for i, e := range entries {
		if e.Depth == 0 {
			continue
		}

		indent := childIndent[e.Depth-1]
		isFirstChild := i > 0 && entries[i-1].Depth < e.Depth
		switch {
		case hasLaterSibling[i]:
			prefixes[i] = indent + "├─ "
			childIndent[e.Depth] = indent + "│  "
		case isFirstChild && e.Depth > maxIndentedDepth:
			prefixes[i] = indent + "↓  "
			childIndent[e.Depth] = indent
		default:
			prefixes[i] = indent + "└─ "
			childIndent[e.Depth] = indent + "   "
		}
	}
	return prefixes
}

// findLaterSiblings reports, for each entry, whether another child of its parent follows it.
func findLaterSiblings(entries []handoff.Entry) []bool {
	hasLaterSibling := make([]bool, len(entries))
	seenAtDepth := map[int]bool{}
	for i, e := range slices.Backward(entries) {
		hasLaterSibling[i] = seenAtDepth[e.Depth]
		seenAtDepth[e.Depth] = true
		// Those seen one level down were this entry's children, and are no siblings of any before it.
		seenAtDepth[e.Depth+1] = false
	}
	return hasLaterSibling
}
