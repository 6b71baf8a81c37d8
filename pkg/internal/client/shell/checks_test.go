package shell_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

const goFailure = "--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"

func run(line string, status string, output string) shell.Run {
	commands := shell.Parse(line)
	for i := range commands {
		commands[i].Dir = shell.Join(".", commands[i].Dir)
	}
	return shell.Run{Commands: commands, Status: status, Output: output}
}

func passes(line string) shell.Run { return run(line, protocol.CheckPassed, "") }
func fails(line string) shell.Run  { return run(line, protocol.CheckFailed, "") }

// workspace has had an edit in each second since the epoch, up to the tenth. It was on
// another branch before the time switched.
type workspace struct{ switched time.Time }

func (workspace) EditsAfter(_ int, at time.Time) (int, bool) {
	if at.IsZero() {
		return 0, false
	}
	return 10 - int(at.Unix()), true
}

func (w workspace) SwitchedAfter(at time.Time) bool { return !at.IsZero() && at.Before(w.switched) }

func track(runs ...shell.Run) []protocol.Check {
	var tracker shell.CheckTracker
	for _, r := range runs {
		tracker.Add(r)
	}
	return tracker.Checks(workspace{})
}

// results gives each check as its command and its result, the newest first.
func results(runs ...shell.Run) string {
	var all []string
	for _, check := range track(runs...) {
		all = append(all, fmt.Sprint(check.Command, ": ", check.Result))
	}
	return strings.Join(all, ", ")
}

func TestWhatIsACheck(t *testing.T) {
	for _, line := range []string{
		"go vet ./...", "mise run ci", "make", "make -C web test", "npm run lint:css", "pnpm -s check-types",
		"uv run pytest -q", "cargo clippy", "./gradlew clean build", "sh scripts/run-tests.sh", ".ci/run",
		"npx tsc --noEmit", "prettier --check .", "node --test", "gh pr checks 7", "python manage_test.py",
		`.\gradlew.bat test`, "pnpm --filter web test", "cargo +nightly test",
	} {
		if len(track(passes(line))) != 1 {
			t.Errorf("%q is a check", line)
		}
	}
	for _, line := range []string{
		"gofmt -w price_test.go", "npm ci", "pip install pytest", "mkdir build", "cat test.log", "pytest --version",
		"npm run test:watch", "git checkout test", "prettier --write .", "go run ./cmd/check", "test -f a",
		"echo 'go test'", "sh hooks/session-start-ci-baseline.sh", "pre-commit install", "pytest --co",
		"cargo test --no-run",
	} {
		if got := track(passes(line)); got != nil {
			t.Errorf("%q is none, but got %v", line, got)
		}
	}
}

