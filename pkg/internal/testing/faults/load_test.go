package faults

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// TestManyProcesses has each process write, pick up and maybe archive, all with
// one task so that they compete for names.
func TestManyProcesses(t *testing.T) {
	processes := countFromEnv("HANDOFF_TEST_PROCESSES", 16)
	for _, count := range []int{1, 4} {
		t.Run(fmt.Sprintf("worktrees=%d", count), func(t *testing.T) {
			worktrees := newWorktrees(t, count)

			ids := make([]string, processes)
			var group sync.WaitGroup
			for i := range processes {
				group.Go(func() { ids[i] = worktrees[i%count].actAsProcess(i) })
			}
			group.Wait()

			worktrees[0].checkEverySnapshot(ids)
			for _, w := range worktrees {
				w.run("verify", "--strict")
				w.checkLatest()
			}
		})
	}
}

// newWorktrees returns the worktrees of one repository, the main one first. Each
// has an edit of its own.
func newWorktrees(t *testing.T, count int) []workspace {
	main := newWorkspace(t)
	worktrees := []workspace{main}
	for len(worktrees) < count {
		linked := workspace{t: t, dir: filepath.Join(testenv.Dir(t), "tree")}
		main.git("worktree", "add", "-q", "--detach", linked.dir)
		worktrees = append(worktrees, linked)
	}

	for i, w := range worktrees {
		testenv.Write(t, w.dir, "a", fmt.Sprint("work of worktree ", i))
	}
	return worktrees
}

func notesOf(process int) string { return notes(fmt.Sprint("process ", process)) }

// archives reports whether a process is one of the third that archive their handoff.
func archives(process int) bool { return process%3 == 0 }

// actAsProcess runs the commands of one process, and returns the id of its snapshot.
func (w workspace) actAsProcess(process int) string {
	written := runJSON[result](w.t, w.writeCommand(notesOf(process), "task"))
	for _, warning := range written.Warnings {
		// The processes share one task, which only the main worktree has on a branch.
		if warning.Code != "other-branch" {
			w.t.Errorf("process %d was warned: %+v", process, warning)
		}
	}
	id := written.ID

	delivery := w.run("pickup", id)
	if delivery.Body != notesOf(process) || delivery.Drift.Verdict != "same" {
		w.t.Errorf("process %d got %+v", process, delivery)
	}

	if archives(process) {
		w.runForList("archive", id)
	}
	return id
}

// checkEverySnapshot checks that each process's snapshot is listed, with its own
// body and the status that the process left it in.
func (w workspace) checkEverySnapshot(ids []string) {
	statuses := map[string]string{}
	for _, entry := range w.runForList("list", "--worktrees") {
		statuses[entry.ID] = entry.Status
	}
	if len(statuses) != len(ids) {
		w.t.Errorf("%d snapshots of %d are listed", len(statuses), len(ids))
	}

	for process, id := range ids {
		wantStatus := "loaded"
		if archives(process) {
			wantStatus = "archived"
		}
		body := w.run("show", id).Body
		if statuses[id] != wantStatus || body != notesOf(process) {
			w.t.Errorf("%s of process %d is %s: %q", id, process, statuses[id], body)
		}
	}
}

// checkLatest checks that latest.md is the newest snapshot that is not archived.
func (w workspace) checkLatest() {
	newest := w.runForList("list", "--status", "loaded")[0].ID
	if testenv.Read(w.t, w.store(), "latest.md") != testenv.Read(w.t, w.store(), newest+".md") {
		w.t.Errorf("latest.md is not %s", newest)
	}
}
