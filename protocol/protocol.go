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

// SentWorkspace is the workspace of a snapshot's copy on a sent branch, which names no path of its sender's.
const SentWorkspace = "."

// ErrTooLarge is wrapped by the error for input past a limit, whose message
// names that limit.
var ErrTooLarge = errors.New("the snapshot is too large")

// checkBytes returns an error if a file of the given size is past [MaxBytes].
func checkBytes(size int) error {
	if size > MaxBytes {
		return fmt.Errorf("%w: the limit is 1 MiB; name files and logs instead of pasting them", ErrTooLarge)
	}
	return nil
}

// checkLines returns an error if the text of a file is past [MaxLines].
func checkLines(text string) error {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines > MaxLines {
		return fmt.Errorf("%w: it has %d lines and the limit is 50,000 lines; "+
			"name files and logs instead of pasting them", ErrTooLarge, lines)
	}
	return nil
}

// checkFrontmatterBytes returns an error if frontmatter of the given size is past [MaxFrontmatterBytes].
func checkFrontmatterBytes(size int) error {
	if size > MaxFrontmatterBytes {
		return fmt.Errorf("%w: the limit for frontmatter is 64 KiB; move long text into the body", ErrTooLarge)
	}
	return nil
}