func TestAResultNeedsProof(t *testing.T) {
	const ok, failed, unknown = protocol.CheckPassed, protocol.CheckFailed, protocol.CheckUnknown

	for _, c := range []struct {
		line         string
		status, want string
		output       string
	}{
		{line: "cd a && go test ./... 2>&1", status: ok, want: ok},
		{line: "set -o pipefail; pytest | tail", status: ok, want: ok},
		{line: "pytest", status: failed, want: failed},
		{line: "pytest", status: unknown, want: unknown, output: "collecting"},
		{line: "pytest || true", status: ok, want: unknown},
		{line: "npm test; echo done", status: ok, want: unknown, output: "done"},
		{line: "go test | tail", status: ok, want: failed, output: goFailure},
		{line: "go test | tail", status: ok, want: ok, output: "ok  \tshop\t0.1s"},
		{line: "go test ./... | head -1", status: ok, want: unknown, output: "ok  \tshop\t0.1s"},
		{line: "jest | grep Tests", status: ok, want: ok, output: "Tests: 41 passed, 41 total"},
		{line: "jest | tail", status: ok, want: failed, output: "Tests: \x1b[31m1 failed\x1b[0m, 40 passed"},
		{line: "bun test | tail", status: ok, want: ok, output: " 12 pass\n 0 fail"},
		{line: "python -m unittest", status: unknown, want: ok, output: "Ran 4 tests in 0.1s\n\nOK"},
		{line: "go vet ./... 2>&1 | head", status: ok, want: unknown},
		{line: "go vet ./... 2>/dev/null | head", status: ok, want: unknown},
		{line: "go vet ./... 2>&1 | grep cart", status: ok, want: unknown},
		{line: "pnpm build | tail", status: ok, want: unknown, output: "routes: 12"},
		{line: "go test 2>/dev/null | tail", status: ok, want: unknown, output: "ok  \tshop\t0.1s"},
		{line: "pytest --cov", status: failed, want: unknown, output: "pytest: error: unrecognized arguments: --cov"},
		{line: "npm test", status: failed, want: unknown, output: `npm error Missing script: "test"`},
		{line: "pytest | tail", status: ok, want: unknown, output: "bash: pytest: command not found"},
		{line: "pytest", status: failed, want: failed, output: "sh: jq: not found\n1 failed in 1s"},
		{line: "go test", status: failed, want: failed, output: "sh: jq: not found\n" + goFailure},
		{line: "pnpm build | tail", status: ok, want: failed, output: " ELIFECYCLE  Command failed."},
		{line: "pytest && git push", status: failed, want: ok, output: "3 passed in 1s\nrejected"},
		{line: "pytest && git push", status: failed, want: ok, output: "3 passed in 1s\nerror: failed to push"},
		{line: "go vet && git push", status: failed, want: unknown, output: "error: failed to push"},
		{line: "pytest && cat a", status: failed, want: ok, output: "3 passed in 1s\ncat: a: No such file"},
		{line: "cd a && pytest", status: failed, want: unknown, output: "bash: cd: a: No such file"},
		{line: "go vet 2>&1 | tail", status: ok, want: failed, output: "vet: a_test.go:5:2: undefined: b"},
		{line: "go test 2>&1 | tail", status: ok, want: unknown, output: "go: go.mod file not found"},
		{line: "cargo build 2>&1 | tail", status: ok, want: failed, output: "error: no manifest"},
		{line: "jest | tail", status: ok, want: ok, output: "✓ locks after 3 failed logins\nTests: 5 passed"},
		{line: "jest | tail", status: ok, want: failed, output: "threshold for lines not met\nTests: 5 passed"},
		{line: "pytest | tail", status: ok, want: failed, output: "!!! KeyboardInterrupt !!!\n3 passed in 1s"},
		{line: "python -m unittest 2>&1 | tail", status: ok, want: ok, output: "Traceback (last):\nRan 3 tests\nOK"},
		{line: "./setup && pytest", status: failed, want: unknown, output: "no database"},
		{line: "Invoke-Pester", status: ok, want: failed, output: "Tests Passed: 3, Failed: 1"},
		{line: "Invoke-Pester", status: ok, want: ok, output: "Tests Passed: 3, Failed: 0"},
		{line: "gh pr checks", status: failed, want: unknown, output: "lint\tpending\t0"},
	} {
		if got := track(run(c.line, c.status, c.output)); len(got) != 1 || got[0].Result != c.want {
			t.Errorf("%q with %q: got %v, want %s", c.line, c.output, got, c.want)
		}
	}
}

func TestAProgramThatIsNotFoundHasNotFailed(t *testing.T) {
	missing := run("pytest", protocol.CheckFailed, "pytest : introuvable")
	missing.Exit = 127
	if got := track(missing)[0]; got.Result != protocol.CheckUnknown ||
		!strings.HasPrefix(got.Summary, "it could not start") {
		t.Errorf("got %+v", got)
	}
}

func TestNoRunStandsForAnother(t *testing.T) {
	for failed, passed := range map[string]string{
		"pytest":                   "pytest 01_basics/test_a.py",
		"go test ./cart":           "go test ./...",
		"cd cart && go test":       "go test",
		"CI=1 npm test":            "npm test",
		"docker exec a sh -c make": "make",
	} {
		if got := results(fails(failed), passes(passed)); got != passed+": passed, "+failed+": failed" {
			t.Error(got)
		}
	}

	got := results(fails("pytest | cat"), fails("make"), passes("make && pytest 2>&1"))
	if got != "pytest: passed, make: passed" {
		t.Error(got)
	}
}

func TestManyPassesPushNoFailureOut(t *testing.T) {
	runs := []shell.Run{fails("pytest")}
	for i := range 300 {
		runs = append(runs, passes(fmt.Sprint("pytest t", i)))
	}
	got := track(runs...)
	if len(got) != protocol.MaxChecks || got[0].Command != "pytest t299" ||
		got[protocol.MaxChecks-1].Command != "pytest" {
		t.Errorf("got %v", got)
	}
}

