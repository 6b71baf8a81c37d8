package main

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/install"
)

func installCommand() *command {
	return &command{
		name:    "install",
		group:   groupClients,
		summary: "Set up the skills and the MCP server in your agent clients",
		details: "Only handoff's own entries change; run it again after an upgrade. " +
			"They go into the file that each client already reads, and no file is created that would hide another. " +
			"A file that cannot be parsed, or a skill that is not ours or that you edited, is left alone and named. " +
			"The rest goes ahead, and the exit status is 1.\n\n" +
			"The clients are " + strings.Join(install.Clients(), ", ") + ".",
		example: "handoff install --client claude,codex",
		flags: []flagSpec{
			clientsFlag("those found on this machine"),
			scopeFlag(),
			{name: "hooks", usage: "add the hooks too"},
			setupDryRunFlag(),
			{name: "force", usage: "replace skills and servers of the same name, and keep a backup"},
		},
		run: runInstall,
	}
}

func runInstall(ctx context.Context, c *call) error { return runSetup(ctx, c, install.Install) }
