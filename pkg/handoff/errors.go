package handoff

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// ErrorKind says whose problem an [Error] is. Its value is the exit status of
// the handoff command.
type ErrorKind int

// The kinds of error. Each can be the target of [errors.Is].
const (
	Refused     ErrorKind = 1 // a check failed or the action was refused
	Usage       ErrorKind = 2 // the request makes no sense
	NotFound    ErrorKind = 3 // the thing asked for does not exist
	Environment ErrorKind = 4 // the disk, permissions or git failed
)

// Error names the kind.
func (k ErrorKind) Error() string {
	switch k {
	case Refused:
		return "refused"
	case Usage:
		return "wrong usage"
	case NotFound:
		return "not found"
	}
	return "the environment failed"
}

// Error is a failure with a stable code and a message that names the cause and
// the remedy. [errors.Is] tests for its kind, for its code, which package [codes]
// names, and for the underlying error:
//
//	errors.Is(err, handoff.NotFound)
//	errors.Is(err, codes.NoHandoff)
//	errors.Is(err, context.Canceled)
//
// The only other errors from this package are those of a caller's own callbacks.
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

// Is reports whether the target is the error's [ErrorKind] or its [codes.Code].
func (e *Error) Is(target error) bool { return target == e.Kind || target == codes.Code(e.Code) }

// callbackError holds the error of a caller's own function, which is returned as it is.
type callbackError struct{ error }

func fromCallback(err error) error {
	if err == nil {
		return nil
	}
	return callbackError{err}
}

// publicError turns a call's error, if there is one, into an [*Error].
func publicError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// A callback that gave up because the call was cancelled has no cause of its own.
	if own, ok := errors.AsType[callbackError](err); ok && !errors.Is(own.error, ctx.Err()) {
		return own.error
	}
	return newError(message.From(ctx, err))
}

func newError(e *message.Error) *Error {
	return &Error{
		Kind:    ErrorKind(e.Kind),
		Code:    string(e.Code),
		Message: e.Error(),
		Cause:   e.Cause,
		Remedy:  e.Remedy,
		Err:     e.Err,
	}
}
