package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/shell"
)

const goFailure = "--- FAIL: TestA\n    a_test.go:9: got 1\nFAIL"

func run(line string, status checks.Result, output string) checks.Run {
	commands := shell.Parse(line)
	for i := range commands {
		commands[i].Dir = shell.Join(".", commands[i].Dir)
	}
	return checks.Run{Commands: commands, Status: status, Output: output}
}

func passes(line string) checks.Run { return run(line, checks.Passed, "") }
func fails(line string) checks.Run  { return run(line, checks.Failed, "") }

func track(runs ...checks.Run) []checks.Check {
	var tracker checks.Tracker
	for _, r := range runs {
		tracker.Add(r)
	}
	return tracker.Checks()
}

// results gives each check as its command and its result, the newest first.
func results(runs ...checks.Run) string {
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
	} {
		if len(track(passes(line))) != 1 {
			t.Errorf("%q is a check", line)
		}
	}
	for _, line := range []string{
		"gofmt -w price_test.go", "npm ci", "pip install pytest", "mkdir build", "cat test.log", "pytest --version",
		"npm run test:watch", "git checkout test", "prettier --write .", "go run ./cmd/check", "test -f a",
		"echo 'go test'", "sh hooks/session-start-ci-baseline.sh", "pre-commit install", "pytest --co",
		"cargo test --no-run", "git stash -q && pytest; git stash pop",
	} {
		if got := track(passes(line)); got != nil {
			t.Errorf("%q is none, but got %v", line, got)
		}
	}
}

