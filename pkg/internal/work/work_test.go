package work

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
)

func emptyTree(t *testing.T) *Tree {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return NewTree(root, func(string) git.Format { return git.SHA1 })
}

func TestAFolderThatCannotBeLookedAtIsNotAbsent(t *testing.T) {
	tree := emptyTree(t)
	for name, want := range map[string]Kind{"gone/file": Absent, strings.Repeat("x", 300) + "/file": Special} {
		if have := tree.Look(name).Kind; have != want {
			t.Errorf("%.20s is %s, want %s", name, have, want)
		}
	}
}

func TestARenameOfCaseAloneWritesTheNewName(t *testing.T) {
	tree := emptyTree(t)
	data := []byte("text")
	// Where letter case counts, a hard link gives the file its second name.
	err := errors.Join(tree.root.WriteFile("name", data, 0o644), tree.root.Link("name", "Name"))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	content := tree.Fingerprint("name", MaxFileBytes)
	content.Saved = true
	base := git.Object{Mode: git.Regular, ID: git.SHA1.BlobID(data)}
	files := []File{{Path: "Name", Content: content}, {Path: "name", Content: Content{Kind: Absent}, Base: base}}
	survey := &Survey{Tree: tree, Own: &git.View{Path: ".", State: &git.Status{}}}
	present := Present{Survey: survey, State: &State{}, Head: map[string]git.Object{"name": base}}

	plan := present.Plan(t.Context(), files, func(string) ([]byte, error) { return data, nil }, false)
	steps := plan.Steps
	if len(steps) != 2 || steps[0].Now.Kind != Absent || len(plan.Conflicts(false)) > 0 {
		t.Fatalf("want the old name removed and the new one written: %+v", steps)
	}
}
