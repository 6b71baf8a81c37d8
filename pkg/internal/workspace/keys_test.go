package workspace

import (
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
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

func keyedProject(t *testing.T) *Checkout {
	dir := testenv.Repo(t, ".gitignore", "local/\n", "api/main.go", "", "api/only.go", "", "web/main.go", "")
	testenv.Write(t, dir, "local/settings.json", "", "local/node_modules/x.js", "")
	return open(t, dir)
}

func refsTo(paths ...string) (refs []KeyRef) {
	for _, path := range paths {
		refs = append(refs, KeyRef{PathRef: protocol.PathRef{Path: path}})
	}
	return refs
}

func TestWhatAWrittenPathStandsFor(t *testing.T) {
	c := keyedProject(t)
	both := []string{"api/main.go", "web/main.go"}
	only := ResolvedKey{Key: Key{Path: "api/only.go", Kind: File}, Files: []string{"api/only.go"}}
	for written, want := range map[string]ResolvedKey{
		"only.go":                      only,
		c.Location.Join("api/only.go"): only,
		"main.go":                      {Key: Key{Path: "main.go", Kind: Ambiguous, Matches: both}, Files: both},
		"api":                          {Key: Key{Path: "api", Kind: Folder}},
		"*.go":                         {Key: Key{Path: "**/*.go", Kind: Glob}},
		"planned.go":                   {Key: Key{Path: "planned.go", Kind: Planned}},
		"../missing.md":                {Key: Key{Path: "../missing.md", Kind: Outside}},
		".git/config":                  {Key: Key{Path: ".git/config"}, Blind: "lies in git's own folder"},
		"/api/users":                   {},
		"example.invalid/pkg.go":       {},

		"local": {Key: Key{Path: "local", Kind: Folder}, Files: []string{"local/settings.json"}, Ignored: true},
	} {
		if got := KeysAtWrite(t.Context(), c, refsTo(written))[0]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, want %+v", written, got, want)
		}
	}
}

func TestKeysWithoutRecordsAreResolvedAsAtTheHandoff(t *testing.T) {
	refs := refsTo("/old/place/api/only.go", "deleted.go", "main.go", "/etc/hosts", "planned.go")
	refs[4].Mentioned = true
	meta := protocol.Meta{Workspace: "/old/place", Spec: "docs/spec.md"}

	got := KeysAtPickup(t.Context(), keyedProject(t), meta, refs, []string{"api/deleted.go"})

	want := KeyFiles{
		Keys:    []string{"api/only.go", "api/deleted.go"},
		Also:    []string{"api/main.go", "web/main.go", "docs/spec.md"},
		Outside: []string{"/etc/hosts"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAShareHoldsItsPathsAndItsKeyFiles(t *testing.T) {
	files := []changes.File{{Path: "api/key.go"}, {Path: "api/other.go"}, {Path: "web/a.ts"}}

	inside, outside := NewShare([]string{"web/"}, &changes.State{KeyFiles: files[:1]}).Split(files)

	if len(inside) != 2 || !slices.Equal(outside, []string{"api/other.go"}) {
		t.Errorf("%q are inside, and %q outside", changes.Names(inside), outside)
	}
}

func TestKeyFilesAreSavedFirstAndGeneratedFilesLast(t *testing.T) {
	rank := SaveOrder([]string{"web", "plan.md"})
	entries := []git.Entry{
		{Path: "plan.md", Untracked: true},
		{Path: "web/a.ts", Untracked: true},
		{Path: "api/a.go"},
		{Path: "api/b.go", Untracked: true},
		{Path: "web/node_modules/x.js", Untracked: true},
	}
	for i := 1; i < len(entries); i++ {
		if rank(entries[i-1]) >= rank(entries[i]) {
			t.Errorf("%s is not saved before %s", entries[i-1].Path, entries[i].Path)
		}
	}
}