func TestAFailureOfSeveralChecksIsNotBlamedOnOne(t *testing.T) {
	both := fails("go vet ./... && go test ./...")
	if got := results(both); got != "go vet ./... && go test ./...: failed" {
		t.Error(got)
	}
	const want = "go vet ./...: passed, go vet ./... && go test ./...: failed"
	if got := results(both, passes("go vet ./...")); got != want {
		t.Error(got)
	}
}

func TestAHiddenCheckIsNotBlamedForTheLast(t *testing.T) {
	if got := results(run("go vet; go test", protocol.CheckFailed,
		goFailure)); got != "go test: failed, go vet: unknown" {
		t.Error(got)
	}
}

func TestCountsOfFailedTestsClearTheChecksBeforeThem(t *testing.T) {
	got := results(run("ruff check && pytest && make", protocol.CheckFailed, "1 failed, 4 passed in 1s"))
	if got != "pytest: failed, ruff check: passed" {
		t.Error(got)
	}
}

func TestARunThatMayHaveSeenOtherWorkIsUnknown(t *testing.T) {
	for lines, want := range map[string]string{
		"git stash, make":                      protocol.CheckUnknown,
		"git stash, EDIT, make":                protocol.CheckPassed,
		"git stash, EDIT, make, git stash pop": protocol.CheckUnknown,
		"git stash && make && git stash pop":   protocol.CheckUnknown,
		"make, git stash, git stash pop":       protocol.CheckPassed,
		"git stash, git stash apply, make":     protocol.CheckPassed,
		"git stash list, make":                 protocol.CheckPassed,
		"make, git switch work":                protocol.CheckUnknown,
		"make, git checkout -b work":           protocol.CheckPassed,
		"make, git checkout -- a.go":           protocol.CheckPassed,
		"cd /other && make":                    protocol.CheckUnknown,
	} {
		var tracker shell.CheckTracker
		for line := range strings.SplitSeq(lines, ", ") {
			if line == "EDIT" {
				tracker.Edit(time.Time{})
			}
			tracker.Add(passes(line))
		}
		if got := tracker.Checks(workspace{})[0]; got.Result != want {
			t.Errorf("%s: got %+v", lines, got)
		}
	}

	if got := results(passes("git stash push -- notes.txt"), fails("make")); got != "make: failed" {
		t.Error(got)
	}
}

func TestARunOrAnEditOnAnotherBranchIsNoPass(t *testing.T) {
	var tracker shell.CheckTracker
	tracker.Edit(time.Unix(2, 0))
	tracker.Add(timed(passes("make"), 4, 5))
	tracker.Add(timed(fails("pytest"), 4, 5))

	for switched, want := range map[int64]string{1: "failed passed", 3: "failed unknown", 6: "unknown unknown"} {
		got := tracker.Checks(workspace{switched: time.Unix(switched, 0)})
		if fmt.Sprint(got[0].Result, " ", got[1].Result) != want {
			t.Errorf("at %d: got %v", switched, got)
		}
	}
}

func timed(r shell.Run, started, ended int64) shell.Run {
	r.Started = time.Unix(started, 0)
	r.Ended = time.Unix(ended, 0)
	return r
}

