//go:build unix

package faults

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// A scenario prepares the nth run of a command. It returns the command and the
// check that follows it, whether it was killed or ended by itself.
type scenario func(t *testing.T, n int) (cmd *exec.Cmd, check func())

// TestKill sends SIGKILL at random moments. HANDOFF_TEST_KILLS is how many
// must land, for each command, before the process has ended by itself.
func TestKill(t *testing.T) {
	for name, prepare := range map[string]scenario{
		"write":       prepareWrite,
		"restore":     prepareRestore,
		"delete":      prepareDelete,
		"receive":     prepareReceive,
		"install":     prepareInstall,
		"merge":       prepareMerge,
		"markers":     prepareMarkers,
		"undo":        prepareUndo,
		"apply":       prepareApply,
		"done":        prepareDone,
		"amend":       prepareAmend,
		"import":      prepareImport,
		"export":      prepareExport,
		"send-branch": prepareSendBranch,
	} {
		t.Run(name, func(t *testing.T) {
			seed := uint64(len(name))
			killRepeatedly(t, prepare, rand.New(rand.NewPCG(1, seed)))
		})
	}
}

// killRepeatedly runs a scenario until enough kills have landed. A run that ends
// by itself shows how long one takes, and so bounds the delays that follow.
func killRepeatedly(t *testing.T, prepare scenario, random *rand.Rand) {
	const maxRunsPerKill = 20
	wanted := countFromEnv("HANDOFF_TEST_KILLS", 6)
	landed := 0
	maxDelay := time.Minute

	for n := 0; landed < wanted && !t.Failed(); n++ {
		if n > maxRunsPerKill*wanted {
			t.Fatalf("only %d kills landed in %d runs", landed, n)
		}
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			cmd, check := prepare(t, n)
			delay := maxDelay // which leaves the first run alone
			if n > 0 {
				delay = time.Duration(random.Int64N(int64(maxDelay)))
			}

			took, killed := killAfter(t, cmd, delay)
			if killed {
				landed++
			} else {
				maxDelay = took + took/5
			}
			check()
		})
	}
}

