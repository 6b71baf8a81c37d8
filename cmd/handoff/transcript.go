package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func transcriptCommand() *command {
	return &command{
		name: "transcript", group: groupPickUp, usage: "[REF]", maxArgs: 1,
		summary: "Show a part of the conversation behind a handoff",
		details: "It prints the last turns of the snapshot's log, a turn being a message or a tool call. Secrets are replaced by a marker, long turns are cut, and the whole stays within about 24,000 characters. " +
			"The log is read only if it is a client's log of this workspace, or lies inside the workspace.",
		example: "handoff transcript --grep timeout",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "grep", Usage: "only turns that match `PATTERN`, a regular expression or plain text, in any letter case"},
			&cli.IntFlag{Name: "last", Usage: "at most the last `N` turns (default: 20)"},
		},
		run: inWorkspace(showTranscript),
	}
}

func showTranscript(c *call, w *handoff.Workspace) error {
	boundMemory()
	x, err := w.Transcript(c.ctx, c.arg(), handoff.TranscriptOptions{Grep: c.String("grep"), Last: c.Int("last"), Progress: c.logProgress()})
	if err != nil {
		return err
	}
	return c.result(x, x.Warnings, func() {
		for _, turn := range x.Turns {
			heading := turn.Role
			if !turn.Time.IsZero() {
				heading += turn.Time.Local().Format(" 2006-01-02 15:04:05")
			}
			// Indented, a turn's text cannot pass for the heading of another.
			c.out.Paint(bold, "["+heading+"]\n")
			c.out.Print("  " + strings.ReplaceAll(turn.Text, "\n", "\n  ") + "\n")
		}
		if x.Total == 0 {
			c.note("No such turn in %s.", x.Path)
		} else if x.Total > len(x.Turns) {
			c.note("These are the last %d of %d turns; --grep and --last choose others.", len(x.Turns), x.Total)
		}
	})
}
