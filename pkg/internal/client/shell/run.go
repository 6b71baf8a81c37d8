package shell

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// This file works out what one command line's exit status and output prove of its checks.

// maxParts bounds the checks of one line.
const maxParts = 16

var (
	// endKeepers are the filters that leave the end of an output as it is.
	endKeepers = []string{"tail", "cat", "tee", "Out-String"}
	// searches only read, but fail if they find nothing.
	searches = []string{"grep", "rg", "diff", "test", "[", "git"}
	// notStarted are the exit statuses with which sh and cmd say that they could not run a program.
	notStarted = []int{126, 127, 9009}
)

// judgedRun is a run with its commands sorted into checks and others.
type judgedRun struct {
	*trackedRun
	checks []Command
	// othersCanFail says that a command which is no check may have failed the line.
	othersCanFail bool
	// othersCanComplain says that such a command may have printed an error.
	othersCanComplain bool
	end               lines
}

// entries returns the checks of a run with their results.
func (r *trackedRun) entries() (entries []entry) {
	judged := judgedRun{trackedRun: r, end: endOf(r.Output)}
	for _, c := range r.Commands {
		judged.add(c)
	}

	var told, untold []Command
	for _, c := range judged.checks {
		if judged.isToldByStatus(c) {
			told = append(told, c)
		} else {
			untold = append(untold, c)
		}
	}

	if len(told) > 0 && r.Status == protocol.CheckFailed {
		// Nothing is known of the others, as this failure is all that shows.
		for _, c := range untold {
			entries = append(entries, entry{run: r, name: nameOf([]Command{c}), result: protocol.CheckUnknown})
		}
		return append(entries, judged.entriesOfFailure(told)...)
	}
	entries = judged.entriesByOutput(untold)
	for _, c := range told {
		entries = append(entries, judged.entryOf(c, protocol.CheckPassed))
	}
	return entries
}

func (r *judgedRun) add(c Command) {
	if isCheck(c) && len(r.checks) < maxParts {
		r.checks = append(r.checks, c)
		return
	}

	hasComplained := slices.ContainsFunc(r.end, func(line string) bool {
		return strings.HasPrefix(line, c.Program+": ") || strings.Contains(line, ": "+c.Program+": ")
	})
	mayFail := !c.OnlyReads() || slices.Contains(searches, c.Program) || hasComplained
	r.othersCanFail = r.othersCanFail || (mayFail && !c.Hidden)
	r.othersCanComplain = r.othersCanComplain || !c.OnlyReads()
}

// isToldByStatus reports whether the line's exit status is a check's own. PowerShell exits 0
// after failed tests of Pester, and gh exits with an error while checks are pending.
func (r judgedRun) isToldByStatus(c Command) bool {
	if c.Hidden || c.Program == "Invoke-Pester" {
		return false
	}
	return r.Status == protocol.CheckPassed || (r.Status == protocol.CheckFailed && !r.othersCanFail &&
		kindOf(c) != remote)
}

// entriesOfFailure takes checks of which each runs only if those before it have passed. It
// blames them together, unless the output counts failed tests and only one of them runs any.
func (r judgedRun) entriesOfFailure(chain []Command) (entries []entry) {
	tests := slices.IndexFunc(chain, func(c Command) bool { return kindOf(c) == test })
	mayTest := func(c Command) bool { return kindOf(c) == everything }
	hasOneTester := tests >= 0 && r.isOnlyOfItsKind(chain[tests]) && !slices.ContainsFunc(chain, mayTest)
	countsFailedTests := func(line string) bool { return testCount.Matches(line) && failedCount.Matches(line) }
	if len(chain) > 1 && hasOneTester && slices.ContainsFunc(r.end, countsFailedTests) {
		for _, c := range chain[:tests] {
			entries = append(entries, r.entryOf(c, protocol.CheckPassed))
		}
		chain = chain[tests : tests+1]
	}
	return append(entries, r.failureOf(chain))
}

// failureOf blames checks together, unless the shell or the program would not take the command line.
func (r judgedRun) failureOf(checks []Command) entry {
	e := entry{run: r.trackedRun, name: nameOf(checks), result: protocol.CheckFailed, output: r.Output}
	isRefused := slices.Contains(notStarted, r.Exit) || (r.end.has(noStart) && !r.end.has(failedTest))
	if isRefused && r.end.countsLine() == "" {
		e.result = protocol.CheckUnknown
		e.neverStarted = true
	}
	return e
}

// entriesByOutput judges the checks that the exit status says nothing of.
func (r judgedRun) entriesByOutput(checks []Command) (entries []entry) {
	if len(checks) > 0 && (r.end.has(failedCount) || r.end.has(failure) || r.complainsOf(checks)) {
		return []entry{r.failureOf(checks)}
	}

	isChanging := func(filter string) bool { return !slices.Contains(endKeepers, filter) }
	for _, c := range checks {
		result := protocol.CheckUnknown
		hasEnd := c.Output == "" && !c.DropsErrors && !slices.ContainsFunc(c.Filters, isChanging)
		if r.isOnlyOfItsKind(c) && r.end.showsSuccess(kindOf(c), hasEnd) {
			result = protocol.CheckPassed
		}
		entries = append(entries, r.entryOf(c, result))
	}
	return entries
}

// complainsOf reports whether the output has an error that can only be the checks', and that no success outweighs.
func (r judgedRun) complainsOf(checks []Command) bool {
	hasPassed := func(c Command) bool { return r.end.showsSuccess(kindOf(c), true) }
	return r.end.has(complaint) && !r.othersCanComplain && !slices.ContainsFunc(checks, hasPassed)
}

// entryOf gives a check the line's output only if no other can have printed its counts.
func (r judgedRun) entryOf(c Command, result string) entry {
	e := entry{run: r.trackedRun, name: nameOf([]Command{c}), result: result}
	if len(r.checks) == 1 || (kindOf(c) == test && r.isOnlyOfItsKind(c)) {
		e.output = r.Output
	}
	return e
}

func (r judgedRun) isOnlyOfItsKind(c Command) bool {
	return !slices.ContainsFunc(r.checks, func(other Command) bool {
		return kindOf(other) == kindOf(c) && other.Text != c.Text
	})
}
