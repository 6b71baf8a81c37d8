// Package protocol reads, writes and checks handoff snapshots: Markdown files
// with YAML frontmatter that carry a coding task from one agent to the next.
// SPEC.md, beside this package, defines the format.
//
// Reading is lenient, because agents write snapshots by hand, and safe on
// untrusted input: within the limits, time and memory are linear. Writing is
// strict. The package does no I/O.
package protocol

import (
	"errors"
	"fmt"
	"strings"

	"github.com/handoff/handoff/protocol/codes"
)

// Version is the handoff_version that this package reads and writes.
const Version = 1

// The limits of a snapshot.
const (
	MaxBytes            = 1 << 20  // the whole file
	MaxLines            = 50000    // the whole file
	MaxFrontmatterBytes = 64 << 10 // between the two --- lines
	AdvisedBytes        = 16 << 10 // a larger snapshot is valid, but costs its reader
	MaxTitleLength      = 120      // in characters
	MaxTaskLength       = 60       // in characters
)

// Where snapshots are kept.
const (
	StoreDir   = ".agent/handoff" // relative to the workspace, with forward slashes
	LatestName = "latest.md"      // in StoreDir, a copy of the newest snapshot
)

// ErrTooLarge is wrapped by the error for input past a limit, whose message
// names that limit.
var ErrTooLarge = errors.New("the snapshot is too large")

// Severity says how much a [Finding] matters.
type Severity string

// The severities.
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
	// Message names the cause and the remedy.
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

// maxRepeats bounds how many findings of one code a file can cause.
const maxRepeats = 20

// report collects findings.
type report struct {
	findings []Finding
	counts   map[string]int
}

func (r *report) fail(code string, line int, format string, args ...any) {
	r.add(SeverityError, code, line, format, args...)
}

func (r *report) warn(code string, line int, format string, args ...any) {
	r.add(SeverityWarning, code, line, format, args...)
}

func (r *report) add(severity Severity, code string, line int, format string, args ...any) {
	if r.counts == nil {
		r.counts = map[string]int{}
	}
	if r.counts[code]++; r.counts[code] <= maxRepeats {
		r.findings = append(r.findings, Finding{Code: code, Severity: severity, Line: line, Message: fmt.Sprintf(format, args...)})
	}
}

func checkBytes(n int) error {
	if n > MaxBytes {
		return fmt.Errorf("%w: the limit is 1 MiB; name files and logs instead of pasting them", ErrTooLarge)
	}
	return nil
}

func checkLines(text string) error {
	if n := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; n > MaxLines {
		return fmt.Errorf("%w: it has %d lines and the limit is 50,000 lines; name files and logs instead of pasting them", ErrTooLarge, n)
	}
	return nil
}

func checkFrontmatter(n int) error {
	if n > MaxFrontmatterBytes {
		return fmt.Errorf("%w: the limit for frontmatter is 64 KiB; move long text into the body", ErrTooLarge)
	}
	return nil
}
