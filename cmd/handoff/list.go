package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

// defaultRows is how many handoffs a person is shown. A script gets them all,
// as it could not tell that some were left out.
const defaultRows = 20

func listCommand() *command {
	return &command{
		name:    "list",
		group:   groupHistory,
		summary: "List handoffs, newest first",
		details: "A handoff is `open`, then `loaded` once it was picked up, or `archived`. " +
			"One that a later handoff continues shows as `superseded`, and keeps its status in JSON. " +
			"`live` ones are neither archived nor superseded. `?` stands for a reader while there is none.",
		example: "handoff list --status live",
		flags:   listingFlags(),
		run:     inWorkspace(runList),
	}
}

func runList(ctx context.Context, c *call, w *handoff.Workspace) error {
	listing, err := w.List(ctx, c.listOptions())
	if err != nil {
		return err
	}
	ifEmpty := "No handoffs in " + w.Root() + "."
	if c.flags.IsSet("status") || c.flags.IsSet("tag") || c.flags.IsSet("task") {
		ifEmpty = "No handoffs in " + w.Root() + " pass the filter."
	}
	c.printListing(listing, ifEmpty)
	return nil
}

// listingFlags returns the flags of list and search, which [call.listOptions] reads.
func listingFlags() []flagSpec {
	return []flagSpec{
		{
			name:     "status",
			aliases:  []string{"s"},
			kind:     stringFlag,
			usage:    "only this `STATUS`: live, open, loaded, archived or all (default)",
			complete: completeWords("live", "open", "loaded", "archived", "all"),
		},
		{
			name:    "limit",
			aliases: []string{"n"},
			kind:    intFlag,
			usage:   "at most `N`, or 0 for all (default: 20, and all with --json)",
		},
		{name: "tag", kind: listFlag, usage: "only those with this `TAG`; several must all be present"},
		{name: "task", kind: stringFlag, usage: "only those of this `TASK`", complete: completeTasks},
		{name: "worktrees", usage: "include the repository's other worktrees, removed ones too"},
	}
}

func (c *call) listOptions() handoff.ListOptions {
	opts := handoff.ListOptions{
		Status:    handoff.Status(c.flags.String("status")),
		Limit:     c.flags.Int("limit"),
		Tags:      c.commaList("tag"),
		Task:      c.flags.String("task"),
		Worktrees: c.flags.Bool("worktrees"),
	}
	if !c.flags.IsSet("limit") && !c.json {
		opts.Limit = defaultRows
	}
	return opts
}

// printListing prints handoffs as a table. If there are none, it notes ifEmpty.
func (c *call) printListing(listing *handoff.Listing, ifEmpty string) {
	c.printResult(listing.Entries, listing.Warnings, func() {
		if len(listing.Entries) == 0 {
			c.note("%s", ifEmpty)
			return
		}

		printEntries(c.out, listing.Entries)
		if more := listing.Total - len(listing.Entries); more > 0 {
			c.note("%d more; --limit 0 shows all.", more)
		}
	})
}
