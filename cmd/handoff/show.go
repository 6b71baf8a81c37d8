package main

import (
	"context"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		ArgsUsage: "[REF]",
		Usage:     "Print a handoff without marking it",
		UsageText: "handoff show auth-refactor",
		Flags:     withSharedFlags(boolFlag("raw", "print the file as it is stored")),
		Action:    inWorkspace(runShow),
	}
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
	printField(p, "Id", s.ID)
	printField(p, "Title", s.Title)
	printField(p, "Task", s.Task)
	printField(p, "Tags", strings.Join(s.Tags, ", "))
	printField(p, "Status", string(s.Status))
	if !s.Created.IsZero() {
		printField(p, "Created", s.Created.Format(time.RFC3339))
	}

	printField(p, "From", s.SourceAgent, s.SourceAgentVersion, s.SourceModel)
	printField(p, "Provenance", s.Provenance)
	printField(p, "For", s.TargetAgent)
	for _, pickup := range s.PickedUpBy {
		printField(p, "Picked up", pickup.At.Format(time.RFC3339), "by", pickup.Agent, pickup.Version, pickup.Model)
	}
	printField(p, "Parent", s.Parent)

	if git := s.Meta.Git; git != nil {
		dirty := ""
		if git.Dirty != nil && *git.Dirty {
			dirty = "(dirty)"
		}
		printField(p, "Git", git.Branch, git.Head, git.Operation, dirty)
	}
	printField(p, "Spec", s.Meta.Spec)
	printField(p, "Transcript", s.Meta.Transcript)
	printField(p, "File", s.Path)

	p.Print("\n" + strings.TrimSuffix(s.Body, "\n") + "\n")
}

// printField prints the words of the values on one line, after the name. If
// there are no words, it prints nothing.
func printField(p *printer, name string, values ...string) {
	const nameWidth = 12

	words := strings.Fields(strings.Join(values, " "))
	if len(words) == 0 {
		return
	}
	p.Paint(dim, pad(name+":", nameWidth))
	p.Print(strings.Join(words, " ") + "\n")
}
