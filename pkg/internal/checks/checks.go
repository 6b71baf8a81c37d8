// Package checks follows the runs of tests, linters and builds in a conversation, and
// says how each last ended. It calls a result known only if an exit status or an output
// proves it.
package checks

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/shell"
)

const (
	// Max bounds the checks that are reported, and maxKept those that are followed.
	Max     = 12
	maxKept = 32
	// MaxText bounds a check's command and its summary, in characters.
	MaxText = 240
	// maxEdits bounds the files that are counted after one run.
	maxEdits = 1000
)

// Result is how a check ended.
type Result string

// The results of a check.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Unknown Result = "unknown"
)

// Check is the last run of one, with no secret in it. Its JSON is a stored format.
type Check struct {
	// Command starts with a cd if it ran in another folder than the workspace's top.
	Command string `json:"command"`
	Result  Result `json:"result"`
	// Summary is its line of counts, and for a failure the line that explains it.
	Summary string `json:"summary"`
	// EditsAfter counts the files that were edited afterwards.
	EditsAfter int `json:"edits_after"`
}

// Validate refuses checks that a [Tracker] could not have reported.
func Validate(checks []Check) error {
	isMalformed := func(c Check) bool {
		isLine := func(text string) bool { return text == prose.Line(text, MaxText) }
		return !isLine(c.Command) || !isLine(c.Summary) || c.EditsAfter < 0 ||
			!slices.Contains([]Result{Passed, Failed, Unknown}, c.Result)
	}
	if len(checks) > Max || slices.ContainsFunc(checks, isMalformed) {
		return errors.New("its checks are malformed, or past the limits")
	}
	return nil
}

// Describe words a check, as in "the last run of `make` failed (`no rule`); 1 file edited afterwards".
func (c Check) Describe() string {
	text := "the last run of " + prose.Code(c.Command) + " " + string(c.Result)
	if c.Result == Unknown {
		text = "the last run of " + prose.Code(c.Command) + " has no known result"
	}
	if c.Summary != "" {
		text += " (" + prose.Code(c.Summary) + ")"
	}
	return text + "; " + EditsAfter(c)
}

// EditsAfter words a check's count of later edits.
func EditsAfter(c Check) string {
	if c.EditsAfter == 0 {
		return "no edit afterwards"
	}
	return prose.Count(c.EditsAfter, "file") + " edited afterwards"
}

// RunsTests reports whether a check is known to run tests.
func RunsTests(c Check) bool { return slices.ContainsFunc(targetsOf(c.Command), isTest) }

// Run is a command line that has ended, or was left running.
type Run struct {
	// Commands have their Dir as seen from the workspace's top.
	Commands []shell.Command
	// Status is what the line's exit status says.
	Status Result
	Output string
	// IsLate says that the line was started earlier, and was a Run then too.
	IsLate bool
}

// Tracker is given a conversation's runs and edits in order. The zero value is ready to use.
type Tracker struct {
	// entries are oldest first.
	entries []*entry
	// isStashed says that the work is in the stash, so that a check tells nothing of it.
	isStashed bool
}

// entry is one or more checks that have one result, as it is not known which of them failed.
type entry struct {
	parts  []part
	result Result
	output string
	// hasEnded says that its line ran to the end, and showed no failure.
	hasEnded bool
	// overtakenBy is a later command of that kind, which may have run these checks again.
	overtakenBy string
	edited      map[string]bool
}

// part is one command that is a check.
type part struct {
	shell.Command
	target target
}

// Edit notes that a file has changed.
func (t *Tracker) Edit(path string) {
	t.isStashed = false
	for _, e := range t.entries {
		if len(e.edited) < maxEdits {
			e.edited[path] = true
		}
	}
}

// Add takes the checks of a run, and forgets the earlier runs that they repeat.
func (t *Tracker) Add(run Run) {
	run.Commands = t.onTheWork(run.Commands)
	for _, e := range run.entries() {
		e.output = strings.Clone(e.output)
		e.edited = map[string]bool{}
		if started := t.find(e); run.IsLate && started != nil {
			e.edited = started.edited
		}

		for _, earlier := range t.entries {
			earlier.giveWayTo(e)
		}
		t.entries = slices.DeleteFunc(t.entries, func(earlier *entry) bool { return len(earlier.parts) == 0 })
		t.entries = append(t.entries[max(len(t.entries)+1-maxKept, 0):], e)
	}
}

// onTheWork follows the stash through a line, and returns the commands other than
// the checks that ran while the work was put away.
func (t *Tracker) onTheWork(commands []shell.Command) (kept []shell.Command) {
	for _, c := range commands {
		subcommand, args, _ := c.Git()
		hasArg := func(words ...string) bool { return len(args) > 0 && slices.Contains(words, args[0]) }
		if subcommand == "stash" && !hasArg("list", "show") {
			t.isStashed = !hasArg("pop", "apply", "drop", "clear", "branch")
		}
		if !t.isStashed || !Is(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (t *Tracker) find(e *entry) *entry {
	for _, earlier := range t.entries {
		if earlier.parts[0].Text == e.parts[0].Text {
			return earlier
		}
	}
	return nil
}

// giveWayTo drops the parts that a later entry has run again. A wider run with no
// result replaces nothing.
func (e *entry) giveWayTo(later *entry) {
	before := len(e.parts)
	e.parts = slices.DeleteFunc(e.parts, func(old part) bool {
		return slices.ContainsFunc(later.parts, func(p part) bool {
			return p.target.covers(old.target) && (later.result != Unknown || old.target.covers(p.target))
		})
	})
	if e.result != Failed || len(e.parts) == 0 {
		return
	}

	mayHavePassed := func(old part) bool {
		wider := later.parts[0].target
		return wider.covers(old.target) || wider.mayCover(old.target)
	}
	switch {
	case len(e.parts) < before:
		e.result = Unknown // the failure may have been that of a part which is gone
		e.output = ""
	case (later.result == Passed || later.hasEnded) && slices.ContainsFunc(e.parts, mayHavePassed):
		e.result = Unknown
		e.overtakenBy = later.parts[0].Text
	}
}

// Checks returns the newest [Max], the last run first.
func (t *Tracker) Checks() (checks []Check) {
	for _, e := range slices.Backward(t.entries[max(len(t.entries)-Max, 0):]) {
		checks = append(checks, Check{
			Command:    prose.Line(redacted(e.command()), MaxText),
			Result:     e.result,
			Summary:    prose.Line(e.summary(), MaxText),
			EditsAfter: len(e.edited),
		})
	}
	return checks
}

func (e *entry) command() string {
	var texts []string
	if dir := e.parts[0].Dir; dir != "." {
		texts = append(texts, "cd "+prose.Arg(dir))
	}
	for _, p := range e.parts {
		texts = append(texts, p.Text)
	}
	return strings.Join(texts, " && ")
}

func (e *entry) summary() string {
	if e.overtakenBy != "" {
		return "failed, but may be part of " + redacted(e.overtakenBy) + ", which later showed no failure"
	}

	output := redacted(e.output)
	counts := endOf(output).countsLine()
	if e.result == Unknown && e.hasEnded && counts == "" {
		return "no failure is shown"
	}
	if e.result != Failed {
		return counts
	}
	cause := ErrorLine(output)
	if counts == "" || strings.Contains(counts, cause) {
		return cmp.Or(counts, cause)
	}
	return counts + "; " + cause
}

func redacted(text string) string {
	text, _ = secrets.Redact(prose.Plain(text))
	return text
}
