package main

import (
	"errors"

	"github.com/handoff/handoff/pkg/handoff"
)

// statusCommand is what a bare "handoff" runs.
func statusCommand() *command {
	return &command{run: inWorkspace(status)}
}

func status(c *call, w *handoff.Workspace) error {
	result := struct {
		Workspace string         `json:"workspace"`
		Latest    *handoff.Entry `json:"latest"`
		Next      string         `json:"next"`
	}{Workspace: w.Root(), Next: "handoff pickup"}
	s, err := w.Show(c.ctx, "")
	if e := (*handoff.Error)(nil); errors.As(err, &e) && e.Kind == handoff.NotFound {
		result.Next = "handoff template"
		return c.result(result, nil, func() {
			c.out.Printf("No handoff waits in %s.\n\n", w.Root())
			c.out.Print("To write one, run /dbk-handoff in your agent (`handoff install` sets that up),\n" +
				"or fill in `handoff template` and pipe it to `handoff write`.\n" +
				"If the agent has hit its limit, run `handoff recover`. `handoff --help` says more.\n")
		})
	} else if err != nil {
		return err
	}
	result.Latest = &s.Entry
	return c.result(result, s.Warnings, func() {
		c.out.Printf("The newest handoff in %s:\n\n", w.Root())
		printTable(c.out, []handoff.Entry{s.Entry})
		c.out.Print("\nNext: `handoff pickup` in the agent that takes over, or `handoff prompt` for the text to paste there.\n")
	})
}
