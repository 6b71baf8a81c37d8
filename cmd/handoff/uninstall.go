package main

import "github.com/handoff/handoff/pkg/install"

func uninstallCommand() *command {
	return &command{
		name: "uninstall", group: groupClients,
		summary: "Take away what install added",
		details: "A settings file gets its original bytes back if nothing else has changed it; otherwise only handoff's entries go. What another client still uses stays, and what `install --force` replaced returns. Your handoffs are not touched.",
		example: "handoff uninstall --client cursor",
		flags:   setupFlags("all", "accepted as for install; the hooks go either way", "remove skills that you edited too, and keep a backup"),
		run:     func(c *call) error { return c.setUp(install.Uninstall) },
	}
}
