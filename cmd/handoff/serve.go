package main

import (
	"context"
	"os"

	"github.com/handoff/handoff/pkg/mcpserver"
)

func serveCommand() *command {
	return &command{
		name:    "serve",
		group:   groupClients,
		summary: "Run the MCP server on standard input and output",
		details: "Clients start it themselves, once `handoff install` has registered it. " +
			"Its tools create, load, list and search handoffs, show their lineage, and finish a task. " +
			"It finds the project anew for each call.",
		example: "handoff serve",
		flags: []flagSpec{
			{
				name:  "prefix",
				kind:  stringFlag,
				usage: "start the tools' names with `WORD` (default: handoff); passoff gives Passoff's names",
			},
		},
		noJSON: true,
		run:    runServe,
	}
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
