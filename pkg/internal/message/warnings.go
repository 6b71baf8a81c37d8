package message

import (
	"fmt"

	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// MaxListed bounds how many warnings of one kind a call gives.
const MaxListed = 20

// FirstFew returns at most [MaxListed] items from the start of a list.
func FirstFew[T any](items []T) []T { return items[:min(len(items), MaxListed)] }

// Finding is a [protocol.Finding] that is still being put together.
type Finding struct{ protocol.Finding }

// NewFinding returns a finding whose message is its cause.
func NewFinding(code codes.Code, severity protocol.Severity, format string, args ...any) *Finding {
	message := fmt.Sprintf(format, args...)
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
	f.Remedy = fmt.Sprintf(format, args...)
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
		w.added = append(w.added, &Finding{f})
	}
}

// List returns the warnings so far, oldest first. It is never nil.
func (w *Warnings) List() []protocol.Finding {
	list := make([]protocol.Finding, len(w.added))
	for i, f := range w.added {
		list[i] = f.Finding
	}
	return list
}
