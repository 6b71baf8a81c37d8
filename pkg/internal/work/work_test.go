package work

import (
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
	return NewTree(root, git.SHA1)
}

func TestAFolderThatCannotBeLookedAtIsNotAbsent(t *testing.T) {
	tree := emptyTree(t)
	for name, want := range map[string]Kind{"gone/file": Absent, strings.Repeat("x", 300) + "/file": Special} {
		if have := tree.Look(name).Kind; have != want {
			t.Errorf("%.20s is %s, want %s", name, have, want)
		}
	}
}
