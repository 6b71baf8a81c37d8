package shell

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/protocol"
)

// maxKept bounds the command lines that are followed.
const maxKept = 100

// Run is a command line that has ended, or was left running.
type Run struct {
	// Commands have their Dir as seen from the workspace's top.
	Commands []Command
	// Status is what the line's exit status says, and Exit is that status, if the log has it.
	Status string
	Exit   int
	// Output is kept, so it should share no memory with a longer text.
	Output string
	// Step is its place among the conversation's events.
	Step int
	// Started and Ended are zero if the log has no times.
	Started, Ended time.Time
	// IsLate says that the line was started earlier, and was a Run then too.
	IsLate bool
}

// Workspace tells what has happened since a moment of a conversation, whose time may be zero.
type Workspace interface {
	// EditsAfter returns the fields of a [protocol.Check] for a run that was at this step.
	EditsAfter(step int, at time.Time) (count int, measured bool)
	// SwitchedAfter reports whether another branch was checked out then than now.
	SwitchedAfter(at time.Time) bool
}

// CheckTracker is given a conversation's runs and edits in order. The zero value is ready to use.
type CheckTracker struct {
	// runs are those with checks, oldest first. They are judged only when they are asked for.
	runs []*trackedRun
	// sinceStash counts the commands so far at the last `git stash`, and commands counts them all.
	sinceStash, commands int
	// isAfterStash says that work was stashed, and that no edit has followed.
	isAfterStash bool
	lastEdit     time.Time
}

type trackedRun struct {
	Run
	// name is that of all its checks together, and number is the place of the last among all commands.
	name   string
	number int
	// isAfterStash and lastEdit are the tracker's at that time.
	isAfterStash bool
	lastEdit     time.Time
	// sawOther says that a later command has changed what is checked out, or that it ran outside the workspace.
	sawOther bool
}

// Edit notes that the agent has changed a file.
func (t *CheckTracker) Edit(at time.Time) {
	t.isAfterStash = false
	t.lastEdit = at
}

// Add takes a run, in place of an earlier one of the same checks.
func (t *CheckTracker) Add(run Run) {
	var tracked *trackedRun
	for _, c := range run.Commands {
		t.commands++
		t.followGit(c)
		if kindOf(c) == noCheck {
			continue
		}
		if tracked == nil {
			tracked = t.start(run)
		}
		tracked.number = t.commands
		tracked.isAfterStash = tracked.isAfterStash || t.isAfterStash
		tracked.sawOther = tracked.sawOther || isAbs(c.Dir)
	}
}

func (t *CheckTracker) start(run Run) *trackedRun {
	tracked := &trackedRun{Run: run, name: nameOf(run.Commands), lastEdit: t.lastEdit}
	if at := slices.IndexFunc(t.runs, func(r *trackedRun) bool { return r.name == tracked.name }); at >= 0 {
		if earlier := t.runs[at]; run.IsLate {
			tracked.Step = earlier.Step
			tracked.Started = earlier.Started
			tracked.sawOther = earlier.sawOther
		}
		t.runs = slices.Delete(t.runs, at, at+1)
	}
	t.runs = append(keepNewest(t.runs, maxKept-1, func(r *trackedRun) bool { return r.Status == protocol.CheckFailed }),
		tracked)
	return tracked
}

// keepNewest drops the oldest items of a list beyond a limit, but spares failures while
// they fill no more than half of it.
func keepNewest[T any](items []T, limit int, hasFailed func(T) bool) []T {
	for len(items) > limit {
		oldest := max(slices.IndexFunc(items[:limit/2+1], func(item T) bool { return !hasFailed(item) }), 0)
		items = slices.Delete(items, oldest, oldest+1)
	}
	return items
}

// followGit casts doubt on the runs before a command that changes what is checked out: on all of
// them for a switch of branch, and on those since the work was stashed for its return.
func (t *CheckTracker) followGit(c Command) {
	switch subcommand, args := c.git(); {
	case subcommand == "stash" && hasAny(args, "pop", "apply"):
		t.doubtAfter(t.sinceStash)
		t.sinceStash = t.commands
		t.isAfterStash = false
	case subcommand == "stash" && !hasAny(args, "list", "show", "drop", "clear"):
		t.sinceStash = t.commands
		t.isAfterStash = true
	case len(args) == 2 && hasAny(args, "-b", "-c"): // a new branch, which has the same files
	case c.MaySwitchBranch():
		t.doubtAfter(0)
	}
}

