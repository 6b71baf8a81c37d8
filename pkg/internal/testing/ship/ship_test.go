package ship

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const (
	packageName = "@handoff/handoff"
	// exampleSlug is in the id of a handoff whose notes are testdata/example-body.md.
	exampleSlug = "document-the-limits"
	// patience is how long a command may take before it counts as hung.
	patience = 3 * time.Minute
)

func TestMain(m *testing.M) { testenv.Main(m) }

// top returns the top folder of this repository.
func top(t *testing.T) string {
	t.Helper()
	dir, err := filepath.Abs("../../../..")
	must(t, err)
	return dir
}

// dist returns the folder of the real packages, and skips the test if none is named.
func dist(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("HANDOFF_TEST_DIST")
	if dir == "" {
		t.Skip("HANDOFF_TEST_DIST is not set")
	}
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(top(t), dir)
}

func binaryName(goos string) string {
	if goos == "windows" {
		return "handoff.exe"
	}
	return "handoff"
}

// platformPackage returns the name of the npm package that has this system's binary.
func platformPackage() string {
	npmNames := strings.NewReplacer("windows", "win32", "amd64", "x64")
	return packageName + npmNames.Replace("-"+runtime.GOOS+"-"+runtime.GOARCH)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command returns a command that is killed if it hangs. It skips the test if the system lacks the program.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("this system lacks %s", program)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = testenv.Dir(t)
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// result is how a command has ended.
type result struct {
	status         int
	stdout, stderr string
}

func run(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{status: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

// expect ends the test unless the command has ended with this status and has printed these texts.
func (r result) expect(t *testing.T, status int, texts ...string) {
	t.Helper()
	output := r.stdout + r.stderr
	if r.status != status {
		t.Fatalf("the status is %d, want %d:\n%s", r.status, status, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Fatalf("the output lacks %q:\n%s", text, output)
		}
	}
}

// repoWithHandoff returns a new repository with one handoff, whose id holds [exampleSlug].
func repoWithHandoff(t *testing.T) string {
	t.Helper()
	cmd := command(t, testenv.Binary(t), "write", "--file", filepath.Join(top(t), "testdata/example-body.md"))
	cmd.Dir = testenv.Repo(t, "README.md", "# Example\n")
	run(t, cmd).expect(t, 0, exampleSlug)
	return cmd.Dir
}
