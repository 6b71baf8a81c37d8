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
		projectFlag,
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
	Usage:     "Answer a client's event (set up by install)",
	Description: "It reads the client's JSON from standard input, and always exits 0. " +
		"`start` tells a new conversation of this branch's task, or that the last one died, " +
		"and gives a compacted one its task back. " +
		"`save` answers every other event: it notes how a turn ended, says what could not be said at a start, " +
		"and suggests a handoff once the context or the quota is nearly used. " +
		"Neither writes a snapshot or records a pickup.",
	UsageText: "handoff hook start --client codex",
	Flags: []cli.Flag{
		stringFlag("client", "the `CLIENT` to assume if the input does not tell"),
		stringFlag("event", "the `EVENT` to assume if the input does not tell"),
		intFlag("auto", "ask the agent for a handoff at `PERCENT` of its context or quota"),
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
		Auto:   c.flags.Int("auto"),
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
