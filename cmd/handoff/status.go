package main

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/handoff"
)

// statusCommand is the default command, which a bare "handoff" runs.
func statusCommand() *command {
	return &command{run: inWorkspace(runStatus)}
}

// statusResult is the JSON of a bare "handoff".
type statusResult struct {
	Workspace string         `json:"workspace"`
	Latest    *handoff.Entry `json:"latest"`
	// Next is the command to run next.
	Next string `json:"next"`
}

func runStatus(ctx context.Context, c *call, w *handoff.Workspace) error {
	latest, err := w.Show(ctx, "")
	if failure, ok := errors.AsType[*handoff.Error](err); ok && failure.Kind == handoff.NotFound {
		printNoHandoff(c, w.Root())
		return nil
	}
	if err != nil {
		return err
	}

	result := statusResult{Workspace: w.Root(), Latest: &latest.Entry, Next: "handoff pickup"}
	c.printResult(result, latest.Warnings, func() {
		c.out.Printf("The newest handoff in %s:\n\n", w.Root())
		printTable(c.out, []handoff.Entry{latest.Entry})
		c.out.Print("\nNext: `handoff pickup` in the agent that takes over, " +
			"or `handoff prompt` for the text to paste there.\n")
	})
	return nil
}

func printNoHandoff(c *call, root string) {
	c.printResult(statusResult{Workspace: root, Next: "handoff template"}, nil, func() {
		c.out.Printf("No handoff waits in %s.\n\n", root)
		c.out.Print("To write one, run /dbk-handoff in your agent (`handoff install` sets that up),\n" +
			"or fill in `handoff template` and pipe it to `handoff write`.\n" +
			"If the agent has hit its limit, run `handoff recover`. `handoff --help` says more.\n")
	})
}
