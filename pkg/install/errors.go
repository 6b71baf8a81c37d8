package install

import (
	"errors"
	"fmt"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// newError returns an error that ends a call. Its underlying error is the one
// that cause wraps, if any. The remedy may be empty.
func newError(kind handoff.ErrorKind, code codes.Code, cause error, remedy string) error {
	return &handoff.Error{
		Kind:    kind,
		Code:    string(code),
		Message: message.Advise(cause.Error(), remedy),
		Cause:   cause.Error(),
		Remedy:  remedy,
		Err:     errors.Unwrap(cause),
	}
}

// ioError returns a failure of the system for which we know no remedy.
func ioError(format string, args ...any) error {
	return newError(handoff.Environment, codes.IO, fmt.Errorf(format, args...), "")
}

// placeError concerns one place only. It does not end the call, but is listed
// as a [Problem] with the same code and message.
type placeError struct {
	code    codes.Code
	message string
}

func (e placeError) Error() string { return e.message }

func placeErrorf(code codes.Code, format string, args ...any) error {
	return placeError{code: code, message: fmt.Sprintf(format, args...)}
}

// newProblem describes an error at a place. Any error but a [placeError] is
// taken for a failure of the file system.
func newProblem(p *place, severity string, err error) Problem {
	described, ok := errors.AsType[placeError](err)
	if !ok {
		described.code = codes.FileError
		described.message = fmt.Sprintf(
			"%s is left alone: %v; check its permissions and the free space, then try again", p.path, err)
	}
	return Problem{
		Code:     string(described.code),
		Severity: severity,
		Message:  described.message,
		Path:     p.path,
		Clients:  p.clients(),
	}
}
