package faults

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// The exit statuses that these tests expect, besides 0.
const (
	statusNotFound    = 3
	statusEnvironment = 4
)

// countFromEnv returns the number in a variable or, without one, the small count for CI.
func countFromEnv(variable string, quick int) int {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return n
	}
	return quick
}

// notes returns a body that passes verify --strict and ends in the marker.
func notes(marker string) string {
	return "## Goal\ng\n## Key Files\n- `a`\n## Completed\nc\n## Decisions\nd\n## Next Steps\nn\n" +
		"## Verification\n" + marker + "\n"
}

// workspace is a folder in which a test runs the binary.
type workspace struct {
	t   *testing.T
	dir string
	// binary, if set, is run in place of the one that was built.
	binary string
}

// newWorkspace returns a repository whose one commit holds the file a, with the content "a".
func newWorkspace(t *testing.T) workspace { return workspace{t: t, dir: testenv.Repo(t, "a", "a")} }

func (w workspace) store() string { return filepath.Join(w.dir, ".agent", "handoff") }

func (w workspace) vault() string { return filepath.Join(w.dir, ".git", "handoff") }

func (w workspace) git(args ...string) string {
	w.t.Helper()
	return testenv.Git(w.t, w.dir, args...)
}

// command returns a run of the binary that has not been started.
func (w workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(w.binary, testenv.Binary(w.t)), args...)
	cmd.Dir = w.dir
	return cmd
}

// writeCommand returns a run of write that has the body as its input.
func (w workspace) writeCommand(body string, args ...string) *exec.Cmd {
	cmd := w.command(append([]string{"write"}, args...)...)
	cmd.Stdin = strings.NewReader(body)
	return cmd
}

// result holds the keys that these tests read, of any command's JSON.
type result struct {
	ID, Body, Status string
	Drift            struct{ Verdict string }
	Warnings         []struct{ Code, Message string }
}

// write saves a handoff and returns its id.
func (w workspace) write(task, body string) string {
	w.t.Helper()
	return runJSON[result](w.t, w.writeCommand(body, task)).ID
}

// run runs a command that must succeed and that prints one result.
func (w workspace) run(args ...string) result {
	w.t.Helper()
	return runJSON[result](w.t, w.command(args...))
}

// runForList runs a command that must succeed and that prints a list of results.
func (w workspace) runForList(args ...string) []result {
	w.t.Helper()
	return runJSON[[]result](w.t, w.command(args...))
}

// runJSON runs a command with --json and decodes its output. A failure does not
// end the test, so that any goroutine may call it.
func runJSON[T any](t *testing.T, cmd *exec.Cmd) T {
	t.Helper()
	var stderr strings.Builder
	cmd.Args = append(cmd.Args, "--json")
	cmd.Stderr = &stderr
	out, runErr := cmd.Output()

	var decoded T
	if err := errors.Join(runErr, json.Unmarshal(out, &decoded)); err != nil {
		t.Errorf("handoff %s: %v\n%s%s", strings.Join(cmd.Args[1:], " "), err, out, &stderr)
	}
	return decoded
}

// outputAndStatus runs a command that may fail, and returns all that it printed.
// If it cannot be started, the output says why and the status is -1.
func outputAndStatus(cmd *exec.Cmd) (string, int) {
	out, err := cmd.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return err.Error(), -1
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// readFiles returns the content of the regular files below dir, by their paths. It
// leaves out the folders to skip, and takes a missing dir for an empty one.
func readFiles(t *testing.T, dir string, skip ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if slices.Contains(skip, path) {
			return fs.SkipDir
		}
		if err != nil {
			return err
		}
		if entry.Type().IsRegular() {
			files[path] = testenv.Read(t, dir, path)
		}
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return files
}
