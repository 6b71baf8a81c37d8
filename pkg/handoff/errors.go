package handoff

import (
	"errors"
	"fmt"
)

// ErrorKind says whose problem an [Error] is. Its value is the exit status of
// the handoff command.
type ErrorKind int

// The kinds of error.
const (
	Refused     ErrorKind = 1 // a check failed or the action was refused
	Usage       ErrorKind = 2 // the request makes no sense
	NotFound    ErrorKind = 3 // the thing asked for does not exist
	Environment ErrorKind = 4 // the disk, permissions or git failed
)

// Error is a failure with a stable code and a message that names the cause and
// the remedy. Any other error from this package is of the kind [Environment].
type Error struct {
	Kind    ErrorKind `json:"-"`
	Code    string    `json:"code"`
	Message string    `json:"message"`
	// Cause and Remedy are the two parts of Message, for a front end that has a
	// remedy of its own to offer. Remedy may be empty, and may name a command or
	// a flag of the CLI.
	Cause  string `json:"-"`
	Remedy string `json:"remedy,omitempty"`
	// Err is the underlying error, if there is one.
	Err error `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// fail builds an [Error]. As in fmt.Errorf, %w names the underlying error.
func fail(kind ErrorKind, code, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Code: code, Message: err.Error(), Err: errors.Unwrap(err)}
}
