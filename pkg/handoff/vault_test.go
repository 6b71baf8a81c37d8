package handoff_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// stoppedClock always tells the same time.
type stoppedClock time.Time

func (c stoppedClock) Now() time.Time { return time.Time(c) }

// workspaceInOneMinute opens a workspace whose snapshots all get the same minute in their ids.
func workspaceInOneMinute(dir string) *handoff.Workspace {
	clock := stoppedClock(time.Date(2026, time.January, 2, 3, 4, 5, 0, time.UTC))
	return got(handoff.Open(handoff.OpenOptions{Dir: dir, Clock: clock}))
}

// twoWorktrees returns a repository and a linked worktree, each with an edit of its own.
func twoWorktrees(t *testing.T) (first, second string) {
	first = testenv.Repo(t, "a", "committed")
	second = filepath.Join(testenv.Dir(t), "second")
	testenv.Git(t, first, "worktree", "add", "-q", second)

	testenv.Write(t, first, "a", "first")
	testenv.Write(t, second, "a", "second")
	return first, second
}

// blockVault puts a file in the vault's place, so that records go to .state until
// unblock is called.
func blockVault(t *testing.T, repo string) (unblock func()) {
	testenv.Write(t, repo, ".git/handoff", "")
	return func() { must(t, os.Remove(filepath.Join(repo, ".git", "handoff"))) }
}

// expectRestored discards the edit of the file a, restores the newest handoff, and
// checks what the file then holds.
func expectRestored(t *testing.T, dir, want string) {
	t.Helper()
	testenv.Git(t, dir, "checkout", "-q", "a")

	_, err := workspaceAt(dir).Restore(t.Context(), "", handoff.RestoreOptions{})
	have := testenv.Read(t, dir, "a")
	if err != nil || have != want {
		t.Fatalf("restored %q, want %q: %v", have, want, err)
	}
}

func TestWorktreesWithoutAVaultChooseDifferentIDs(t *testing.T) {
	first, second := twoWorktrees(t)
	blockVault(t, first)

	firstID := writeNotes(t, workspaceInOneMinute(first), "task", "notes").ID
	secondID := writeNotes(t, workspaceInOneMinute(second), "task", "notes").ID
	if firstID == secondID {
		t.Errorf("both are %s", firstID)
	}
}

func TestWorktreesThatShareAnIDKeepTheirOwnWork(t *testing.T) {
	first, second := twoWorktrees(t)
	firstWorkspace := workspaceInOneMinute(first)
	secondWorkspace := workspaceInOneMinute(second)

	// The vault does not learn of this id, so a write in the same minute takes it again.
	unblock := blockVault(t, first)
	id := writeNotes(t, secondWorkspace, "task", "notes").ID
	unblock()
	if again := writeNotes(t, firstWorkspace, "task", "notes").ID; again != id {
		t.Fatalf("the ids are %s and %s, want them equal", id, again)
	}

	expectRestored(t, second, "second")
	expectRestored(t, first, "first")

	got(secondWorkspace.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
	expectRestored(t, first, "first")
}

func TestDeleteKeepsOtherWorkWhenTheStatesCannotBeListed(t *testing.T) {
	dir := testenv.Repo(t, "a", "committed")
	w := workspaceAt(dir)
	old := writeNotes(t, w, "old", "notes")
	testenv.Write(t, dir, "a", "edited")
	writeNotes(t, w, "new", "notes")

	// For the length of the delete, a file takes the place of the folder of states.
	states := filepath.Join(dir, ".git", "handoff", "saved")
	must(t, os.Rename(states, states+".aside"))
	must(t, os.WriteFile(states, nil, 0o600))
	if _, err := w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{old.ID}}); err == nil {
		t.Error("the failure was not reported")
	}
	must(t, os.Remove(states))
	must(t, os.Rename(states+".aside", states))

	expectRestored(t, dir, "edited")
}
