package ship

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func realBinary(t *testing.T) string {
	t.Helper()
	return testenv.Read(t, "", testenv.Binary(t))
}

// binaryOf returns where npm puts the binary for a launcher.
func binaryOf(script string) string {
	return filepath.Join(script, "../../../..", platformPackage(), "bin", binaryName(runtime.GOOS))
}

// launcher lays the packages out as npm does, and returns a command that runs the launcher.
// The program is the content of the binary. If it is empty, the platform's package is left out.
func launcher(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	script := filepath.Join(testenv.Dir(t), "node_modules", packageName, "bin", "handoff.js")
	testenv.Write(t, "", script, testenv.Read(t, top(t), ".ci/npm/handoff.js"))

	if program != "" {
		binary := binaryOf(script)
		testenv.Write(t, "", binary, program)
		must(t, os.Chmod(binary, 0o755))
	}
	return command(t, "node", append([]string{script}, args...)...)
}

func TestLauncherEndsAsTheBinaryDoes(t *testing.T) {
	cases := []struct {
		args   []string
		status int
	}{
		{args: []string{"--version"}, status: 0},
		{args: []string{"verify", "--require"}, status: 1},
		{args: []string{`no "such" $COMMAND; *`}, status: 2},
		{args: []string{"pickup", "--json"}, status: 3},
	}
	for _, c := range cases {
		launched := launcher(t, realBinary(t), c.args...)
		direct := command(t, binaryOf(launched.Args[1]), c.args...)
		direct.Dir = launched.Dir

		want := run(t, direct)
		want.expect(t, c.status)
		if got := run(t, launched); got != want {
			t.Errorf("%q: got %+v, want %+v", c.args, got, want)
		}
	}
}

func TestLauncherPassesInputOn(t *testing.T) {
	cmd := launcher(t, realBinary(t), "write")
	cmd.Stdin = strings.NewReader(testenv.Read(t, top(t), "testdata/example-body.md"))
	run(t, cmd).expect(t, 0, exampleSlug)
}

func TestLauncherNamesAMissingPackage(t *testing.T) {
	got := run(t, launcher(t, "", "--version"))
	got.expect(t, 4, platformPackage(), "npm install --include=optional "+packageName)
	if got.stdout != "" {
		t.Errorf("the error is on standard output: %s", got.stdout)
	}
}
