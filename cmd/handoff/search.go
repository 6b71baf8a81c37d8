package main

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

func searchCommand() *command {
	return &command{
		name:    "search",
		group:   groupHistory,
		usage:   "QUERY...",
		minArgs: 1,
		maxArgs: unlimited,
		summary: "Find handoffs by their words",
		details: "Every word must occur in the title, the tags or the body, as literal text in any letter case. " +
			"The best matches come first, archived ones included.",
		example: "handoff search retry backoff",
		flags:   listingFlags(),
		run:     inWorkspace(runSearch),
	}
}

func runSearch(ctx context.Context, c *call, w *handoff.Workspace) error {
	matches, err := w.Search(ctx, strings.Join(c.args, " "), c.listOptions())
	if err != nil {
		return err
	}
	c.printListing(matches, "No handoff has all of those words.")
	return nil
}
