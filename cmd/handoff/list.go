package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

// defaultRows is how many handoffs a person is shown. A script gets them all,
// as it could not tell that some were left out.
const defaultRows = 20

func listCommand() *command {
	return &command{
		name: "list", group: groupHistory,
		summary: "List handoffs, newest first",
		details: "A handoff is `open`, then `loaded` once it was picked up, or `archived`.",
		example: "handoff list --status open",
		flags:   listFlags(),
		run: inWorkspace(func(c *call, w *handoff.Workspace) error {
			l, err := w.List(c.ctx, c.listOptions())
			if err != nil {
				return err
			}
			return c.printListing(l, "No handoffs in "+w.Root()+".")
		}),
	}
}

func listFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "status", Aliases: []string{"s"}, Usage: "only this `STATUS`: open, loaded, archived or all (default)"},
		&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "at most `N`, or 0 for all (default: 20, and all with --json)"},
		&cli.StringSliceFlag{Name: "tag", Usage: "only those with this `TAG`; several must all be present"},
		&cli.StringFlag{Name: "task", Usage: "only those of this `TASK`"},
		&cli.BoolFlag{Name: "worktrees", Usage: "include the repository's other worktrees, removed ones too"},
	}
}

func (c *call) listOptions() handoff.ListOptions {
	opts := handoff.ListOptions{
		Status: handoff.Status(c.String("status")), Limit: c.Int("limit"), Tags: c.list("tag"), Task: c.String("task"), Worktrees: c.Bool("worktrees"),
	}
	if !c.IsSet("limit") && !c.json {
		opts.Limit = defaultRows
	}
	return opts
}

func (c *call) printListing(l *handoff.Listing, empty string) error {
	return c.result(l.Entries, l.Warnings, func() {
		if len(l.Entries) == 0 {
			c.note("%s", empty)
			return
		}
		printTable(c.out, l.Entries)
		if more := l.Total - len(l.Entries); more > 0 {
			c.note("%d more; --limit 0 shows all.", more)
		}
	})
}
