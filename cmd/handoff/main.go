// Command handoff moves a coding task from one AI agent to the next. README.md,
// beside this file, is its reference.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

func main() {
	// A closed pipe becomes a write error that can be explained, not a silent death.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// Most runs end before they have allocated 12 MB, and then never collect.
	debug.SetGCPercent(300)
	os.Exit(run(context.Background(), os.Args[1:]))
}

// run is the whole program, and the one place where errors become an exit status.
func run(ctx context.Context, args []string) int {
	c := &call{ctx: ctx, out: newPrinter(os.Stdout), err: newPrinter(os.Stderr)}
	line, err := parse(args)
	c.json = line.json
	if err == nil {
		err = c.dispatch(line)
	}
	status := c.report(err)
	if err := c.out.Flush(); err != nil {
		c.err.Printf("handoff: the output could not be written (%v); what the command did is done\n", err)
		status = max(status, int(handoff.Environment))
	}
	_ = c.err.Flush()
	if line.command != nil && line.command.neverFails {
		return 0
	}
	return status
}

func (c *call) dispatch(line commandLine) error {
	cmd := line.command
	switch {
	case line.help:
		c.out.Print(help(cmd))
		return nil
	case line.version:
		return c.result(struct {
			Version string `json:"version"`
		}{handoff.Version}, nil, func() { c.out.Printf("handoff %s\n", handoff.Version) })
	case cmd.maxArgs != many && len(line.args) > cmd.maxArgs:
		return usageError(cmd, "%q is one argument too many", line.args[cmd.maxArgs])
	case len(line.args) < cmd.minArgs:
		return usageError(cmd, "an argument is missing")
	}
	c.args, c.dashes = line.args, line.dashes
	app := &cli.App{
		Name: "handoff", Flags: cmd.allFlags(), HideHelp: true, HideHelpCommand: true, DisableSliceFlagSeparator: true,
		Writer: io.Discard, ExitErrHandler: func(*cli.Context, error) {},
		OnUsageError: func(_ *cli.Context, err error, _ bool) error { return usageError(cmd, "%v", err) },
		Action: func(flags *cli.Context) error {
			c.Context = flags
			return cmd.run(c)
		},
	}
	return app.RunContext(c.ctx, append([]string{"handoff"}, line.flags...))
}

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func (c *call) report(err error) int {
	var status exitStatus
	if err == nil || errors.As(err, &status) {
		return int(status)
	}
	e := &handoff.Error{Kind: handoff.Environment, Code: "io", Message: err.Error()}
	errors.As(err, &e)
	if c.json && !c.printedJSON {
		c.printJSON(struct {
			Error *handoff.Error `json:"error"`
		}{e})
	}
	_ = c.out.Flush()
	c.err.Paint(red, "handoff:")
	c.err.Printf(" %s\n", e.Message)
	return int(e.Kind)
}

func usageError(cmd *command, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if cmd == nil || cmd.name == "" {
		message += "; `handoff --help` lists the commands"
	} else {
		message += fmt.Sprintf(". Usage: %s; `handoff %s --help` says more", cmd.synopsis(), cmd.name)
	}
	return &handoff.Error{Kind: handoff.Usage, Code: "usage", Message: message}
}
