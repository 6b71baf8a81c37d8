package main

import (
	"context"
	"os"

	"github.com/handoff/handoff/pkg/hook"
)

func hookCommand() *command {
	return &command{
		name:    "hook",
		group:   groupClients,
		usage:   "start|save",
		minArgs: 1,
		maxArgs: 1,
		summary: "Answer a client's event (set up by install --hooks)",
		details: "It reads the client's JSON from standard input, and always exits 0. " +
			"`start` tells a new conversation that a handoff waits, or that the last one ended at a limit. " +
			"`save` notes how a turn ended, and suggests a handoff once the context or the quota is past 85%. " +
			"Neither writes or loads a snapshot.",
		example: "handoff hook start --client codex",
		flags: []flagSpec{
			{
				name:     "client",
				kind:     stringFlag,
				usage:    "the `CLIENT` to assume if the input does not tell",
				complete: completeClientsOrAll,
			},
			{name: "event", kind: stringFlag, usage: "the `EVENT` to assume if the input does not tell"},
		},
		noProject:  true,
		noJSON:     true,
		neverFails: true,
		run:        runHook,
	}
}

func runHook(ctx context.Context, c *call) error {
	if isTerminal(os.Stdin) {
		return usageError(c.command, "a hook reads a client's JSON from a pipe")
	}

	opts := hook.Options{
		Input:  os.Stdin,
		Output: c.out.buffer,
		Client: c.flags.String("client"),
		Event:  c.flags.String("event"),
	}
	switch name := c.firstArg(); name {
	case "start":
		return hook.Start(ctx, opts)
	case "save":
		return hook.Save(ctx, opts)
	default:
		return usageError(c.command, "%q is not a hook", name)
	}
}
