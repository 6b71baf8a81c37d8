package install

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/secrets"
)

// Settings hold secrets that no scanner knows, so a diff shows little of what
// stands around a change.
const (
	diffContextLines = 1
	// A line of more than maxDiffLine bytes is cut to excerptSize bytes.
	maxDiffLine = 400
	excerptSize = 200
)

// fileDiff returns the change to a file as a unified diff, with known kinds of
// secret hidden. It returns "" unless the job is a dry run.
func (j *job) fileDiff(path string, old, content []byte) string {
	if !j.DryRun {
		return ""
	}
	before, after, skipped := changedPart(old, content)

	// This fails only for edits that do not fit the text, and these were made from it.
	diff, _ := udiff.ToUnified(path, path, before, udiff.Lines(before, after), diffContextLines)
	lines := strings.Split(secrets.RedactLines(diff), "\n")
	for i, line := range lines {
		lines[i] = shortenDiffLine(shiftHunk(line, skipped))
	}
	return strings.Join(lines, "\n")
}

// changedPart returns two texts without most of the lines that they start and end with alike, which
// a diff would take much memory for. skipped counts those that are left out at the start.
func changedPart(old, content []byte) (before, after string, skipped int) {
	const keptBytes = 4 << 10
	shorter := min(len(old), len(content))
	start := 0
	for start < shorter && old[start] == content[start] {
		start++
	}
	tail := 0
	for tail < shorter-start && old[len(old)-1-tail] == content[len(content)-1-tail] {
		tail++
	}

	start = bytes.LastIndexByte(old[:max(start-keptBytes, 0)], '\n') + 1
	_, end, _ := bytes.Cut(old[len(old)-max(tail-keptBytes, 0):], []byte("\n"))
	before = string(old[start : len(old)-len(end)])
	after = string(content[start : len(content)-len(end)])
	return before, after, bytes.Count(old[:start], []byte("\n"))
}

// shiftHunk adds to the line numbers in a hunk's header. It returns any other line as it is.
func shiftHunk(line string, by int) string {
	const header = "@@ -%d,%d +%d,%d @@"
	var from, fromCount, to, toCount int
	if _, err := fmt.Sscanf(line, header, &from, &fromCount, &to, &toCount); err != nil {
		return line
	}
	return fmt.Sprintf(header, from+by, fromCount, to+by, toCount)
}

// shortenDiffLine cuts a long line, such as a minified file's only one, down to
// its sign and an excerpt. The excerpt shows our entry, or else the line's end.
func shortenDiffLine(line string) string {
	if len(line) <= maxDiffLine {
		return line
	}

	start := len(line) - excerptSize
	if entry := strings.LastIndex(line, `"`+serverName+`"`); entry > 0 {
		start = min(start, entry)
	}
	excerpt := strings.ToValidUTF8(line[start:start+excerptSize], "")
	return line[:1] + "…" + excerpt + "…"
}

// skillDiff joins the [job.fileDiff] of every file of the skill in the folder dir.
func (j *job) skillDiff(dir string, before, after skillFiles) string {
	names := appendNew(slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(before))...)

	var diff strings.Builder
	for _, name := range names {
		diff.WriteString(j.fileDiff(filepath.Join(dir, name), []byte(before[name]), []byte(after[name])))
	}
	return diff.String()
}
