package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/handoff/handoff/pkg/handoff"
)

func launchFlag() flagSpec {
	return flagSpec{
		name:     "launch",
		kind:     stringFlag,
		usage:    "start `CLIENT` in the workspace with the prompt, and exit with its status",
		complete: completeClients,
	}
}

// flagsAgainstLaunch are those with which a command has no prompt to start a client with.
var flagsAgainstLaunch = []string{"json", "list", "dry-run"}

// A promptAction is an action that prints a prompt, and returns it. It may
// return no prompt only if one of [flagsAgainstLaunch] is set.
type promptAction func(context.Context, *call, *handoff.Workspace) (*handoff.Prompt, error)

// withLaunch returns an action that calls run and then, under --launch, starts
// the client with its prompt. The client is looked for first, so that nothing
// is written if it cannot be started.
func withLaunch(run promptAction) workspaceAction {
	return func(ctx context.Context, c *call, w *handoff.Workspace) error {
		if !c.flags.IsSet("launch") {
			_, err := run(ctx, c, w)
			return err
		}

		launcher, err := c.findLauncher()
		if err != nil {
			return err
		}
		prompt, err := run(ctx, c, w)
		if err != nil {
			return err
		}

		_ = c.out.Flush()
		// A client would inherit that this signal is ignored, but not that it is caught.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		status, err := launcher.Run(ctx, prompt)
		if err != nil {
			return err
		}
		return exitStatus(status)
	}
}

// findLauncher checks that --launch fits the other flags, and finds the client that it names.
func (c *call) findLauncher() (*handoff.Launcher, error) {
	for _, name := range flagsAgainstLaunch {
		if c.flags.Bool(name) {
			return nil, usageError(nil, "--launch and --%s do not go together", name)
		}
	}
	return handoff.NewLauncher(c.flags.String("launch"))
}