// killAfter runs a command, and after the delay kills it and its children, as
// closing a terminal would. A command that ends before then must succeed, or name conflicts.
func killAfter(t *testing.T, cmd *exec.Cmd, delay time.Duration) (took time.Duration, killed bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(os.Environ(), "TMPDIR="+testenv.Dir(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	start := time.Now()

	processGroup := -cmd.Process.Pid
	timer := time.AfterFunc(delay, func() { _ = syscall.Kill(processGroup, syscall.SIGKILL) })
	defer timer.Stop()

	err := cmd.Wait()
	killed = !cmd.ProcessState.Exited()
	namesConflicts := slices.Contains(cmd.Args, "--markers") && cmd.ProcessState.ExitCode() == 1
	if err != nil && !killed && !namesConflicts {
		t.Fatalf("%v: %v", cmd.Args, err)
	}
	return time.Since(start), killed
}

// withWork returns a repository with twelve uncommitted files, and their content.
func withWork(t *testing.T) (w workspace, work map[string]string) {
	w = newWorkspace(t)
	for i := range 11 {
		testenv.Write(t, w.dir, fmt.Sprintf("d%d/f%d", i%3, i), strings.Repeat(fmt.Sprintln("line of", i), 2000))
	}
	testenv.Write(t, w.dir, "a", "edited")
	return w, w.work()
}

// work returns the content of the working tree, without the store.
func (w workspace) work() map[string]string { return readFiles(w.t, w.dir, ".git", ".agent/handoff") }

// loseWork discards all that is not committed, the store included.
func (w workspace) loseWork() {
	w.git("reset", "-q", "--hard")
	w.git("clean", "-qfdx")
}

// isTemporary reports whether a path is one of those that a killed write may leave half written.
func isTemporary(path string) bool { return strings.Contains(path, ".handoff-tmp-") }

// checkStillWorks checks that a further write succeeds, removes what the killed
// process left, and saves the work so that it can be restored.
func (w workspace) checkStillWorks(work map[string]string) {
	w.write("after", notes("after"))
	w.run("verify", "--strict")
	for _, dir := range []string{filepath.Join(w.dir, ".agent"), w.vault()} {
		for path := range readFiles(w.t, dir) {
			if strings.Contains(path, "tmp") && !strings.Contains(path, ".state") {
				w.t.Errorf("%s was left behind", path)
			}
		}
	}

	w.loseWork()
	w.run("restore")
	if !maps.Equal(w.work(), work) {
		w.t.Error("the work did not come back whole")
	}
}

// prepareWrite takes turns between a store's first write, a later one, and one
// that must first put the store back.
func prepareWrite(t *testing.T, n int) (*exec.Cmd, func()) {
	const (
		firstWrite = iota
		_          // a later write
		storeIsGone
		variants
	)
	w, work := withWork(t)
	variant := n % variants

	earlierBody := ""
	if variant != firstWrite {
		earlierBody = notes("before")
		w.write("task", earlierBody)
	}
	if variant == storeIsGone {
		w.git("clean", "-qfdX")
	}

	check := func() {
		w.run("verify")

		var bodies string // newest first
		for _, entry := range w.runForList("list") {
			delivery := w.run("pickup", entry.ID)
			bodies += delivery.Body
			if verdict := delivery.Drift.Verdict; verdict != "same" && verdict != "unknown" {
				t.Errorf("%+v", delivery)
			}
		}
		if bodies != earlierBody && bodies != notes("killed")+earlierBody {
			t.Errorf("the bodies are %q", bodies)
		}

		w.checkStillWorks(work)
	}
	return w.writeCommand(notes("killed"), "task"), check
}

func prepareRestore(t *testing.T, _ int) (*exec.Cmd, func()) {
	const committed = "a"
	w, work := withWork(t)
	w.write("task", notes("work"))
	w.loseWork()

	check := func() {
		for path, content := range w.work() {
			oldOrNew := content == committed || content == work[path]
			if !oldOrNew && !isTemporary(path) {
				t.Errorf("%s is torn", path)
			}
		}

		w.run("restore")
		if !maps.Equal(w.work(), work) {
			t.Errorf("a second restore did not complete the first: %q", w.git("status", "--short", "-uall"))
		}

		w.checkStillWorks(work)
	}
	return w.command("restore"), check
}

func prepareDelete(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, work := withWork(t)
	kept := w.write("kept", notes("kept"))
	testenv.Write(t, w.dir, "private", "doomed work")
	doomed := w.write("doomed", notes("doomed notes"))

	check := func() {
		w.run("verify")

		out, status := outputAndStatus(w.command("delete", "--yes", doomed))
		if status != 0 && status != statusNotFound {
			t.Errorf("a second delete: %s", out)
		}
		for _, dir := range []string{w.store(), w.vault()} {
			for path, content := range readFiles(t, dir) {
				if strings.Contains(path+content, "doomed") {
					t.Errorf("%s was left behind", path)
				}
			}
		}

		w.loseWork()
		w.run("restore", kept)
		if !maps.Equal(w.work(), work) {
			t.Error("the other handoff lost its work")
		}

		w.checkStillWorks(work)
	}
	return w.command("delete", "--yes", doomed), check
}

func prepareReceive(t *testing.T, _ int) (*exec.Cmd, func()) {
	sender, work := withWork(t)
	receiver := workspace{t: t, dir: testenv.Dir(t)}
	receiver.git("clone", "-q", "--template=", sender.dir, ".")

	sender.git("commit", "-q", "--allow-empty", "-m", "unpushed")
	sender.write("task", notes("first"))
	id := sender.write("task", notes("second"))
	bundle := filepath.Join(testenv.Dir(t), "task.bundle")
	sender.run("send", "--yes", "--output", bundle)

	check := func() {
		receiver.run("verify")
		receiver.run("receive", bundle)
		if testenv.Read(t, receiver.store(), id+".md") != testenv.Read(t, sender.store(), id+".md") {
			t.Error("the snapshot differs")
		}

		// The unpushed commit must be whole, and safe from git's garbage collection.
		receiver.git("fsck", "--no-dangling")
		receiver.git("gc", "-q", "--prune=now")
		receiver.git("merge", "-q", "--ff-only", sender.git("rev-parse", "HEAD"))

		receiver.run("restore", id)
		if !maps.Equal(receiver.work(), work) {
			t.Error("the work did not arrive whole")
		}

		receiver.checkStillWorks(work)
	}
	return receiver.command("receive", bundle), check
}

// prepareInstall takes turns between installing again after the kill and
// uninstalling at once, as a user may do either.
func prepareInstall(t *testing.T, n int) (*exec.Cmd, func()) {
	home := testenv.Home(t)
	testenv.Write(t, home,
		".claude.json", "{\n  \"theme\": \"dark\"\n}\n",
		".claude/settings.json", "{}\n",
		".codex/config.toml", "# mine\nmodel = \"m\"\n",
		".gemini/settings.json", "{\n  // mine\n  \"a\": 1\n}\n")
	original := readFiles(t, home)
	clientFiles := func() map[string]string { return readFiles(t, home, ".local") }

	// From a package's folder, the binary also copies itself.
	w := workspace{t: t, dir: testenv.Dir(t)}
	w.binary = filepath.Join(w.dir, "node_modules", "handoff")
	if err := errors.Join(os.Mkdir(filepath.Dir(w.binary), 0o755), os.Link(testenv.Binary(t), w.binary)); err != nil {
		t.Fatal(err)
	}
	install := []string{"install", "--client", "all", "--hooks"}
	installsAgain := n%2 == 0

	check := func() {
		if installsAgain {
			midway := clientFiles()
			w.run(install...)
			installed := clientFiles()
			for path, content := range midway {
				oldOrNew := content == original[path] || content == installed[path]
				if !oldOrNew && !isTemporary(path) {
					t.Errorf("%s is torn: %q", path, content)
				}
			}
		}

		w.run("uninstall", "--client", "all")
		if left := clientFiles(); !maps.Equal(left, original) {
			t.Errorf("uninstall left %q", left)
		}
	}
	return w.command(install...), check
}
