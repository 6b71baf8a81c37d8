// Package message is how the library's parts speak to a user: an [Error] ends a call, and [Warnings] do
// not. It also has the small pieces that messages are made of, which keep a user's text from becoming
// markup or a command.
package message

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Kind says whose problem an error is. Its value is the command's exit status.
type Kind int

// The kinds of error.
const (
	KindRefused     Kind = 1
	KindUsage       Kind = 2
	KindNotFound    Kind = 3
	KindEnvironment Kind = 4
)

// Error is a failure that the library hands to its caller as a handoff.Error.
type Error struct {
	Kind Kind
	Code codes.Code
	// Cause says what is wrong. Remedy says what to do about it, and may be empty.
	Cause, Remedy string
	// Err is the underlying error, if there is one.
	Err error
}

// Refused returns the error for a check that failed or an action that was
// refused. In all four constructors, %w names the underlying error.
func Refused(code codes.Code, format string, args ...any) *Error {
	return newError(KindRefused, code, fmt.Errorf(format, args...))
}

// Usage returns the error for a request that makes no sense.
func Usage(code codes.Code, format string, args ...any) *Error {
	return newError(KindUsage, code, fmt.Errorf(format, args...))
}

// NotFound returns the error for a thing that does not exist.
func NotFound(code codes.Code, format string, args ...any) *Error {
	return newError(KindNotFound, code, fmt.Errorf(format, args...))
}

// Environment returns the error for a failure of the disk, of permissions or of git.
func Environment(code codes.Code, format string, args ...any) *Error {
	return newError(KindEnvironment, code, fmt.Errorf(format, args...))
}

func newError(kind Kind, code codes.Code, cause error) *Error {
	return &Error{Kind: kind, Code: code, Cause: cause.Error(), Err: errors.Unwrap(cause)}
}

// From gives any failure of a call a kind and a code. Once the call's context has
// ended, that is the cause, whichever step noticed it. Otherwise an error that is
// not an [Error] comes from the disk or from git.
func From(ctx context.Context, err error) *Error {
	known, isKnown := errors.AsType[*Error](err)
	switch {
	case isKnown && (ctx.Err() == nil || known.Code == codes.Interrupted):
		return known
	case ctx.Err() != nil:
		return Refused(codes.Interrupted, "interrupted (%w)", ctx.Err()).WithRemedy("running it again is safe")
	}
	return Environment(codes.IO, "%w", err)
}

// After returns the same error, with some words and a colon before its cause.
func (e *Error) After(words string) *Error {
	prefixed := *e
	prefixed.Cause = words + ": " + e.Cause
	return &prefixed
}

// Reword returns an error of the same kind and code, with another cause and no remedy.
func (e *Error) Reword(format string, args ...any) *Error {
	return newError(e.Kind, e.Code, fmt.Errorf(format, args...))
}

// WithRemedy sets the remedy, and returns the same error.
func (e *Error) WithRemedy(format string, args ...any) *Error {
	e.Remedy = Advicef(format, args...)
	return e
}

// Advise joins a cause and its remedy into one message. The remedy continues the
// cause's sentence, unless that has ended or has several lines.
func Advise(cause, remedy string) string {
	switch {
	case remedy == "":
		return cause
	case strings.Contains(cause, "\n"):
		return cause + "\n" + remedy
	case strings.HasSuffix(cause, "."):
		return cause + " " + remedy
	}
	return cause + "; " + remedy
}

// Error returns the cause and the remedy as one message.
func (e *Error) Error() string { return Advise(e.Cause, e.Remedy) }

// Unwrap returns the underlying error.
func (e *Error) Unwrap() error { return e.Err }

// Is lets [errors.Is] test for the error's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// MaxListed bounds how many warnings of one kind a call gives.
const MaxListed = 20

// FirstFew returns at most [MaxListed] items from the start of a list.
func FirstFew[T any](items []T) []T { return lists.First(items, MaxListed) }

// Finding is a [protocol.Finding] that is still being put together.
type Finding struct{ protocol.Finding }

// NewFinding returns a finding whose message is its cause.
func NewFinding(code codes.Code, severity protocol.Severity, format string, args ...any) *Finding {
	message := Advicef(format, args...)
	return &Finding{protocol.Finding{Code: string(code), Severity: severity, Message: message}}
}

// In names the file that the finding is about, and returns the same finding.
func (f *Finding) In(path string) *Finding { return f.At(path, 0) }

// At names the file and the line that the finding is about, and returns the same finding.
func (f *Finding) At(path string, line int) *Finding {
	f.Path = path
	f.Line = line
	return f
}

// WithRemedy adds a remedy to the message, and returns the same finding.
func (f *Finding) WithRemedy(format string, args ...any) *Finding {
	f.Cause = f.Message
	f.Remedy = Advicef(format, args...)
	f.Message = Advise(f.Cause, f.Remedy)
	return f
}

// Warnings collects the problems that do not stop a call. They are only ever
// added: code that must know what happened asks the part that it happened in.
// The zero value is empty. It is not safe for concurrent use.
type Warnings struct{ added []*Finding }

// Add adds a warning, and returns it so that its place and its remedy can be set.
func (w *Warnings) Add(code codes.Code, format string, args ...any) *Finding {
	f := NewFinding(code, protocol.SeverityWarning, format, args...)
	w.added = append(w.added, f)
	return f
}

// Include adds findings that were made elsewhere, as warnings.
func (w *Warnings) Include(findings ...protocol.Finding) {
	for _, f := range findings {
		f.Severity = protocol.SeverityWarning
		if rest, suggests := strings.CutPrefix(f.Remedy, "`handoff "); suggests {
			f.Remedy = Advicef("`handoff %s", rest)
			f.Message = Advise(f.Cause, f.Remedy)
		}
		w.added = append(w.added, &Finding{f})
	}
}

// List returns the warnings so far, oldest first. It is never nil.
func (w *Warnings) List() []protocol.Finding {
	return lists.Map(w.added, func(f *Finding) protocol.Finding { return f.Finding })
}
