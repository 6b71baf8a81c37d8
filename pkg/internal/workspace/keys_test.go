package workspace

import (
	"os"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

func TestAShareConcernsAllThatLiesOutsideTheWorkspace(t *testing.T) {
	share := NewShare([]string{"web"}, nil)
	for path, want := range map[string]bool{
		"web/a.ts":        true,
		"../plan.md":      true,
		"/srv/plan.md":    true,
		"C:/docs/plan.md": true,
		"api/a.go":        false,
		"a:b.txt":         false,
	} {
		if share.Concerns(path) != want {
			t.Errorf("Concerns(%q) is not %v", path, want)
		}
	}
}

// FuzzResolve checks that no written path resolves to one outside the workspace or in .git.
func FuzzResolve(f *testing.F) {
	dir := testenv.Dir(f)
	testenv.Write(f, dir, "src/a.go", "", "src/deep/b.go", "", ".git/config", "")
	root, err := os.OpenRoot(dir)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { root.Close() })
	seeds := []string{
		"b.go", `C:\app\src\a.go`, "~/app/src", "src/**/*.{go,ts}", "/api/users", "../x", "src/../.git/config", "/",
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		r := newResolver(root, "/home", dir, `C:\app`, "/home/app")
		r.below = "src"
		key := r.resolve(written)
		if key.InWorkspace() && (!changes.Confined(key.Path) || !NewKeySet([]string{key.Path}).Covers(key.Path)) {
			t.Fatalf("%q became %+v", written, key)
		}
		if key.Kind == Folder || key.Kind == Glob {
			files, _ := r.unknownFiles(key, nil, MaxKeys)
			for _, file := range files {
				if file != "src/a.go" && file != "src/deep/b.go" {
					t.Fatalf("%q covers %q", written, file)
				}
			}
		}
	})
}

func TestAPathOnANetworkShareIsInItsWorkspace(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, dir, "src/a.go", "")
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	r := newResolver(root, "", `\\host\share\app`, "")
	if key := r.resolve(`\\host\share\app\src\a.go`); key.Path != "src/a.go" || key.Kind != File {
		t.Errorf("it became %+v", key)
	}
}
