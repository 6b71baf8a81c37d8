package main

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var receiveCommand = &cli.Command{
	Name:      "receive",
	ArgsUsage: "[FILE|ID]",
	Usage:     "Take in a handoff that was sent from another machine",
	Description: "It takes a bundle, or `--remote` with an id (default: the newest). " +
		"It checks everything before it adds anything, and never touches the working tree, " +
		"the index or a branch: it prints the git command and the `restore` that do, and then the prompt.\n\n" +
		"The handoff is open here, and its ancestors are archived. " +
		"Its commits are kept under `refs/handoff-kept/ID` until `handoff delete`. " +
		"Receiving twice changes nothing, and a handoff whose id another has here gets a number after it.",
	UsageText: "handoff receive --remote origin",
	Flags: withSharedFlags(
		stringFlag("remote", "fetch from the git remote `NAME`"),
		boolFlag("list", "list the remote's handoffs, and receive none"),
	),
	Action: inWorkspace(interruptible(runReceive)),
}

func runReceive(ctx context.Context, c *call, w *handoff.Workspace) error {
	if c.flags.Bool("list") {
		return listOffers(ctx, c, w)
	}

	received, err := w.Receive(ctx, c.firstArg(), handoff.ReceiveOptions{
		Remote:   c.flags.String("remote"),
		Progress: c.gitProgress(),
	})
	if err != nil {
		return err
	}
	c.printResult(received, received.Warnings, func() {
		if received.AlreadyHere {
			c.out.Printf("%s is already here.\n\n", received.ID)
		} else {
			c.out.Printf("Received %s, with %s and %s.\n\n",
				received.ID, count(len(received.Files), "uncommitted file"), count(received.NewCommits, "new commit"))
		}

		give := "Give"
		if len(received.Steps) > 0 {
			c.out.Print("Next, run:\n")
			give = "\nThen give"
		}
		for _, step := range received.Steps {
			c.out.Paint(bold, "  "+step+"\n")
		}
		c.out.Print(give + " the next agent this prompt:\n\n")
		printToCopy(c.out, received.Text)
	})
	return nil
}

func listOffers(ctx context.Context, c *call, w *handoff.Workspace) error {
	remote := c.flags.String("remote")
	if remote == "" || c.firstArg() != "" {
		return c.usageError("--list goes with --remote NAME alone")
	}

	offers, err := w.Offers(ctx, remote, c.gitProgress())
	if err != nil {
		return err
	}
	printList(c, offers, nil, remote+" has no handoff.", func() { printOffers(c.out, offers) })
	return nil
}

func printOffers(p *printer, offers []handoff.Offer) {
	const row = "%s  %-5s  %-4s  %s\n"

	idWidth := 0
	for _, offer := range offers {
		idWidth = max(idWidth, displayWidth(offer.ID))
	}

	p.Printf(row, pad("ID", idWidth), "AGE", "HERE", "TITLE")
	for _, offer := range offers {
		here := "no"
		if offer.Known {
			here = "yes"
		}
		p.Printf(row, pad(offer.ID, idWidth), age(offer.Created), here, oneLine(cmp.Or(offer.Problem, offer.Title)))
	}
}

var importCommand = &cli.Command{
	Name:  "import",
	Usage: "Bring this project's handoffs over from Passoff",
	Description: "Each row becomes a snapshot with its time, tags, clients, parent and status, " +
		"and its old id, such as ph_aB3x9K, works as a REF. Secrets in it are replaced by markers. " +
		"It takes the rows saved under the project's slug or path, and names the other projects. " +
		"The database is only read, and importing twice adds nothing.",
	UsageText: "handoff import --from passoff",
	Flags: withSharedFlags(
		stringFlag("from", "the `TOOL` that wrote them: passoff"),
		stringFlag("db", "read `PATH` (default: PASSOFF_DB_PATH, or ~/.passoff/db.sqlite)"),
	),
	Action: inWorkspace(runImport),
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
		if count := result.OtherProjectCount; count > 0 {
			c.out.Printf("Passed over the rows of %d other project(s):\n", count)
		}
		for _, name := range slices.Sorted(maps.Keys(result.OtherProjects)) {
			c.out.Printf("%5d  %s\n", result.OtherProjects[name], oneLine(name))
		}
	})
	return nil
}
