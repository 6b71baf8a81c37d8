//go:build unix

package faults

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// withConflicts returns a workspace in which each file has newer edits that conflict with the saved ones. It also
// returns those files, and what markers make of them.
func withConflicts(t *testing.T) (w workspace, newer, marked map[string]string) {
	w, base := withWork(t)
	w.git("add", "-A")
	w.git("commit", "-qm", "base")
	for path, content := range base {
		testenv.Write(t, w.dir, path, "saved\n"+content)
	}
	id := w.write("task", notes("work"))

	marked = map[string]string{}
	for path, content := range base {
		testenv.Write(t, w.dir, path, "newer\n"+content)
		marked[path] = "<<<<<<< current\nnewer\n=======\nsaved\n>>>>>>> handoff " + id + "\n" + content
	}
	return w, w.work(), marked
}

func (w workspace) expectOldOrNew(old, updated map[string]string) {
	for path, content := range w.work() {
		if content != old[path] && content != updated[path] && !isTemporary(path) {
			w.t.Errorf("%s is torn", path)
		}
	}
}

func prepareMarkers(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, newer, marked := withConflicts(t)
	check := func() {
		w.expectOldOrNew(newer, marked)
		out, status := outputAndStatus(w.command("restore", "--merge", "--markers"))
		if status != 1 || !maps.Equal(w.work(), marked) {
			t.Errorf("a second merge did not complete the first: %s", out)
		}
		w.run("restore", "--undo")
		if !maps.Equal(w.work(), newer) {
			t.Error("the undo did not reverse both")
		}
		w.checkStillWorks(newer)
	}
	return w.command("restore", "--merge", "--markers"), check
}

func prepareUndo(t *testing.T, _ int) (*exec.Cmd, func()) {
	w, newer, marked := withConflicts(t)
	outputAndStatus(w.command("restore", "--merge", "--markers"))
	check := func() {
		w.expectOldOrNew(marked, newer)
		if out, _ := outputAndStatus(w.command("restore", "--undo")); !maps.Equal(w.work(), newer) {
			t.Errorf("a second undo did not complete the first: %s", out)
		}
		w.checkStillWorks(newer)
	}
	return w.command("restore", "--undo"), check
}

// prepareApply has the receiver's own edit in the way, and a commit to catch up with.
func prepareApply(t *testing.T, _ int) (*exec.Cmd, func()) {
	const own = "the receiver's own edit"
	sender, work := withWork(t)
	receiver := workspace{t: t, dir: testenv.Dir(t)}
	receiver.git("clone", "-q", "--template=", sender.dir, ".")
	testenv.Write(t, receiver.dir, "a", own)

	sender.git("commit", "-q", "--allow-empty", "-m", "unpushed")
	sender.write("task", notes("work"))
	bundle := filepath.Join(testenv.Dir(t), "task.bundle")
	sender.run("send", "--yes", "--output", bundle)
	args := []string{"receive", "--apply", "--yes", bundle}

	check := func() {
		// A git that is killed leaves its locks, and says so the next time.
		for path := range readFiles(t, filepath.Join(receiver.dir, ".git"), "handoff") {
			if strings.HasSuffix(path, ".lock") {
				_ = os.Remove(filepath.Join(receiver.dir, ".git", path))
			}
		}
		receiver.run(args...)
		if !maps.Equal(receiver.work(), work) || receiver.git("rev-parse", "HEAD") != sender.git("rev-parse", "HEAD") {
			t.Error("a second receive did not complete the first")
		}
		if !strings.Contains(receiver.git("stash", "list", "-p"), own) {
			t.Error("the receiver's own edit is lost")
		}
		receiver.checkStillWorks(work)
	}
	return receiver.command(args...), check
}
