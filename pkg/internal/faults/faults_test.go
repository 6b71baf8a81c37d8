//go:build unix

package faults

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// size is the quick share for CI, or what the variable asks for.
func size(variable string, quick int) int {
	if n, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return n
	}
	return quick
}

// notes is a body that passes verify --strict and ends in its marker.
func notes(marker string) string {
	return "## Goal\ng\n## Key Files\n- `a`\n## Completed\nc\n## Decisions\nd\n## Next Steps\nn\n## Verification\n" + marker + "\n"
}

// place is a folder in which the binary is run.
type place struct {
	*testing.T
	dir string
}

func (p place) command(stdin string, args ...string) *exec.Cmd {
	cmd := exec.Command(testenv.Binary(p), args...)
	cmd.Dir, cmd.Stdin = p.dir, strings.NewReader(stdin)
	return cmd
}

// try runs the binary and returns its output, errors included, and exit status.
func (p place) try(stdin string, args ...string) (string, int) {
	return outcome(p.command(stdin, args...))
}

func outcome(cmd *exec.Cmd) (string, int) {
	out, err := cmd.CombinedOutput()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		return err.Error(), -1
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// answer holds the keys that these tests read, of any command's JSON.
type answer struct {
	ID, Body, Status string
	Drift            struct{ Verdict string }
}

// run runs a command that must succeed, and decodes its JSON.
func run[T any](p place, stdin string, args ...string) (result T) {
	p.Helper()
	cmd, stderr := p.command(stdin, append(args, "--json")...), new(bytes.Buffer)
	cmd.Stderr = stderr
	out, err := cmd.Output()
	if err = errors.Join(err, json.Unmarshal(out, &result)); err != nil {
		p.Errorf("handoff %s: %v\n%s%s", strings.Join(args, " "), err, out, stderr)
	}
	return result
}

// files returns the content of all files below dir, leaving out some folders.
func files(t *testing.T, dir string, skip ...string) map[string]string {
	t.Helper()
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, d fs.DirEntry, err error) error {
		for _, name := range skip {
			if path == name {
				return fs.SkipDir
			}
		}
		if err == nil && d.Type().IsRegular() {
			found[path] = testenv.Read(t, dir, path)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return found
}

func (p place) store() string { return filepath.Join(p.dir, ".agent", "handoff") }
