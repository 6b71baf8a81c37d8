package changes

import (
	"os"
	"runtime"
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
	if runtime.GOOS == "windows" {
		t.Skip("Windows takes a name that is too long for a missing one")
	}
	tree := emptyTree(t)
	for name, want := range map[string]Kind{"gone/file": Absent, strings.Repeat("x", 300) + "/file": Special} {
		if have := tree.Look(name).Kind; have != want {
			t.Errorf("%.20s is %s, want %s", name, have, want)
		}
	}
}

func TestEverySystemAcceptsTheSamePaths(t *testing.T) {
	for name, want := range map[string]bool{
		"nul": true, "a:b": true, `..\x`: true, "C:/x": true,
		"../x": false, "/x": false, "a//b": false, `a\.GIT.\x`: false, ".agent/Handoff/x": false,
	} {
		if Confined(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
		if want && Safe(name) == (runtime.GOOS == "windows") {
			t.Errorf("%s is safe: %t", name, Safe(name))
		}
	}
}
