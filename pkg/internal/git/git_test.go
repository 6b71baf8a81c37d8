package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var engines = []string{git.System, git.Embedded}

// divergingBranches is a script that makes the branches main and o change the
// file a in different ways. It ends on main.
const divergingBranches = `
	git checkout -qb o
	echo o >a
	git commit -qam o
	git checkout -q main
	echo m >a
	git commit -qam m
	`

// setUp runs a shell script in a new repository whose one commit holds a, b and
// d/c, and returns the repository's folder.
func setUp(t *testing.T, script string) string {
	t.Helper()
	dir := testenv.Repo(t, "a", "one\ntwo\n", "b", "b\n", "d/c", "c\n")
	var out strings.Builder
	shell := testenv.Shell{Dir: dir, Env: os.Environ(), Stdout: &out, Stderr: &out}
	if err := shell.Run(t.Context(), script); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	return dir
}

func reader(t *testing.T, dir, engine string) git.Reader {
	t.Helper()
	repo, err := git.Locate(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	return repo.Reader(engine)
}

// must unwraps the result of a call that must succeed.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestInheritedVariablesPointNowhere(t *testing.T) {
	dir := setUp(t, `echo x >>a`)
	other := setUp(t, `git checkout -qb other`)
	t.Setenv("GIT_DIR", filepath.Join(other, ".git"))
	t.Setenv("GIT_WORK_TREE", other)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other, "none"))
	t.Setenv("GIT_LITERAL_PATHSPECS", "1")

	for _, engine := range engines {
		status := must(reader(t, dir, engine).Status(t.Context()))
		if status.Branch != "main" || len(status.Entries) != 1 {
			t.Errorf("%s: %+v", engine, status)
		}
	}
}

func TestLocate(t *testing.T) {
	if _, err := git.Locate(testenv.Dir(t), os.TempDir()); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("plain folder: %v", err)
	}

	home := setUp(t, "")
	if _, err := git.Locate(filepath.Join(home, "d"), home); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("below a repository at home: %v", err)
	}
	if repo, err := git.Locate(home, home); err != nil || repo.Top != home {
		t.Errorf("at home: %v, %v", repo, err)
	}
	if repo, err := git.Locate(filepath.Join(home, "d", "e"), ""); err != nil || repo.Prefix != "d/e/" {
		t.Errorf("two folders below the top: %v, %v", repo, err)
	}
}

func TestOperation(t *testing.T) {
	for _, tc := range []struct{ script, want string }{
		{script: "", want: ""},
		{script: "! git merge o", want: "merge"},
		{script: "! git rebase o", want: "rebase"},
		{script: "! git cherry-pick o", want: "cherry-pick"},
		{script: "git revert -n HEAD", want: "revert"},
		{script: "git bisect start", want: "bisect"},
	} {
		dir := setUp(t, divergingBranches+tc.script)
		for _, engine := range engines {
			if got := must(reader(t, dir, engine).Status(t.Context())).Operation.Name; got != tc.want {
				t.Errorf("%s: got %q, want %q", engine, got, tc.want)
			}
		}
	}
}

func TestARebaseKnowsItsOriginAndWhatItPutAside(t *testing.T) {
	h := history{dir: setUp(t, divergingBranches+`echo x >>b; ! git rebase --autostash o`)}
	for _, engine := range engines {
		operation := must(reader(t, h.dir, engine).Status(t.Context())).Operation
		expectEqual(t, "origin", operation.Origin, h.id(t, "main"))
		expectEqual(t, "put aside on", h.id(t, operation.Autostash+"^"), h.id(t, "main"))
	}
}
