package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var receiveCommand = &cli.Command{
	Name:      "receive",
	ArgsUsage: "[FILE|ID|-]",
	Usage:     "Take in a handoff from another machine, a cloud agent or a web chat",
	Description: "It takes a bundle, or `--remote` with an id (default: the newest, from `origin`). " +
		"It checks everything before it adds anything, and prints the steps that bring the handoff into the " +
		"checkout, and then the prompt. Only `--apply` takes those steps, once you agree. " +
		"They destroy nothing: uncommitted changes that are in the way are stashed.\n\n" +
		"`--branch` takes back a branch that `send --branch` pushed, or one that was made from it. " +
		"Notes that were written on it become the task's next handoff. Its commits stay as they are, " +
		"and one more takes the store's files out, so that a pull request shows none. " +
		"They never land on a trunk.\n\n" +
		"A text is an export, or the answer that an export asks for; `-` reads it from standard input. " +
		"It becomes the task's next handoff. Its patch becomes the saved work, " +
		"and with none, the earlier work stands. " +
		"If the patch does not apply, the notes are kept with it, and the exit status is 1.\n\n" +
		"Receiving twice adds nothing, but `--apply` brings the checkout back to that handoff.",
	UsageText: "handoff receive --apply",
	Flags: withSharedFlags(
		stringFlag("remote", "fetch from the git remote `NAME`"),
		stringFlag("branch", "take back the remote's branch `NAME`"),
		boolFlag("apply", "take the steps that bring it into the checkout"),
		boolFlag("list", "list the remote's handoffs, and receive none"),
		yesFlag,
	),
	Action: inWorkspace(interruptible(runReceive)),
}

// receiveResult is the JSON of receive, which can succeed in part.
type receiveResult struct {
	*handoff.Received
	Error *handoff.Error `json:"error,omitempty"`
}

func runReceive(ctx context.Context, c *call, w *handoff.Workspace) (err error) {
	if c.flags.Bool("list") {
		return listOffers(ctx, c, w)
	}

	from := c.firstArg()
	opts := handoff.ReceiveOptions{
		Remote:   c.flags.String("remote"),
		Branch:   c.flags.String("branch"),
		Progress: c.gitProgress(),
	}
	if from == "-" {
		from = ""
		opts.Text = os.Stdin
	}

	var received *handoff.Received
	wasShown := false
	if c.flags.Bool("apply") {
		received, err = w.ReceiveAndApply(ctx, from, opts, func(received *handoff.Received) error {
			wasShown = true
			return c.showAndConfirm(ctx, "take these steps", received.Warnings, func(p *printer) {
				printArrival(p, received, "These steps bring it into the checkout:")
			})
		})
	} else {
		received, err = w.Receive(ctx, from, opts)
	}
	if received == nil {
		return err
	}

	warnings := received.Warnings
	if wasShown {
		warnings = nil
	}
	failure, _ := errors.AsType[*handoff.Error](err)
	c.printResult(receiveResult{Received: received, Error: failure}, warnings, func() {
		if !wasShown {
			printArrival(c.out, received, "Next, run:")
		}
		if err != nil {
			return
		}
		give := "Give"
		if len(received.Steps) > 0 {
			give = "\nThen give"
		}
		if received.Applied {
			give = "\nIt is in the checkout. Give"
		}
		c.out.Print(give + " the next agent this prompt:\n\n")
		printToCopy(c.out, received.Text)
	})
	return err
}

// printArrival says what has arrived, and lists its steps under a heading.
func printArrival(p *printer, r *handoff.Received, heading string) {
	if r.AlreadyHere {
		p.Printf("%s is already here.\n", r.ID)
	} else {
		p.Printf("Received %s, with %s and %s.\n",
			r.ID, count(len(r.Files), "uncommitted file"), count(r.NewCommits, "new commit"))
	}
	if r.Sender != "" {
		p.Printf("Its commit says that it is from %s.\n", oneLine(r.Sender))
	}
	p.Print("\n")
	if len(r.Steps) > 0 {
		p.Print(heading + "\n")
	}
	for _, step := range r.Steps {
		p.Paint(bold, "  "+step+"\n")
	}
}

func listOffers(ctx context.Context, c *call, w *handoff.Workspace) error {
	remote := cmp.Or(c.flags.String("remote"), "origin")
	if c.firstArg() != "" || c.flags.IsSet("branch") || c.flags.IsSet("apply") {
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
	t := table{header: []string{"ID", "AGE", "HERE", "TITLE"}}
	for _, offer := range offers {
		here := "no"
		if offer.Known {
			here = "yes"
		}
		cells := []string{offer.ID, age(offer.Created), here, cmp.Or(offer.Problem, offer.Title)}
		t.rows = append(t.rows, tableRow{cells: cells})
	}
	t.print(p)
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
