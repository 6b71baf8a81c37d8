// Command handoff moves a coding task from one AI agent to the next. README.md,
// beside this file, is its reference.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

func main() {
	// A closed pipe becomes a write error that can be explained, not a silent death.
	// Catching the signal instead would start two threads, which costs a millisecond.
	signal.Ignore(syscall.SIGPIPE)

	// A run that allocates less than 16 MB then never collects garbage, as BenchmarkTenThousandSnapshots needs.
	debug.SetGCPercent(400)

	os.Exit(run(context.Background(), os.Args[1:]))
}

// run is the whole program. It returns the exit status.
func run(ctx context.Context, words []string) int {
	c := &call{out: newPrinter(os.Stdout), err: newPrinter(os.Stderr)}
	c.err.follows = c.out
	app := newApp(c)
	c.line = sortWords(app, words)
	c.json = c.line.wantsJSON()

	status := c.reportError(app.RunContext(ctx, c.line.reordered()))
	if err := c.out.Flush(); err != nil {
		c.err.Printf("handoff: the output could not be written (%v); what the command did is done\n", err)
		status = max(status, int(handoff.Environment))
	}

	// Neither a client nor a shell must fail because of these, even for wrong usage.
	if cmd := c.line.command; cmd != nil && (cmd.Name == "hook" || cmd.Name == "__complete") {
		return 0
	}
	return status
}

// reportError prints the error that a command ended with, which may be nil, and
// returns the exit status. It is the one place where an error becomes a status.
func (c *call) reportError(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}

	failure, ok := errors.AsType[*handoff.Error](err)
	if !ok {
		failure = newError(handoff.Environment, codes.IO, err.Error())
	}

	if c.json && !c.printedJSON {
		c.printJSON(struct {
			Error *handoff.Error `json:"error"`
		}{Error: failure})
	}
	c.err.Paint(red, "handoff:")
	c.err.Printf(" %s\n", failure.Message)
	return int(failure.Kind)
}

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// refusedUnless returns the error of a command that has printed the outcome of its check.
func refusedUnless(ok bool) error {
	if ok {
		return nil
	}
	return exitStatus(handoff.Refused)
}

// newError returns an error that the CLI itself has found.
func newError(kind handoff.ErrorKind, code codes.Code, message string) *handoff.Error {
	return &handoff.Error{Kind: kind, Code: string(code), Message: message}
}

const seeCommands = "; `handoff --help` lists the commands"

// usageError returns the error for a wrong command line. It points to the
// command's help or, if there is no command, to the list of them.
func (c *call) usageError(format string, args ...any) error {
	pointer := seeCommands
	if cmd := c.line.command; cmd != nil {
		pointer = fmt.Sprintf(". Usage: %s; `handoff %s --help` says more", synopsis(cmd), cmd.Name)
	}
	return newError(handoff.Usage, codes.Usage, fmt.Sprintf(format, args...)+pointer)
}
