package main

import (
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func showCommand() *command {
	return &command{
		name: "show", group: groupHistory, usage: "[REF]", maxArgs: 1,
		summary: "Print a handoff without marking it",
		example: "handoff show auth-refactor",
		flags:   []cli.Flag{&cli.BoolFlag{Name: "raw", Usage: "print the file as it is stored"}},
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			s, err := w.Show(c.ctx, c.arg())
			if err != nil {
				return err
			}
			return c.result(s, s.Warnings, func() {
				if c.Bool("raw") {
					c.out.Exact(plain, string(s.Raw))
				} else {
					printSnapshot(c.out, s)
				}
			})
		}),
	}
}

func printSnapshot(p *printer, s *handoff.Snapshot) {
	field := func(name string, values ...string) {
		if value := strings.Join(strings.Fields(strings.Join(values, " ")), " "); value != "" {
			p.Paint(dim, pad(name+":", 12))
			p.Print(value + "\n")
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
	if git := s.Meta.Git; git != nil && git.Dirty != nil && *git.Dirty {
		field("Git", git.Branch, git.Head, git.Operation, "(dirty)")
	} else if git != nil {
		field("Git", git.Branch, git.Head, git.Operation)
	}
	field("Spec", s.Meta.Spec)
	field("Transcript", s.Meta.Transcript)
	field("File", s.Path)
	p.Print("\n" + strings.TrimSuffix(s.Body, "\n") + "\n")
}
