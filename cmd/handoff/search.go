package main

import (
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

func searchCommand() *command {
	return &command{
		name: "search", group: groupHistory, usage: "QUERY...", minArgs: 1, maxArgs: many,
		summary: "Find handoffs by their words",
		details: "Every word must occur in the title, the tags or the body, as literal text in any letter case. The best matches come first, archived ones included.",
		example: "handoff search retry backoff",
		flags:   listFlags(),
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			l, err := w.Search(c.ctx, strings.Join(c.args, " "), c.listOptions())
			if err != nil {
				return err
			}
			return c.printListing(l, "No handoff has all of those words.")
		}),
	}
}
