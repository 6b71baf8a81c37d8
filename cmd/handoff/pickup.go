package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
)

func pickupCommand() *command {
	return &command{
		name:    "pickup",
		group:   groupPickUp,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Deliver a handoff, with what has changed since",
		details: "It prints which snapshot this is, " +
			"the verdict (`same`, `compatible`, `unknown` or `diverged`) with each change, the notes, " +
			"and the constraints, dead ends, decisions and open questions of earlier handoffs that still stand. " +
			"It records the pickup and changes no file outside the store. REF may also be any Markdown file.",
		example: "handoff pickup",
		flags: []flagSpec{
			agentFlag(),
			modelFlag(),
			{name: "peek", usage: "record no pickup"},
			{name: "full", usage: "print everything, also past 18,000 bytes"},
			{name: "strict", usage: "exit 1 if the verdict is diverged or unknown"},
		},
		run: inWorkspace(runPickup),
	}
}

func runPickup(ctx context.Context, c *call, w *handoff.Workspace) error {
	opts := handoff.PickupOptions{Agent: c.agent(), Peek: c.flags.Bool("peek")}
	delivery, err := w.Pickup(ctx, c.firstArg(), opts)
	if err != nil {
		return err
	}
	c.printResult(delivery, delivery.Warnings, func() { c.out.Print(delivery.Text(c.flags.Bool("full"))) })

	if c.flags.Bool("strict") && !delivery.Drift.Trustworthy() {
		c.note("handoff: the verdict is %s, which fails --strict", delivery.Drift.Verdict)
		return exitStatus(handoff.Refused)
	}
	return nil
}
