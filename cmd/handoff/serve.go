package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/mcpserver"
)

func serveCommand() *command {
	return &command{
		name: "serve", group: groupClients, noJSON: true,
		summary: "Run the MCP server on standard input and output",
		details: "Clients start it themselves, once `handoff install` has registered it. Its tools create, load, list and search handoffs and show their lineage. It finds the project anew for each call.",
		example: "handoff serve",
		flags:   []cli.Flag{&cli.StringFlag{Name: "prefix", Usage: "start the tools' names with `WORD` (default: handoff); passoff gives Passoff's names"}},
		run: func(c *call) error {
			if isTerminal(os.Stdin) {
				c.note("Waiting for an MCP client on standard input. `handoff install` sets clients up to start this.")
			}
			return mcpserver.Serve(c.ctx, os.Stdin, os.Stdout, mcpserver.Options{
				Prefix: c.String("prefix"), Project: c.String("project"),
			})
		},
	}
}
