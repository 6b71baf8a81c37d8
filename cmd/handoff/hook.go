package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/hook"
)

func hookCommand() *command {
	cmd := &command{
		name: "hook", group: groupClients, usage: "start|save", minArgs: 1, maxArgs: 1,
		summary: "Answer a client's event (set up by install --hooks)",
		details: "It reads the client's JSON from standard input, and always exits 0. `start` tells a new conversation that a handoff waits, or that the last one ended at a limit. " +
			"`save` notes how a turn ended, and suggests a handoff once the context or the quota is past 85%. Neither writes or loads a snapshot.",
		example: "handoff hook start --client codex",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "client", Usage: "the `CLIENT` to assume if the input does not tell"},
			&cli.StringFlag{Name: "event", Usage: "the `EVENT` to assume if the input does not tell"},
		},
		noProject: true, noJSON: true, neverFails: true,
	}
	cmd.run = func(c *call) error {
		opts := hook.Options{Input: os.Stdin, Output: c.out.w, Client: c.String("client"), Event: c.String("event")}
		switch {
		case isTerminal(os.Stdin):
			return usageError(cmd, "a hook reads a client's JSON from a pipe")
		case c.arg() == "start":
			return hook.Start(c.ctx, opts)
		case c.arg() == "save":
			return hook.Save(c.ctx, opts)
		}
		return usageError(cmd, "%q is not a hook", c.arg())
	}
	return cmd
}
