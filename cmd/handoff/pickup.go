package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func pickupCommand() *command {
	return &command{
		name: "pickup", group: groupPickUp, usage: "[REF]", maxArgs: 1,
		summary: "Deliver a handoff, with what has changed since",
		details: "It prints which snapshot this is, the verdict (`same`, `compatible`, `unknown` or `diverged`) with each change, the notes, and the constraints and dead ends of earlier handoffs. It records the pickup and changes no file of yours. REF may also be any Markdown file.",
		example: "handoff pickup",
		flags: append(agentFlags(),
			&cli.BoolFlag{Name: "full", Usage: "print everything, also past 24,000 characters"},
			&cli.BoolFlag{Name: "strict", Usage: "exit 1 if the verdict is diverged or unknown"},
		),
		run: inWorkspace(pickup),
	}
}

func pickup(c *call, w *handoff.Workspace) error {
	d, err := w.Pickup(c.ctx, c.arg(), handoff.PickupOptions{Agent: c.agent()})
	if err != nil {
		return err
	}
	if err := c.result(d, d.Warnings, func() { c.out.Print(d.Text(c.Bool("full"))) }); err != nil {
		return err
	}
	if c.Bool("strict") && !d.Drift.Trustworthy() {
		c.note("handoff: the verdict is %s, which fails --strict", d.Drift.Verdict)
		return exitStatus(handoff.Refused)
	}
	return nil
}
