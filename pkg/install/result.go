package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/handoff/handoff/pkg/internal/secrets"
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
	// Diff is a unified diff with secrets hidden. Only a dry run has it.
	Diff string `json:"diff,omitempty"`
}

// Problem is something that needs a person. Its message names the remedy.
type Problem struct {
	Code string `json:"code"`
	// Severity is "error" or "warning".
	Severity string   `json:"severity"`
	Message  string   `json:"message"`
	Path     string   `json:"path,omitempty"`
	Clients  []string `json:"clients"`
	// Snippet holds the settings to paste into Path by hand.
	Snippet string `json:"snippet,omitempty"`
}

const (
	severityError   = "error"
	severityWarning = "warning"
)

// obstacle is an error that becomes a [Problem] with its code and message.
type obstacle struct{ code, message string }

func (o obstacle) Error() string { return o.message }

func blocked(code, format string, args ...any) error {
	return obstacle{code, fmt.Sprintf(format, args...)}
}

func problemAt(p *place, err error) Problem {
	o, ok := errors.AsType[obstacle](err)
	if !ok {
		o = obstacle{"file-error", fmt.Sprintf("%s is left alone: %v; check its permissions and the free space, then try again", p.path, err)}
	}
	return Problem{Code: o.code, Severity: severityError, Message: o.message, Path: p.path, Clients: p.clients()}
}

func (j *job) report(p *place, err error) {
	if err == nil {
		return
	}
	problem := problemAt(p, err)
	if p.skill == "" && !j.removing {
		problem.Snippet = j.snippet(p)
	}
	j.result.Problems = append(j.result.Problems, problem)
}

// diff shows little of the lines around a change, as settings hold secrets that
// no scanner knows. For the same reason it cuts a minified file's one line.
func (j *job) diff(path, before, after string) string {
	const contextLines, width = 1, 200
	if !j.DryRun {
		return ""
	}
	text, _ := udiff.ToUnified(path, path, before, udiff.Lines(before, after), contextLines) // its own edits always apply
	lines := strings.Split(secrets.RedactLines(text), "\n")
	for i, line := range lines {
		if len(line) > 2*width {
			from := len(line) - width
			if ours := strings.LastIndex(line, `"`+serverName+`"`); ours > 0 {
				from = min(from, ours)
			}
			lines[i] = line[:1] + "…" + strings.ToValidUTF8(line[from:from+width], "") + "…"
		}
	}
	return strings.Join(lines, "\n")
}
