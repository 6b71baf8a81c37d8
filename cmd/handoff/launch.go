package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func launchFlag() cli.Flag {
	return &cli.StringFlag{Name: "launch", Usage: "start `CLIENT` in the workspace with the prompt, and exit with its status"}
}

// launching adapts an action that prints a prompt, so that --launch is checked
// before it and carried out after it.
func launching(action func(*call, *handoff.Workspace) (*handoff.Prompt, error)) func(*call) error {
	return inWorkspace(func(c *call, w *handoff.Workspace) (err error) {
		var launcher *handoff.Launcher
		if c.IsSet("launch") {
			for _, name := range []string{"json", "list", "dry-run"} {
				if c.Bool(name) {
					return usageError(nil, "--launch and --%s do not go together", name)
				}
			}
			if launcher, err = handoff.NewLauncher(c.String("launch")); err != nil {
				return err
			}
		}
		p, err := action(c, w)
		if err != nil || launcher == nil {
			return err
		}
		_ = c.out.Flush()
		status, err := launcher.Run(c.ctx, p)
		if err != nil {
			return err
		}
		return exitStatus(status)
	})
}
