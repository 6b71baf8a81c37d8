package main

import (
	"errors"
	"fmt"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol/codes"
)

// newError returns an error that the CLI itself has found.
func newError(kind handoff.ErrorKind, code codes.Code, message string) *handoff.Error {
	return &handoff.Error{Kind: kind, Code: string(code), Message: message}
}

// usageError returns the error for a wrong command line. It points to the help
// of cmd, or to the list of commands if cmd is nil or has no name.
func usageError(cmd *command, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if cmd == nil || cmd.isDefault() {
		message += "; `handoff --help` lists the commands"
	} else {
		message += fmt.Sprintf(". Usage: %s; `handoff %s --help` says more", cmd.synopsis(), cmd.name)
	}
	return newError(handoff.Usage, codes.Usage, message)
}

// exitStatus is the error of a command that has already said all there is to say.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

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
	_ = c.out.Flush()
	c.err.Paint(red, "handoff:")
	c.err.Printf(" %s\n", failure.Message)
	return int(failure.Kind)
}
