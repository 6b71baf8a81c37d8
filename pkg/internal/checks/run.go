package checks

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/shell"
)

// This file works out what one command line's exit status and output prove of its checks.

// maxParts bounds the checks of one line.
const maxParts = 16

var (
	// endKeepers are the filters that leave the end of an output as it is.
	endKeepers = []string{"tail", "cat", "tee", "Out-String"}
	// silentRunners print nothing if they pass.
	silentRunners = []string{"go build", "go vet", "tsc", "eslint", "staticcheck", "shellcheck"}
	// loudPrograms end their output with a line that says so if they fail.
	loudPrograms = []string{"pnpm", "bun", "make", "just", "mise", "cargo"}
	// searches only read, but fail if they find nothing.
	searches = []string{"grep", "rg", "diff", "test", "[", "git"}
)

// judgedRun is a run with its commands sorted into checks and others.
type judgedRun struct {
	Run
	parts []part
	// othersCanFail says that a command which is no check may have failed the line.
	othersCanFail bool
	// othersCanComplain says that such a command may have printed an error.
	othersCanComplain bool
	end               lines
}

// entries returns the checks of a run with their results.
func (r Run) entries() []*entry {
	if !slices.ContainsFunc(r.Commands, Is) {
		return nil
	}
	judged := judgedRun{Run: r, end: endOf(r.Output)}
	for _, c := range r.Commands {
		judged.add(c)
	}

	var told, untold []part
	for _, p := range judged.parts {
		if judged.isToldByStatus(p) {
			told = append(told, p)
		} else {
			untold = append(untold, p)
		}
	}
	if len(told) > 0 && r.Status == Failed {
		return judged.entriesOfFailure(told)
	}

	var entries []*entry
	for _, p := range told {
		entries = append(entries, judged.entryOf(p, Passed))
	}
	return append(entries, judged.entriesByOutput(untold)...)
}

func (r *judgedRun) add(c shell.Command) {
	if t := targetOf(c, c.Dir); t.kind != noCheck && len(r.parts) < maxParts {
		r.parts = append(r.parts, part{Command: c, target: t})
		return
	}

	hasComplained := slices.ContainsFunc(r.end, func(line string) bool {
		return strings.HasPrefix(line, c.Program+": ") || strings.Contains(line, ": "+c.Program+": ")
	})
	mayFail := !c.OnlyReads() || slices.Contains(searches, c.Program) || hasComplained
	r.othersCanFail = r.othersCanFail || (mayFail && !c.Hidden)
	r.othersCanComplain = r.othersCanComplain || !c.OnlyReads()
}

// entriesOfFailure takes checks of which each runs only if those before it have passed. It
// blames them together, unless the output counts failed tests and only one of them runs any.
func (r judgedRun) entriesOfFailure(chain []part) (entries []*entry) {
	tests := slices.IndexFunc(chain, func(p part) bool { return p.target.kind == test })
	mayTest := func(p part) bool { return p.target.kind == everything }
	hasOneTester := tests >= 0 && r.isOnlyOfItsKind(chain[tests]) && !slices.ContainsFunc(chain, mayTest)
	if len(chain) > 1 && hasOneTester && r.end.showsFailedTests() {
		for _, p := range chain[:tests] {
			entries = append(entries, r.entryOf(p, Passed))
		}
		chain = chain[tests : tests+1]
	}
	return append(entries, &entry{parts: chain, result: Failed, output: r.Output})
}

// isToldByStatus reports whether the line's exit status is a check's own. PowerShell exits 0
// after failed tests of Pester, and gh exits with an error while checks are pending.
func (r judgedRun) isToldByStatus(p part) bool {
	if p.Hidden || p.Program == "Invoke-Pester" {
		return false
	}
	return r.Status == Passed || (r.Status == Failed && !r.othersCanFail && p.target.kind != remote)
}

// entriesByOutput judges the checks that the exit status says nothing of.
func (r judgedRun) entriesByOutput(parts []part) (entries []*entry) {
	if len(parts) == 0 {
		return nil
	}
	if r.end.showsFailure() || r.complainsOf(parts) {
		return []*entry{{parts: parts, result: Failed, output: r.Output}}
	}

	for _, p := range parts {
		result := Unknown
		if r.showsSuccess(p) {
			result = Passed
		}
		entries = append(entries, r.entryOf(p, result))
	}
	return entries
}

// complainsOf reports whether the output has an error that can only be the checks', and that no success outweighs.
func (r judgedRun) complainsOf(parts []part) bool {
	hasPassed := func(p part) bool { return r.end.showsSuccess(p.target.kind, true) }
	return r.end.has(knownSigns().complaint) && !r.othersCanComplain && !slices.ContainsFunc(parts, hasPassed)
}

func (r judgedRun) showsSuccess(p part) bool {
	end := r.end
	isChanging := func(filter string) bool { return !slices.Contains(endKeepers, filter) }
	isShown := p.Output == "" && !p.DropsErrors
	hasEnd := isShown && !slices.ContainsFunc(p.Filters, isChanging)
	if len(end) == 0 || end[0] == "(Bash completed with no output)" {
		isWhole := hasEnd || (isShown && slices.Equal(p.Filters, []string{"head"}))
		return isWhole && r.Status == Passed && slices.Contains(silentRunners, p.target.runner)
	}
	return (r.isOnlyOfItsKind(p) && end.showsSuccess(p.target.kind, hasEnd)) || (hasEnd && r.wouldShowFailure(p))
}

// wouldShowFailure reports whether a check has run to its end through a filter, as the line's
// last, and is one that would have said so had it failed.
func (r judgedRun) wouldShowFailure(p part) bool {
	last := len(r.Commands) - 1 - len(p.Filters)
	isQuiet := slices.Contains(p.Args, "-s") || slices.Contains(p.Args, "--silent")
	return r.Status == Passed && len(p.Filters) > 0 && last >= 0 && r.Commands[last].Text == p.Text &&
		slices.Contains(loudPrograms, p.Program) && !isQuiet && !strings.HasPrefix(p.Text, "timeout") &&
		!r.end.has(knownSigns().complaint)
}

// entryOf gives a check the line's output only if no other can have printed its counts.
func (r judgedRun) entryOf(p part, result Result) *entry {
	e := &entry{parts: []part{p}, result: result, hasEnded: r.Status == Passed}
	if len(r.parts) == 1 || (p.target.kind == test && r.isOnlyOfItsKind(p)) {
		e.output = r.Output
	}
	return e
}

func (r judgedRun) isOnlyOfItsKind(p part) bool {
	return !slices.ContainsFunc(r.parts, func(other part) bool {
		return other.target.kind == p.target.kind && other.Text != p.Text
	})
}
