package main

import (
	"context"

	"github.com/handoff/handoff/pkg/install"
)

func uninstallCommand() *command {
	return &command{
		name:    "uninstall",
		group:   groupClients,
		summary: "Take away what install added",
		details: "A settings file gets its original bytes back if nothing else has changed it; " +
			"otherwise only handoff's entries go. " +
			"What another client still uses stays, " +
			"and another's skill or server that `install --force` replaced returns. " +
			"Your handoffs are not touched.",
		example: "handoff uninstall --client cursor",
		flags: []flagSpec{
			clientsFlag("all"),
			scopeFlag(),
			{name: "hooks", usage: "accepted as for install; the hooks go either way"},
			setupDryRunFlag(),
			{name: "force", usage: "remove skills that you edited too, and keep a backup"},
		},
		run: runUninstall,
	}
}

func runUninstall(ctx context.Context, c *call) error { return runSetup(ctx, c, install.Uninstall) }
