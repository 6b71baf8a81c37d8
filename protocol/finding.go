package protocol

import (
	"fmt"

	"github.com/handoff/handoff/protocol/codes"
)

// Severity says how much a [Finding] matters.
type Severity string

// The severities. The comments give their meaning for a file. In drift, they stand
// for the verdicts diverged, unknown and compatible.
const (
	SeverityError   Severity = "error"   // the file is not a valid snapshot
	SeverityWarning Severity = "warning" // it is usable, but deserves a correction
	SeverityInfo    Severity = "info"    // nothing is wrong
)

// Finding is one result of a check.
type Finding struct {
	// Code is stable and in kebab case. Package [codes] lists them all.
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	// Message names the cause and, if there is one, the remedy.
	Message string `json:"message"`
	// Path is the file concerned. This package leaves it empty.
	Path string `json:"path,omitempty"`
	// Line counts from 1, and is 0 where no line applies.
	Line int `json:"line,omitempty"`
	// Cause and Remedy are the two parts of Message, for a front end that has a
	// remedy of its own to offer. Both are empty if Message has no such parts.
	Cause  string `json:"-"`
	Remedy string `json:"-"`
}

// Is reports whether the finding has the given code.
func (f Finding) Is(code codes.Code) bool { return f.Code == string(code) }

// fail adds a finding that makes the file invalid.
func (s *Snapshot) fail(code codes.Code, line int, format string, args ...any) {
	s.add(SeverityError, code, line, format, args...)
}

// failWithRemedy is fail for a remedy that names a command of the CLI. The remedy is
// also kept apart, so that another front end can offer its own.
func (s *Snapshot) failWithRemedy(code codes.Code, line int, cause, remedy string) {
	s.Findings = append(s.Findings, Finding{
		Code: string(code), Severity: SeverityError, Line: line,
		Message: cause + "; " + remedy, Cause: cause, Remedy: remedy,
	})
}

// warn adds a finding that leaves the file valid.
func (s *Snapshot) warn(code codes.Code, line int, format string, args ...any) {
	s.add(SeverityWarning, code, line, format, args...)
}

// add adds a finding, unless there are already maxRepeats of its code.
func (s *Snapshot) add(severity Severity, code codes.Code, line int, format string, args ...any) {
	const maxRepeats = 20

	repeats := 0
	for _, earlier := range s.Findings {
		if earlier.Is(code) {
			repeats++
		}
	}
	if repeats < maxRepeats {
		f := Finding{Code: string(code), Severity: severity, Line: line, Message: fmt.Sprintf(format, args...)}
		s.Findings = append(s.Findings, f)
	}
}
