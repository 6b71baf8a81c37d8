package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var showCommand = &cli.Command{
	Name:      "show",
	ArgsUsage: "[REF]",
	Usage:     "Print a handoff without marking it",
	UsageText: "handoff show auth-refactor",
	Flags:     withSharedFlags(boolFlag("raw", "print the file as it is stored")),
	Action:    inWorkspace(runShow),
}

func runShow(ctx context.Context, c *call, w *handoff.Workspace) error {
	snapshot, err := w.Show(ctx, c.firstArg())
	if err != nil {
		return err
	}
	c.printResult(snapshot, snapshot.Warnings, func() {
		if c.flags.Bool("raw") {
			c.out.Exact(plain, string(snapshot.Raw))
		} else {
			printSnapshot(c.out, snapshot)
		}
	})
	return nil
}

func printSnapshot(p *printer, s *handoff.Snapshot) {
	const nameWidth = 12

	// A field has the words of its values on one line, and is left out if there are none.
	field := func(name string, values ...string) {
		if words := strings.Fields(strings.Join(values, " ")); len(words) > 0 {
			p.Paint(dim, pad(name+":", nameWidth))
			p.Print(strings.Join(words, " ") + "\n")
		}
	}
	field("Id", s.ID)
	field("Title", s.Title)
	field("Task", s.Task)
	field("Tags", strings.Join(s.Tags, ", "))
	field("Status", string(s.Status))
	if !s.Created.IsZero() {
		field("Created", s.Created.Format(time.RFC3339))
	}

	field("From", s.SourceAgent, s.SourceAgentVersion, s.SourceModel)
	field("Provenance", s.Provenance)
	field("For", s.TargetAgent)
	for _, pickup := range s.PickedUpBy {
		field("Picked up", pickup.At.Format(time.RFC3339), "by", pickup.Agent, pickup.Version, pickup.Model)
	}
	field("Parent", s.Parent)

	if git := s.Meta.Git; git != nil {
		dirty := ""
		if git.Dirty != nil && *git.Dirty {
			dirty = "(dirty)"
		}
		field("Git", git.Branch, git.Head, git.Operation, dirty)
	}
	field("Spec", s.Meta.Spec)
	field("Transcript", s.Meta.Transcript)
	field("File", s.Path)

	p.Print("\n" + strings.TrimSuffix(s.Body, "\n") + "\n")
}

var threadCommand = &cli.Command{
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
	// Past this depth an only child is not indented, or a long chain would run off the screen.
	const maxIndentedDepth = 8

	lastChild := map[string]int{}
	for i, e := range entries {
		lastChild[e.Parent] = i
	}

	// indents holds, for the last entry seen at each depth, what its children's lines start with.
	indents := map[int]string{}
	for i, e := range entries {
		line := indents[e.Depth-1]
		indents[e.Depth] = line
		switch {
		case e.Depth == 0:
		case lastChild[e.Parent] != i:
			line += "├─ "
			indents[e.Depth] += "│  "
		case e.Depth > maxIndentedDepth && i > 0 && entries[i-1].Depth < e.Depth:
			line += "↓  "
		default:
			line += "└─ "
			indents[e.Depth] += "   "
		}

		lineStyle := plain
		if e.Current {
			line += "* "
			lineStyle = bold
		}
		line += cellText(fmt.Sprintf("%s  %s  [%s]  %s", e.ID, route(e), e.Status, e.Title))
		p.Paint(lineStyle, clip(line, p.width())+"\n")
	}
}
