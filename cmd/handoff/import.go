package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name:  "import",
		Usage: "Bring this project's handoffs over from Passoff",
		Description: "Each row becomes a snapshot with its time, tags, clients, parent and status, " +
			"and its old id, such as ph_aB3x9K, works as a REF. Secrets in it are replaced by markers. " +
			"The database is only read, and importing twice adds nothing.",
		UsageText: "handoff import --from passoff",
		Flags: withSharedFlags(
			stringFlag("from", "the `TOOL` that wrote them: passoff"),
			stringFlag("db", "read `PATH` (default: PASSOFF_DB_PATH, or ~/.passoff/db.sqlite)"),
		),
		Action: inWorkspace(runImport),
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
