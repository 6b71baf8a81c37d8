package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func pickupCommand() *cli.Command {
	return &cli.Command{
		Name:      "pickup",
		ArgsUsage: "[REF]",
		Usage:     "Deliver a handoff, with what has changed since",
		Description: "It prints which snapshot this is, " +
			"the verdict (`same`, `compatible`, `unknown` or `diverged`) with each change, the notes, " +
			"and the constraints, dead ends, decisions and open questions of earlier handoffs that still stand. " +
			"It records the pickup and changes no file outside the store. REF may also be any Markdown file.",
		UsageText: "handoff pickup",
		Flags: withSharedFlags(
			agentFlag(),
			modelFlag(),
			boolFlag("peek", "record no pickup"),
			boolFlag("full", "print everything, also past 18,000 bytes"),
			boolFlag("strict", "exit 1 if the verdict is diverged or unknown"),
		),
		Action: inWorkspace(runPickup),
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
