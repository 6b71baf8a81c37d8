package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func importCommand() *command {
	return &command{
		name:    "import",
		group:   groupClients,
		summary: "Bring this project's handoffs over from Passoff",
		details: "Each row becomes a snapshot with its time, tags, clients, parent and status, " +
			"and its old id, such as ph_aB3x9K, works as a REF. Secrets in it are replaced by markers. " +
			"The database is only read, and importing twice adds nothing.",
		example: "handoff import --from passoff",
		flags: []flagSpec{
			{name: "from", kind: stringFlag, usage: "the `TOOL` that wrote them: passoff"},
			{name: "db", kind: stringFlag, usage: "read `PATH` (default: PASSOFF_DB_PATH, or ~/.passoff/db.sqlite)"},
		},
		run: inWorkspace(runImport),
	}
}

func runImport(ctx context.Context, c *call, w *handoff.Workspace) error {
	result, err := w.Import(ctx, handoff.ImportOptions{From: c.flags.String("from"), Database: c.flags.String("db")})
	if err != nil {
		return err
	}

	c.printResult(result, result.Warnings, func() {
		for _, e := range result.Entries {
			c.out.Printf("imported %s\n", e.ID)
		}
		c.out.Printf("%d new and %d imported before, of the project %s in %s.\n",
			len(result.Entries), result.Known, oneLine(w.Slug()), oneLine(result.Database))
	})
	return nil
}
