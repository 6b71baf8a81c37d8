package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/handoff/handoff/pkg/handoff"
)

// interruptible returns an action that calls run with a context that Ctrl-C
// cancels, so that it can remove its temporary files before the program ends.
func interruptible(run workspaceAction) workspaceAction {
	return func(ctx context.Context, c *call, w *handoff.Workspace) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return run(ctx, c, w)
	}
}
