package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func receiveCommand() *command {
	return &command{
		name: "receive", group: groupTravel, usage: "[FILE|ID]", maxArgs: 1,
		summary: "Take in a handoff that was sent from another machine",
		details: "It takes a bundle, or `--remote` with an id (default: the newest). It checks everything before it adds anything, and never touches the working tree, the index or a branch: it prints the git command and the `restore` that do, and then the prompt.\n\n" +
			"The handoff is open here, and its ancestors are archived. Its commits are kept under `refs/handoff-kept/ID` until `handoff delete`. Receiving twice changes nothing, and a different snapshot under a known id is refused.",
		example: "handoff receive --remote origin",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "remote", Usage: "fetch from the git remote `NAME`"},
			&cli.BoolFlag{Name: "list", Usage: "list the remote's handoffs, and receive none"},
		},
		run: inWorkspace(interruptible(receive)),
	}
}

func receive(c *call, w *handoff.Workspace) error {
	if c.Bool("list") {
		return listOffers(c, w)
	}
	r, err := w.Receive(c.ctx, c.arg(), handoff.ReceiveOptions{Remote: c.String("remote"), Progress: c.progress()})
	if err != nil {
		return err
	}
	if c.json {
		return c.result(r, r.Warnings, nil)
	}
	if r.AlreadyHere {
		c.out.Printf("%s is already here.\n\n", r.ID)
	} else {
		c.out.Printf("Received %s, with %s and %s.\n\n", r.ID, count(len(r.Files), "uncommitted file"), count(r.NewCommits, "new commit"))
	}
	lead := "Give"
	if len(r.Steps) > 0 {
		c.out.Print("Next, run:\n")
		for _, step := range r.Steps {
			c.out.Paint(bold, "  "+step+"\n")
		}
		lead = "\nThen give"
	}
	c.out.Print(lead + " the next agent this prompt:\n\n")
	return c.printPrompt(&r.Prompt)
}

func listOffers(c *call, w *handoff.Workspace) error {
	remote := c.String("remote")
	if remote == "" || c.arg() != "" {
		return usageError(receiveCommand(), "--list goes with --remote NAME alone")
	}
	offers, err := w.Offers(c.ctx, remote, c.progress())
	if err != nil {
		return err
	}
	return c.result(offers, nil, func() {
		if len(offers) == 0 {
			c.note("%s has no handoff.", remote)
			return
		}
		width := 0
		for _, o := range offers {
			width = max(width, displayWidth(o.ID))
		}
		const row = "%s  %-5s  %-4s  %s\n"
		c.out.Printf(row, pad("ID", width), "AGE", "HERE", "TITLE")
		for _, o := range offers {
			c.out.Printf(row, pad(o.ID, width), age(o.Created), map[bool]string{true: "yes", false: "no"}[o.Known], oneLine(cmp.Or(o.Problem, o.Title)))
		}
	})
}
