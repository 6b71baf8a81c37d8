package install

import (
	"bytes"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// Result is what [Install] or [Uninstall] did, or in a dry run would do.
type Result struct {
	Scope    Scope     `json:"scope"`
	DryRun   bool      `json:"dry_run"`
	Clients  []Client  `json:"clients"`
	Changes  []Change  `json:"changes"`
	Problems []Problem `json:"problems"`
}

// OK reports whether everything that was asked for was done.
func (r *Result) OK() bool { return noErrors(r.Problems) }

func noErrors(problems []Problem) bool {
	return !slices.ContainsFunc(problems, func(p Problem) bool { return p.Severity == severityError })
}

// report lists each problem, unless one with its code and its message is listed.
func (r *Result) report(problems ...Problem) {
	for _, problem := range problems {
		isSame := func(listed Problem) bool { return listed.Code == problem.Code && listed.Message == problem.Message }
		if !slices.ContainsFunc(r.Problems, isSame) {
			r.Problems = append(r.Problems, problem)
		}
	}
}

// Client is one of the clients that a run covered.
type Client struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	// Invoke is what a person types there to hand off.
	Invoke string `json:"invoke,omitempty"`
	// Notes say what a person must still know or do.
	Notes []string `json:"notes"`
}

// Part is one of the things that a client is given.
type Part string

// The parts.
const (
	Skill  Part = "skill"
	Server Part = "server"
	Hooks  Part = "hooks"
	// Program is the lasting copy of a binary that may vanish, such as one in the cache of npx.
	Program Part = "program"
)

// Action is what happened to handoff's part of a file or a folder.
type Action string

// The actions.
const (
	Added     Action = "added"
	Updated   Action = "updated"
	Replaced  Action = "replaced" // by force, with a backup
	Unchanged Action = "unchanged"
	Removed   Action = "removed"
	Restored  Action = "restored" // removed, and what it had replaced is back
	Kept      Action = "kept"     // not removed, for the change's Reason
)

// Change is what happened at one settings file or one skill's folder.
type Change struct {
	Path    string   `json:"path"`
	Action  Action   `json:"action"`
	Parts   []Part   `json:"parts"`
	Clients []string `json:"clients"`
	Reason  string   `json:"reason,omitempty"`
	// Backup is where the former content is kept.
	Backup string `json:"backup,omitempty"`
	// Diff is a unified diff with the user's own values hidden. Only a dry run has it.
	Diff string `json:"diff,omitempty"`
}

// Problem is something that needs a person. Its message names the remedy.
type Problem struct {
	// Code is one of those in the package protocol/codes.
	Code string `json:"code"`
	// Severity is "error" or "warning".
	Severity string   `json:"severity"`
	Message  string   `json:"message"`
	Path     string   `json:"path,omitempty"`
	Clients  []string `json:"clients"`
	// Snippet holds the settings to paste into Path by hand.
	Snippet string `json:"snippet,omitempty"`
}

// The values of [Problem.Severity].
const (
	severityError   = "error"
	severityWarning = "warning"
)

// problem describes an error at a place. Such an error does not end the call. Any
// but a [message.Error] is taken for a failure of the file system.
func (p *place) problem(severity string, err error) Problem {
	described, ok := errors.AsType[*message.Error](err)
	if !ok {
		described = message.Refused(codes.FileError,
			"%s is left alone: %v; check its permissions and the free space, then try again", p.path, err)
	}
	return Problem{
		Code:     string(described.Code),
		Severity: severity,
		Message:  described.Error(),
		Path:     p.path,
		Clients:  p.clients(),
	}
}

// publicError returns an error that ends a call, in the type that callers know.
func publicError(e *message.Error) error {
	return &handoff.Error{
		Kind:    handoff.ErrorKind(e.Kind),
		Code:    string(e.Code),
		Message: e.Error(),
		Cause:   e.Cause,
		Remedy:  e.Remedy,
		Err:     e.Err,
	}
}

// ioError returns a failure of the system for which we know no remedy.
func ioError(format string, args ...any) error {
	return publicError(message.Environment(codes.IO, format, args...))
}

const (
	diffContextLines = 1
	// A line of maxDiffLine bytes or more is cut to excerptSize bytes.
	maxDiffLine = 400
	excerptSize = 200

	// wordPattern matches what stands between the blanks and the punctuation of either format.
	wordPattern = `[^\s"'{}\[\],:=]+`
	// keyPattern matches the name of a setting, with what follows it.
	keyPattern = `"[A-Za-z_$.-]{1,40}"\s*:|^\s*[a-z_]{1,40} = `
)

// fileDiff returns the change to a file as a unified diff. Files hold secrets that no scanner
// knows, so it has "…" in place of each word that is neither the name of a setting nor in the text ours.
func fileDiff(path string, old, content []byte, ours string) string {
	shown := regexp.MustCompile(wordPattern).FindAllString(ours, -1)
	keyOrWord := regexp.MustCompile(keyPattern + "|" + wordPattern)
	hide := func(match string) string {
		if isKey := strings.ContainsAny(match, ":="); isKey || slices.Contains(shown, match) {
			return match
		}
		return "…"
	}

	// This fails only for edits that do not fit the text, and these were made from it.
	before, after, skipped := changedPart(old, content)
	diff, _ := udiff.ToUnifiedDiff(path, path, before, udiff.Lines(before, after), diffContextLines)
	for _, hunk := range diff.Hunks {
		hunk.FromLine += skipped
		hunk.ToLine += skipped
		for i, line := range hunk.Lines {
			text := strings.TrimSuffix(line.Content, "\n")
			lineEnd := line.Content[len(text):]
			hunk.Lines[i].Content = shortenDiffLine(keyOrWord.ReplaceAllStringFunc(text, hide)) + lineEnd
		}
	}
	return diff.String()
}

// changedPart returns two texts without most of the lines that they start and end with alike, which
// a diff would take much memory for. skipped counts those that are left out at the start.
func changedPart(old, content []byte) (before, after string, skipped int) {
	const keptBytes = 4 << 10
	start, tail := commonEnds(old, content)

	start = bytes.LastIndexByte(old[:max(start-keptBytes, 0)], '\n') + 1
	_, end, _ := bytes.Cut(old[len(old)-max(tail-keptBytes, 0):], []byte("\n"))
	before = string(old[start : len(old)-len(end)])
	after = string(content[start : len(content)-len(end)])
	return before, after, bytes.Count(old[:start], []byte("\n"))
}

// commonEnds counts the bytes that two texts start with alike, and of the rest those that they end with alike.
func commonEnds(a, b []byte) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// shortenDiffLine cuts a long line, such as a minified file's only one, down to
// an excerpt. That shows our entry, or else the line's end.
func shortenDiffLine(line string) string {
	if len(line) < maxDiffLine {
		return line
	}

	start := len(line) - excerptSize
	if entry := strings.LastIndex(line, `"`+serverName+`"`); entry >= 0 {
		start = min(start, entry)
	}
	return "…" + strings.ToValidUTF8(line[start:start+excerptSize], "") + "…"
}

// diff joins the [fileDiff] of every file of the skill in the folder dir.
func (s skillComparison) diff(dir string) string {
	var diff strings.Builder
	for _, name := range lists.AppendNew(slices.Sorted(maps.Keys(s.want)), slices.Sorted(maps.Keys(s.have))...) {
		ours := s.want[name]
		if s.state == Outdated {
			ours += " " + s.have[name]
		}
		diff.WriteString(fileDiff(filepath.Join(dir, name), []byte(s.have[name]), []byte(s.want[name]), ours))
	}
	return diff.String()
}