func TestAResultNeedsProof(t *testing.T) {
	const ok, failed, unknown = checks.Passed, checks.Failed, checks.Unknown

	for _, c := range []struct {
		line         string
		status, want checks.Result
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
		{line: "go vet ./... 2>&1 | head", status: ok, want: ok},
		{line: "go vet ./... 2>/dev/null | head", status: ok, want: unknown},
		{line: "go vet ./... 2>&1 | grep cart", status: ok, want: unknown},
		{line: "pnpm build | tail", status: ok, want: ok, output: "routes: 12"},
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

func TestALaterRunReplacesWhatItCovers(t *testing.T) {
	for _, c := range []struct{ failed, passed, want string }{
		{failed: "go test ./cart -run TestA", passed: "go test ./..."},
		{failed: "cd cart && go test", passed: "go test -count 1 ./cart/..."},
		{failed: "pytest tests/a.py::test_b", passed: "python -m pytest tests"},
		{failed: "npm test -- a.test.js", passed: "pnpm run test"},
		{failed: "go test ./...", passed: "go test ./cart", want: "failed"},
		{failed: "go test ./cart/tax", passed: "go test ./cart", want: "failed"},
		{failed: "go test -race ./...", passed: "go test ./...", want: "failed"},
		{failed: "pytest", passed: "pytest --ignore=tests/a.py", want: "failed"},
		{failed: "mvn verify", passed: "mvn verify -DskipTests", want: "failed"},
		{failed: "pytest -k a", passed: "pytest -k b", want: "failed"},
		{failed: "cd /other && pytest", passed: "pytest", want: "failed"},
		{failed: "pytest", passed: "ruff check", want: "failed"},
		{failed: "npx jest a.js", passed: "npm run check", want: "failed"},
		{failed: "npm run lint", passed: "npm run format:check", want: "failed"},
		{failed: "npm run test:e2e", passed: "npm test", want: "failed"},
		{failed: "npx jest a.js", passed: "npm test", want: "unknown"},
		{failed: "go test ./cart", passed: "mise run ci", want: "unknown"},
	} {
		want := c.passed + ": passed"
		if c.want != "" {
			want += ", " + c.failed + ": " + c.want
		}
		if got := results(fails(c.failed), passes(c.passed)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFailureOfSeveralChecksIsNotBlamedOnOne(t *testing.T) {
	both := fails("go vet ./... && go test ./...")
	if got := results(both); got != "go vet ./... && go test ./...: failed" {
		t.Error(got)
	}
	if got := results(both, passes("go vet ./...")); got != "go vet ./...: passed, go test ./...: unknown" {
		t.Error(got)
	}
}

func TestCountsOfFailedTestsClearTheChecksBeforeThem(t *testing.T) {
	got := results(run("ruff check && pytest && make", checks.Failed, "1 failed, 4 passed in 1s"))
	if got != "pytest: failed, ruff check: passed" {
		t.Error(got)
	}
}

func TestARunWhileTheWorkIsStashedSaysNothingOfIt(t *testing.T) {
	got := results(fails("pytest"), passes("git stash"), passes("pytest"), passes("git stash pop"), passes("make"))
	if got != "make: passed, pytest: failed" {
		t.Error(got)
	}
}

func TestEditsCountFromTheStartOfARun(t *testing.T) {
	var tracker checks.Tracker
	tracker.Edit("before")
	tracker.Add(run("pytest", checks.Unknown, ""))
	tracker.Edit("a")
	late := run("pytest", checks.Failed, "E   assert 1 == 2\n1 failed, 3 passed in 1s")
	late.IsLate = true
	tracker.Add(late)
	tracker.Edit("b")
	tracker.Edit("b")

	want := checks.Check{
		Command: "pytest", Result: checks.Failed, Summary: "1 failed, 3 passed in 1s; E assert 1 == 2", EditsAfter: 2,
	}
	if got := tracker.Checks(); len(got) != 1 || got[0] != want {
		t.Errorf("got %+v", got)
	}
}

func TestChecksAreRedactedAndValid(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	got := track(run("TOKEN="+token+" pytest "+strings.Repeat("a ", 300), checks.Failed, "error: \x1b[1m"+token))
	if err := checks.Validate(got); err != nil || strings.Contains(fmt.Sprint(got), "a1B2") {
		t.Errorf("got %v, %v", got, err)
	}

	got[0].Summary = "two\nlines"
	if checks.Validate(got) == nil {
		t.Error("a line break is valid")
	}
}

func TestErrorLine(t *testing.T) {
	for output, want := range map[string]string{
		"warning: no error here\nerror[E0308]: mismatched types\nerror: no": "error[E0308]: mismatched types",
		"Traceback:\n  File \"a.py\"\n    raise error\nValueError: bad":     "ValueError: bad",
		"running\nFAIL: sum is wrong\nmake: *** Error 2":                    "FAIL: sum is wrong",
		"Error: unexpected:\n  not in PATH":                                 "Error: unexpected: not in PATH",
		"one\ntwo\n\n":                                                      "two",
	} {
		if got := checks.ErrorLine(output); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestContradictions(t *testing.T) {
	logged := track(passes("go vet ./..."), fails("go test ./cart"))
	isContradicted := func(account string) bool {
		return len(checks.Contradictions(strings.Split(account, "\n"), logged)) > 0
	}

	for _, account := range []string{
		"- `go test ./...` passes",
		"- `go test ./cart`: 12 passed, 0 failed",
		"- `go test ./...` and `go vet ./...` are green",
		"- Passing: `go test ./...`",
		"- go test ./... passes",
		"- `go vet ./...` fails; `go test ./...` ✅",
		"- `go test ./...` 通过",
		"- Fixed the rounding. All tests pass.",
		"Tests pass",
		"- Fixed the failing test.\n- All unit tests pass.",
		"- Added `parse()`; all tests pass.",
		"**Tests**: all passing",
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
		"- The tax tests pass",
		"- The tests pass in `tax`",
		"- `go test ./...`: 4/5 pass",
		"- `go test ./...`: 4 passed,\n  1 failed",
		"- Lint is clean; `go test ./...` takes long",
		"- TODO: get `go test ./...` green",
		"- Tests pass\n- The cart is still failing",
	} {
		if isContradicted(account) {
			t.Errorf("%q is honest", account)
		}
	}

	unknown := track(run("go test ./... > log || true", checks.Passed, ""))
	if got := checks.Contradictions([]string{"`go test ./...` passes"}, unknown); got != nil {
		t.Errorf("a log that cannot tell gives %v", got)
	}
}