func (t *CheckTracker) doubtAfter(number int) {
	for _, run := range t.runs {
		run.sawOther = run.sawOther || run.number > number
	}
}

// Since returns when the oldest run started. It reports false if there is none.
func (t *CheckTracker) Since() (_ time.Time, hasRuns bool) {
	if len(t.runs) == 0 {
		return time.Time{}, false
	}
	return t.runs[0].Started, true
}

// Checks returns the last run of each command, the newest first. Of more than [protocol.MaxChecks], failures
// are the last to go.
func (t *CheckTracker) Checks(now Workspace) (checks []protocol.Check) {
	var entries []entry
	for _, run := range t.runs {
		for _, e := range run.entries() {
			entries = slices.DeleteFunc(entries, func(earlier entry) bool { return earlier.name == e.name })
			entries = append(entries, e)
		}
	}

	entries = keepNewest(entries, protocol.MaxChecks, func(e entry) bool { return e.result == protocol.CheckFailed })
	for _, e := range slices.Backward(entries) {
		checks = append(checks, e.check(now))
	}
	return checks
}

// lastSeen returns the time after which the checks can have seen no edit for sure. That is the line's
// end, unless it ran as a job, or a command after them may have made one.
func (r *trackedRun) lastSeen() time.Time {
	first := slices.IndexFunc(r.Commands, isCheck)
	mayEdit := func(c Command) bool { return !isCheck(c) && !c.OnlyReads() }
	if r.IsLate || r.Ended.IsZero() || slices.ContainsFunc(r.Commands[first:], mayEdit) {
		return r.Started
	}
	return r.Ended
}

// entry is one or more checks of a run that have one result, as it is not known which of them failed.
type entry struct {
	run    *trackedRun
	name   string
	result string
	// output is empty if another check may have printed it.
	output string
	// neverStarted says that the output is a complaint about the command line.
	neverStarted bool
}

func (e entry) check(now Workspace) protocol.Check {
	check := protocol.Check{Command: message.Line(redacted(e.name), protocol.MaxCheckText), Result: e.result,
		Summary: e.summary()}
	check.EditsAfter, check.Measured = now.EditsAfter(e.run.Step, e.run.lastSeen())
	if e.result != protocol.CheckUnknown && e.isDoubtful(now) {
		const but = ", but may have seen a stash, another branch or another checkout: "
		check.Result = protocol.CheckUnknown
		check.Summary = strings.TrimSuffix(e.result+but+check.Summary, ": ")
	}
	check.Summary = message.Line(check.Summary, protocol.MaxCheckText)
	return check
}

// isDoubtful reports whether a run may have seen other files than those that are here now or,
// for a pass, than those that the agent had edited.
func (e entry) isDoubtful(now Workspace) bool {
	if e.run.sawOther || now.SwitchedAfter(e.run.Started) {
		return true
	}
	return e.result == protocol.CheckPassed && (e.run.isAfterStash || now.SwitchedAfter(e.run.lastEdit))
}

func (e entry) summary() string {
	output := redacted(e.output)
	if e.neverStarted {
		return "it could not start: " + errorLine(output)
	}
	counts := endOf(output).countsLine()
	if e.result != protocol.CheckFailed {
		return counts
	}

	cause := errorLine(output)
	if counts == "" || strings.Contains(counts, cause) {
		return cmp.Or(counts, cause)
	}
	return counts + "; " + cause
}

// nameOf returns the checks among some commands as they were typed, after a cd to their folder.
func nameOf(commands []Command) string {
	var texts []string
	dir := "."
	for _, c := range commands {
		if !isCheck(c) || slices.Contains(texts, c.Text) && c.Dir == dir {
			continue
		}
		if c.Dir != dir {
			texts = append(texts, "cd "+message.Arg(c.Dir))
			dir = c.Dir
		}
		texts = append(texts, c.Text)
	}
	return strings.Join(texts, " && ")
}

func redacted(text string) string {
	text, _ = secrets.Redact(message.Plain(text))
	return text
}
