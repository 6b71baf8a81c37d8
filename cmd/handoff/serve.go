package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/hook"
	"github.com/handoff/handoff/pkg/mcpserver"
)

var serveCommand = &cli.Command{
	Name:  "serve",
	Usage: "Run the MCP server on standard input and output",
	Description: "Clients start it themselves, once `handoff install` has registered it. " +
		"Its tools create, load, list and search handoffs, show their lineage, and finish a task. " +
		"It finds the project anew for each call.",
	UsageText: "handoff serve",
	Flags: []cli.Flag{
		stringFlag("prefix",
			"start the tools' names with `WORD` (default: handoff); passoff gives Passoff's names"),
		projectFlag(),
	},
	Action: action(runServe),
}

func runServe(ctx context.Context, c *call) error {
	if isTerminal(os.Stdin) {
		c.note("Waiting for an MCP client on standard input. `handoff install` sets clients up to start this.")
	}
	return mcpserver.Serve(ctx, os.Stdin, os.Stdout, mcpserver.Options{
		Prefix:  c.flags.String("prefix"),
		Project: c.flags.String("project"),
	})
}

var hookCommand = &cli.Command{
	Name:      "hook",
	ArgsUsage: "start|save",
	Usage:     "Answer a client's event (set up by install --hooks)",
	Description: "It reads the client's JSON from standard input, and always exits 0. " +
		"`start` tells a new conversation that a handoff waits, or that the last one ended at a limit. " +
		"`save` notes how a turn ended, and suggests a handoff once the context or the quota is past 85%. " +
		"Neither writes or loads a snapshot.",
	UsageText: "handoff hook start --client codex",
	Flags: []cli.Flag{
		stringFlag("client", "the `CLIENT` to assume if the input does not tell"),
		stringFlag("event", "the `EVENT` to assume if the input does not tell"),
	},
	Action: action(runHook),
}

func runHook(ctx context.Context, c *call) error {
	if isTerminal(os.Stdin) {
		return c.usageError("a hook reads a client's JSON from a pipe")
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
		return c.usageError("%q is not a hook", name)
	}
}
