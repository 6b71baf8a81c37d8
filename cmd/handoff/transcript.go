package main

import (
	"context"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
)

func transcriptCommand() *command {
	return &command{
		name:    "transcript",
		group:   groupPickUp,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Show a part of the conversation behind a handoff",
		details: "It prints the last turns of the snapshot's log, a turn being a message or a tool call. " +
			"Secrets are replaced by a marker, long turns are cut, " +
			"and the whole stays within 18,000 bytes. " +
			"The log is read only if it is a client's log of this workspace, or lies inside the workspace.",
		example: "handoff transcript --grep timeout",
		flags: []flagSpec{
			{
				name:  "grep",
				kind:  stringFlag,
				usage: "only turns that match `PATTERN`, a regular expression or plain text, in any letter case",
			},
			{name: "last", kind: intFlag, usage: "at most the last `N` turns (default: 20)"},
			{name: "user", usage: "only the user's words, with answers and refusals; by default as many as fit"},
		},
		run: inWorkspace(runTranscript),
	}
}

func runTranscript(ctx context.Context, c *call, w *handoff.Workspace) error {
	boundMemory()
	excerpt, err := w.Transcript(ctx, c.firstArg(), handoff.TranscriptOptions{
		Grep:     c.flags.String("grep"),
		Last:     c.flags.Int("last"),
		User:     c.flags.Bool("user"),
		Progress: c.logProgress(),
	})
	if err != nil {
		return err
	}

	c.printResult(excerpt, excerpt.Warnings, func() {
		for _, turn := range excerpt.Turns {
			printTurn(c.out, turn)
		}

		shown := len(excerpt.Turns)
		switch {
		case excerpt.Total == 0:
			c.note("No such turn in %s.", excerpt.Path)
		case excerpt.Total > shown:
			c.note("These are the last %d of %d turns; --grep and --last choose others.", shown, excerpt.Total)
		}
	})
	return nil
}

func printTurn(p *printer, turn handoff.Turn) {
	heading := turn.Role
	if !turn.Time.IsZero() {
		heading += " " + turn.Time.Local().Format(time.DateTime)
	}
	p.Paint(bold, "["+heading+"]\n")

	// The text is indented, so that it cannot pass for the heading of another turn.
	p.Print("  " + strings.ReplaceAll(turn.Text, "\n", "\n  ") + "\n")
}
