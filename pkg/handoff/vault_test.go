package handoff_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

// twoWorktrees returns a repository and a linked worktree, each with an edit of its own.
func twoWorktrees(t *testing.T) (first, second string) {
	first, second = testenv.Repo(t, "a", "committed"), filepath.Join(testenv.Dir(t), "second")
	testenv.Git(t, first, "worktree", "add", "-q", second)
	testenv.Write(t, first, "a", "first")
	testenv.Write(t, second, "a", "second")
	return first, second
}

// withoutVault runs do while a file stands in the vault's place.
func withoutVault(t *testing.T, repo string, do func()) {
	testenv.Write(t, repo, ".git/handoff", "")
	do()
	must(t, os.Remove(filepath.Join(repo, ".git", "handoff")))
}

func expectRestored(t *testing.T, dir, want string) {
	t.Helper()
	testenv.Git(t, dir, "checkout", "-q", "a")
	_, err := workspaceAt(dir).Restore(t.Context(), "", handoff.RestoreOptions{})
	if have := testenv.Read(t, dir, "a"); err != nil || have != want {
		t.Fatalf("restored %q, want %q: %v", have, want, err)
	}
}

func TestWorktreesWithoutAVaultChooseDifferentIDs(t *testing.T) {
	first, second := twoWorktrees(t)
	withoutVault(t, first, func() {
		if id := writeNotes(t, workspaceAt(first), "task", "notes").ID; id == writeNotes(t, workspaceAt(second), "task", "notes").ID {
			t.Errorf("both are %s", id)
		}
	})
}

func TestWorktreesThatShareAnIDKeepTheirOwnWork(t *testing.T) {
	first, second := twoWorktrees(t)
	w := workspaceAt(second)
	var id string
	withoutVault(t, first, func() { id = writeNotes(t, w, "task", "notes").ID })
	if writeNotes(t, workspaceAt(first), "task", "notes").ID != id {
		t.Skip("the minute has changed")
	}
	expectRestored(t, second, "second")
	expectRestored(t, first, "first")
	got(w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
	expectRestored(t, first, "first")
}

func TestDeleteKeepsOtherWorkWhenTheStatesCannotBeListed(t *testing.T) {
	dir := testenv.Repo(t, "a", "committed")
	w, saved := workspaceAt(dir), filepath.Join(dir, ".git", "handoff", "saved")
	old := writeNotes(t, w, "old", "notes")
	testenv.Write(t, dir, "a", "edited")
	writeNotes(t, w, "new", "notes")
	must(t, os.Rename(saved, saved+".aside"))
	must(t, os.WriteFile(saved, nil, 0o600))
	if _, err := w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{old.ID}}); err == nil {
		t.Error("the failure was not reported")
	}
	must(t, os.Remove(saved))
	must(t, os.Rename(saved+".aside", saved))
	expectRestored(t, dir, "edited")
}

func TestARescuedSnapshotKeepsItsWorkWithoutTheOneItAmends(t *testing.T) {
	dir := testenv.Repo(t, "a", "committed")
	testenv.Write(t, dir, "a", "edited")
	w := workspaceAt(dir)
	original := writeNotes(t, w, "task", "notes")
	const latest = ".agent/handoff/latest.md"
	testenv.Write(t, dir, latest, testenv.Read(t, dir, latest)+"\nmore notes\n")
	got(w.Prompt(t.Context(), "", ""))
	got(w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{original.ID}}))
	expectRestored(t, dir, "edited")
}
