package shell

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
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

	told := lists.Filter(judged.checks, judged.isToldByStatus)
	untold := slices.DeleteFunc(slices.Clone(judged.checks), judged.isToldByStatus)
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

const (
	// maxSummedUp is how many lines at the end of an output may sum it up.
	maxSummedUp = 60
	// lineReach is how many bytes at the start of a line are searched.
	lineReach = 300
)

// The lines by which an output tells its result.
var (
	// testCount is a line that counts tests, and failedCount one that counts any failure.
	testCount = message.Pattern(`(?i)\b\d+ (tests? )?(passed|passing|failed|failing)\b|^\d+ (pass|fail)$|` +
		`^[#ℹ] (pass|fail) \d+$|^Ran \d+ tests?\b|\b\d+ (examples?|tests?|runs),.*\b\d+ failures?|` +
		`\b(passed|failures): +\d+|^OK \(\d+ tests?`)
	// Neither "Passed: 3 Failed: 0" nor the test "locks after 3 failed logins" counts failures.
	failedCount = message.Pattern(`(?i)(^|[^:a-z] |[(,] ?|\b(tests|suites|files|errors):? +|\b(found|with|and|to) )` +
		`[1-9]\d* (tests? )?(failed|failing|failures?|errors?|interrupted)\b|` +
		`^[1-9]\d* fail$|^[#ℹ] fail [1-9]|\b(failed|failures|errors): +[1-9]|^[1-9]\d* issues?:`)
	// failure is any other line that only a failed run prints. A complaint may also come from
	// another command, or from a test that passes.
	failure = message.Pattern(`^(--- FAIL|FAIL\b|FAILED\b|not ok |panic: |error\[E\d+\]: |npm (ERR!|error) |` +
		`error: (test failed|could not compile|Recipe )|ERROR: (Coverage|".*" exited)|!+ KeyboardInterrupt|` +
		`make.*: \*\*\* |(vet: )?\S+\.go:\d+:\d+: |Failed to compile)|\berror [A-Z]{2,3}\d+|` +
		`\b(ELIFECYCLE|ERR_PNPM)|BUILD FAIL|ERROR task failed|\tfail\t|threshold .*not met|import cycle not`)
	complaint  = message.Pattern(`^(error: |Traceback )|command not found`)
	failedTest = message.Pattern(`^(--- FAIL|not ok )`)

	// partPassed says that a part of a run has passed, and so the whole if no failure follows.
	partPassed = message.Pattern(`^(ok\s+\S+\s+(\(cached\)|[\d.]+s)|PASS$|OK($| \()|test result: ok)|Time elapsed: `)
	// clean and built sum up a linter's and a build's success.
	clean = message.Pattern(`(?i)^(0 issues|all checks passed|success: no issues|` +
		`found 0 (errors|warnings and 0 errors)|0 errors)|no (offenses|eslint warnings or errors)`)
	built = message.Pattern(`(?i)\bbuilt in \d|^BUILD SUCCESS|^build (succeeded|complete)|^Finished .* in \d`)

	// noStart is what a shell or a program prints of a command line that it will not run.
	noStart = message.Pattern(`(?i): (command )?not found$|is not recognized as |^\S+: No module named |` +
		`missing script:|no rule to make target '[^']*'\.|^flag provided but not defined|error: (no such command|` +
		`unrecognized arguments|unknown (option|flag|command)|unexpected argument|file or directory not found)|` +
		`^go: .*(go\.mod file not found|cannot find main module)|could not find .Cargo\.toml|^no tests ran in `)
	// explanations of a failure come surest first: an error, a file and line, a failed test, and a mere word.
	explanations = []message.Regexp{
		message.Pattern(`^(panic: |fatal( error)?: |E {2,}\S|error(\[\w+\])?: |` +
			`([\w.]+)?(Error|Exception)( \[\w+\])?: )|: (fatal )?error\b`),
		message.Pattern(`^\S+\.\w+:\d+(:\d+)?: \S`),
		message.Pattern(`^(--- FAIL|FAIL(ED)?\b.*\S|not ok |[✗✕×●] )`),
		message.Pattern(`(?i)\b(errors?|fail(s|ed|ures?)?|cannot|denied|not found|no such|expected|undefined)\b`),
	}
)

// lines is an output's lines that are not blank, each trimmed and cut to [lineReach].
type lines []string

func linesOf(output string) (all lines) {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, strings.ToValidUTF8(line[:min(len(line), lineReach)], ""))
		}
	}
	return all
}

// endOf returns the lines of an output that may sum it up.
func endOf(output string) lines {
	all := strings.Split(output, "\n")
	return linesOf(message.Plain(strings.Join(all[max(len(all)-maxSummedUp, 0):], "\n")))
}

func (l lines) has(p message.Regexp) bool { return slices.ContainsFunc(l, p.Matches) }

// showsSuccess reports whether an output without a failure says that a check of this kind
// has passed. If a filter may have dropped its end, only a line that sums it all up does.
func (l lines) showsSuccess(k kind, hasEnd bool) bool {
	switch k {
	case test:
		isTotal := func(line string) bool {
			return testCount.Matches(line) && !partPassed.Matches(line) && !strings.HasPrefix(line, "Ran ")
		}
		return slices.ContainsFunc(l, isTotal) || (hasEnd && l.has(partPassed))
	case lint:
		return l.has(clean)
	case build:
		return hasEnd && l.has(built)
	}
	return false
}

// countsLine returns the last line that counts the tests or sums a run up, or "". Counts
// that stand on lines of their own are joined.
func (l lines) countsLine() string {
	const ownLineLength = 24

	for i, line := range slices.Backward(l) {
		if !testCount.Matches(line) {
			continue
		}
		for _, earlier := range slices.Backward(l[max(i-3, 0):i]) {
			if len(earlier) < ownLineLength && testCount.Matches(earlier) {
				line = earlier + ", " + line
			}
		}
		return line
	}
	for _, line := range slices.Backward(l) {
		if failedCount.Matches(line) || clean.Matches(line) {
			return line
		}
	}
	return ""
}

// errorLine returns the line of a command's output that best explains a failure, passing
// over warnings. If none does, it returns the last line. The output must be redacted.
func errorLine(output string) string {
	all := linesOf(output)
	if len(all) == 0 {
		return ""
	}
	for _, explanation := range explanations {
		at := slices.IndexFunc(all, func(line string) bool {
			return explanation.Matches(line) && !strings.Contains(line, "warning")
		})
		if at >= 0 && at+1 < len(all) && strings.HasSuffix(all[at], ":") {
			return all[at] + " " + all[at+1]
		}
		if at >= 0 {
			return all[at]
		}
	}
	return all[len(all)-1]
}
