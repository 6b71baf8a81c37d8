package handoff_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestDiffStartsFromTheWorkAsItWasHandedOff(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, "work.txt", "base\n", "later.txt", "old\n", "gone.txt", "gone\n", "same.txt", "same\n")
	testenv.Write(t, dir, "work.txt", "handed off\n")
	w := workspaceAt(dir)
	id := writeNotes(t, w, "task", "## Key Files\n- `later.txt`\n").ID
	testenv.Write(t, dir, "work.txt", "edited\n", "later.txt", "new\n", "docs/added.txt", "added\n")
	testenv.Git(t, dir, "rm", "-q", "gone.txt")
	testenv.Git(t, dir, "commit", "-qm", "Later", "later.txt", "gone.txt")

	var changes []string
	for _, f := range got(w.Diff(t.Context(), id, handoff.DiffOptions{})).Files {
		changes = append(changes, fmt.Sprintf("%s %s +%d -%d", f.Path, f.Change, f.Added, f.Removed))
	}
	want := []string{
		"docs/added.txt added +1 -0", "gone.txt deleted +0 -1", "later.txt modified +1 -1", "work.txt modified +1 -1",
	}
	if !slices.Equal(changes, want) {
		t.Errorf("got %q", changes)
	}

	files := got(w.Diff(t.Context(), id, handoff.DiffOptions{Paths: []string{"work.txt", "same.txt"}})).Files
	if len(files) != 1 || !strings.Contains(files[0].Patch, "\n-handed off\n+edited\n") {
		t.Errorf("got %+v", files)
	}
	_, err := w.Diff(t.Context(), id, handoff.DiffOptions{Paths: []string{"typo"}})
	if !errors.Is(err, codes.PathUnmatched) {
		t.Errorf("a path that matches nothing: %v", err)
	}
}
