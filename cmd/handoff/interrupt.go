package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

// interruptible returns an action that calls run with a context that Ctrl-C
// cancels, so that it can remove its temporary files before the program ends.
func interruptible(run workspaceAction) workspaceAction {
	return func(ctx context.Context, c *call, w *handoff.Workspace) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()

		err := run(ctx, c, w)
		if err != nil && ctx.Err() != nil {
			return newError(handoff.Refused, codes.Interrupted, "interrupted; running it again is safe")
		}
		return err
	}
}
