//go:build unix

package ship

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// reporter stands in for the binary, which does not show how often a signal has come.
const reporter = `#!/usr/bin/env node
process.on("SIGINT", () => console.log("interrupted"));
process.on("SIGTERM", () => {
  console.log("terminated");
  process.exit(7);
});
console.log("ready");
setTimeout(() => {}, 180_000);
`

// readUntil returns all that comes up to the end of a text.
func readUntil(t *testing.T, from io.Reader, text string) string {
	t.Helper()
	var seen strings.Builder
	for !strings.HasSuffix(seen.String(), text) {
		if _, err := io.CopyN(&seen, from, 1); err != nil {
			t.Fatalf("the output has ended without %q (%v):\n%s", text, err, seen.String())
		}
	}
	return seen.String()
}

// startWithNoTerminal starts a command whose input stays open, and returns that and its output.
func startWithNoTerminal(t *testing.T, cmd *exec.Cmd) (io.Writer, io.Reader) {
	t.Helper()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	must(t, err)
	output, err := cmd.StdoutPipe()
	must(t, err)
	must(t, output.(*os.File).SetReadDeadline(time.Now().Add(patience)))
	must(t, cmd.Start())
	return input, output
}

func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	t.Helper()
	terminal, err := pty.Start(cmd)
	must(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return terminal
}

func wait(cmd *exec.Cmd) syscall.WaitStatus {
	_ = cmd.Wait()
	return cmd.ProcessState.Sys().(syscall.WaitStatus)
}

func TestLauncherDiesOfTheSignalThatEndsTheBinary(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		cmd := launcher(t, realBinary(t), "serve")
		input, output := startWithNoTerminal(t, cmd)
		_, err := io.WriteString(input, initializeRequest)
		must(t, err)
		readUntil(t, output, "serverInfo")

		// The output ends only when the binary has ended too.
		must(t, cmd.Process.Signal(signal))
		_, err = io.Copy(io.Discard, output)
		must(t, err)
		if got := wait(cmd); got.Signal() != signal {
			t.Errorf("%v: the launcher has ended with %v", signal, cmd.ProcessState)
		}
	}
}

func TestLauncherOutlivesASignalThatTheBinaryCatches(t *testing.T) {
	cmd := launcher(t, reporter)
	_, output := startWithNoTerminal(t, cmd)
	readUntil(t, output, "ready")

	must(t, cmd.Process.Signal(syscall.SIGINT))
	readUntil(t, output, "interrupted")
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if wait(cmd).ExitStatus() != 7 {
		t.Errorf("the launcher has ended with %v", cmd.ProcessState)
	}
}

func TestCtrlCArrivesOnce(t *testing.T) {
	cmd := launcher(t, reporter)
	terminal := startOnTerminal(t, cmd)
	readUntil(t, terminal, "ready")

	// Two signals that come together count as one, so the launcher is held until the first has arrived.
	must(t, cmd.Process.Signal(syscall.SIGSTOP))
	_, err := terminal.WriteString("\x03")
	must(t, err)
	readUntil(t, terminal, "interrupted")
	must(t, cmd.Process.Signal(syscall.SIGCONT))
	time.Sleep(500 * time.Millisecond)

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	if rest := readUntil(t, terminal, "terminated"); strings.Contains(rest, "interrupted") {
		t.Error("Ctrl-C has arrived twice")
	}
	if wait(cmd).ExitStatus() != 7 {
		t.Errorf("the launcher has ended with %v", cmd.ProcessState)
	}
}

// The binary asks before it deletes only if it has a terminal.
func TestLauncherPassesTheTerminalOn(t *testing.T) {
	repo := repoWithHandoff(t)
	snapshots, err := filepath.Glob(filepath.Join(repo, ".agent/handoff/*"+exampleSlug+"*.md"))
	must(t, err)
	cmd := launcher(t, realBinary(t), "delete", strings.TrimSuffix(filepath.Base(snapshots[0]), ".md"))
	cmd.Dir = repo
	terminal := startOnTerminal(t, cmd)

	readUntil(t, terminal, "[y/N]")
	_, err = terminal.WriteString("y\n")
	must(t, err)
	rest, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error.
	if wait(cmd).ExitStatus() != 0 {
		t.Errorf("the launcher has ended with %v:\n%s", cmd.ProcessState, rest)
	}
}