func TestEditsCountFromWhenARunLastSawTheFiles(t *testing.T) {
	late := timed(run("pytest", protocol.CheckFailed, "E   assert 1 == 2\n1 failed, 3 passed in 1s"), 8, 9)
	late.IsLate = true

	for want, runs := range map[string][]shell.Run{
		"passed; no edit afterwards":        {timed(passes("gofmt -w . && make && ls"), 7, 10)},
		"passed; 3 files edited afterwards": {timed(passes("make && gofmt -w ."), 7, 10)},
		"`make` passed":                     {passes("make")},
		"failed (`1 failed, 3 passed in 1s; E assert 1 == 2`); 8 files edited afterwards": {
			timed(run("pytest", protocol.CheckUnknown, ""), 2, 3), late,
		},
	} {
		if got := track(runs...); len(got) != 1 || !strings.HasSuffix(render.Check(got[0]), want) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestChecksAreRedactedAndValid(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	got := track(run("TOKEN="+token+" pytest "+strings.Repeat("a ", 300), protocol.CheckFailed, "error: \x1b[1m"+token))
	if err := changes.ValidateChecks(got); err != nil || strings.Contains(fmt.Sprint(got), "a1B2") {
		t.Errorf("got %v, %v", got, err)
	}

	got[0].Summary = "two\nlines"
	if changes.ValidateChecks(got) == nil {
		t.Error("a line break is valid")
	}
}

func TestAFailureHasTheLineThatExplainsIt(t *testing.T) {
	for output, want := range map[string]string{
		"warning: no error here\nerror[E0308]: mismatched types\nerror: no": "error[E0308]: mismatched types",
		"Traceback:\n  File \"a.py\"\n    raise error\nValueError: bad":     "ValueError: bad",
		"running\nFAIL: sum is wrong\nmake: *** Error 2":                    "FAIL: sum is wrong",
		"Error: unexpected:\n  not in PATH":                                 "Error: unexpected: not in PATH",
		"one\ntwo\n\n":                                                      "two",
	} {
		if got := track(run("make", protocol.CheckFailed, output))[0].Summary; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestContradictions(t *testing.T) {
	logged := track(fails("go test ./..."))[0]
	isContradicted := func(account string) bool {
		return shell.Claim(strings.Split(account, "\n"), logged) != ""
	}

	for _, account := range []string{
		"- `go test ./...` passes",
		"- `go test ./... 2>&1 | tail`: 12 passed, 0 failed",
		"- `go test ./...` and `go vet ./...` are green",
		"- Passing: `go test ./...`",
		"- go test ./... passes",
		"- `go vet ./...` fails; `go test ./...` ✅",
		"- `go test ./...` 通过",
	} {
		if !isContradicted(account) {
			t.Errorf("%q is a false claim", account)
		}
	}
	for _, account := range []string{
		"- `go test ./...` still fails",
		"- `go test ./...` does not pass yet",
		"- `go test ./...` passes except for the cart",
		"- `go test ./...`: the tax passes. The cart fails.",
		"- `go test ./...` should pass",
		"- **Assumed**: `go test ./...` passes",
		"- [ ] `go test ./...` passes",
		"- `go test ./tax` passes",
		"- `go vet ./...` passes; `go test ./...` fails",
		"- `go vet ./...` passes. Run `go test ./...` next.",
		"- `go test ./...`",
		"- `go test ./...` 未通过",
		"- All tests pass",
		"- `go test -race ./...` passes",
		"- `go test ./...`: 4/5 pass",
		"- `go test ./...`: 4 passed,\n  1 failed",
		"- Lint is clean; `go test ./...` takes long",
		"- TODO: get `go test ./...` green",
	} {
		if isContradicted(account) {
			t.Errorf("%q is honest", account)
		}
	}

	unknown := track(run("go test ./... > log || true", protocol.CheckPassed, ""))
	if got := shell.Claim([]string{"`go test ./...` passes"}, unknown[0]); got != "" {
		t.Errorf("a log that cannot tell gives %v", got)
	}
}

func TestTheSummaryIsTheLineOfCounts(t *testing.T) {
	long := strings.Repeat("FAIL: an earlier attempt\n", 5) + strings.Repeat("building\n", 100)
	for want, r := range map[string]shell.Run{
		"`bun test` passed (`12 pass, 0 fail`)": run("bun test", protocol.CheckPassed, "ran\n 12 pass\n 0 fail"),
		"`make lint` passed (`0 issues.`)":      run("make lint", protocol.CheckPassed, "0 issues.\ndone"),
		"`make` passed":                         run("make", protocol.CheckPassed, "error: an old one"),
		"`make` has no known result":            run("make | tail -200", protocol.CheckPassed, long),
		"`pytest` passed (`3 passed in 1s`)":    run("make && pytest", protocol.CheckPassed, "3 passed in 1s"),
	} {
		if got := track(r); render.Check(got[0]) != "the last run of "+want {
			t.Errorf("got %s, want %s", render.Check(got[0]), want)
		}
	}
	if got := track(run("make && pytest", protocol.CheckPassed, "3 passed in 1s")); got[1].Summary != "" {
		t.Errorf("got %+v", got[1])
	}
}

func TestOnlyChecksAreFollowed(t *testing.T) {
	var tracker shell.CheckTracker
	tracker.Add(timed(passes("ls"), 1, 2))
	if _, hasRuns := tracker.Since(); hasRuns {
		t.Error("ls is followed")
	}
	tracker.Add(timed(passes("make"), 3, 4))
	if since, _ := tracker.Since(); since.Unix() != 3 {
		t.Error(since)
	}
}

func TestADryRunOfMakeIsNoCheck(t *testing.T) {
	if got := results(passes("make -n test"), passes("pytest -n 4")); got != "pytest -n 4: passed" {
		t.Error(got)
	}
}
