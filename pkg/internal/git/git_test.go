package git_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var engines = []string{git.System, git.Embedded}

// setUp runs a shell script in a repository whose one commit holds a, b and d/c.
func setUp(t *testing.T, script string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the set-ups are POSIX shell")
	}
	dir := testenv.Repo(t, "a", "one\ntwo\n", "b", "b\n", "d/c", "c\n")
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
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

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const submodule = `git init -q -b main .git/src; git -C .git/src commit -q --allow-empty -m s
	git -c protocol.file.allow=always submodule -q add "$PWD/.git/src" sub; git commit -qm sub; `

func TestStatus(t *testing.T) {
	for _, tc := range []struct {
		name, script, in, branch string
		want                     []string
		embeddedFails            string
	}{
		{name: "clean"},
		{name: "touched", script: `touch a b`},
		{name: "edits", script: `echo x >>a; rm b; echo n >d/new; echo s >s; git add s`, want: []string{"a", "b", "d/new", "s"}},
		{name: "same size", script: `echo B >b`, want: []string{"b"}},
		{name: "rename", script: `git mv a z`, want: []string{"a", "z"}},
		{name: "mode", script: `chmod +x a`, want: []string{"a"}},
		{name: "link", script: `ln -s a l; git add l; git commit -qm l; ln -sf b l; ln -s d m`, want: []string{"l", "m"}},
		{name: "folder becomes link", script: `mv d e; ln -s e d`, want: []string{"d", "d/c", "e/c"}},
		{name: "file becomes folder", script: `rm a; mkdir a; echo x >a/x`, want: []string{"a", "a/x"}},
		{name: "removed from index", script: `git rm -q --cached a`, want: []string{"a"}},
		{name: "intent to add", script: `echo n >n; git add -N n`, want: []string{"n"}},
		{name: "odd names", script: `echo >'x y'; echo >"$(printf 'n\nl')"; echo >中; echo >-f`, want: []string{"-f", "n\nl", "x y", "中"}},
		{name: "conflict", want: []string{"a"}, script: `git checkout -qb o; echo o >a; git commit -qam o; git checkout -q main
			echo m >a; git commit -qam m; ! git merge o`},
		{name: "autocrlf", script: `git config core.autocrlf true; rm a; git checkout -q a; touch -t 202001010000 a`},
		{name: "eol attribute", script: `echo '* text eol=crlf' >.gitattributes; git add .; git commit -qm e; rm a; git checkout -q a; touch -t 202001010000 a`},
		{name: "line ends edited", script: `printf 'one\r\ntwo\r\n' >a`, want: []string{"a"}},
		{name: "fileMode off", script: `git config core.fileMode false; chmod +x a`},
		{name: "global ignore", script: `mkdir -p ~/.config/git; echo '*.log' >~/.config/git/ignore; echo >x.log`},
		{name: "excludesFile by include", script: `printf '[includeIf "gitdir:%s/"]\npath = more\n' "$PWD" >~/.gitconfig
			printf '[core]\nexcludesFile = ~/ig\n' >~/more; echo '*.log' >~/ig; echo >x.log`},
		{name: "info/exclude", script: `mkdir .git/info; echo x >.git/info/exclude; echo >x`},
		{name: "ignore rules", want: []string{".gitignore", "d/.gitignore", "d/keep.o", "e/top", "out/keep", "w/x/m.go"}, script: `
			printf '*.o\n/top\nout/**\n!out/keep\n{z}\r\nw/**\n!w/**/\n!w/**/*.go\n' >.gitignore; echo '!keep.o' >d/.gitignore
			mkdir -p e out w/x; touch x.o d/y.o d/keep.o top e/top out/a out/keep '{z}' w/x/m.go w/x/n.c`},
		{name: "tracked in ignored folder", script: `mkdir .git/info; echo d >.git/info/exclude; echo x >>d/c; echo >d/n`, want: []string{"d/c"}},
		{name: "assume-unchanged", script: `git update-index --assume-unchanged a; echo x >>a; echo x >>b`, want: []string{"b"}},
		{name: "skip-worktree", script: `git update-index --skip-worktree a; echo x >>a`},
		{name: "untracked hidden by setting", script: `git config status.showUntrackedFiles no; echo >n`, want: []string{"n"}},
		{name: "index version 4", script: `git update-index --index-version 4; echo x >>b`, want: []string{"b"}},
		{name: "packed", script: `git gc -q; echo x >>b`, want: []string{"b"}},
		{name: "sparse", script: `git sparse-checkout set nothing; echo x >>b`, want: []string{"b"}},
		{name: "sparse index", script: `git sparse-checkout set --sparse-index nothing`, embeddedFails: "sparse"},
		{name: "split index", script: `git update-index --split-index`, embeddedFails: "split"},
		{name: "sha256", script: `rm -rf .git; git init -q -b main --object-format=sha256; git add .; git commit -qm s`, embeddedFails: "sha256"},
		{name: "store", script: `mkdir -p .agent/handoff; echo >.agent/handoff/x.md; echo >.agent/other`, want: []string{".agent/other"}},
		{name: "below the top", script: `echo x >>a; echo x >>d/c; mkdir -p d/.agent/handoff; echo >d/.agent/handoff/x`, in: "d", want: []string{"c"}},
		{name: "worktree", script: `git worktree add -q -b side w; echo x >>w/b`, in: "w", branch: "side", want: []string{"b"}},
		{name: "shared clone", script: `git clone -qs . w; echo x >>w/b`, in: "w", want: []string{"b"}},
		{name: "nested repository", script: `git init -q n; echo >n/x`, want: []string{"n"}},
		{name: "clean submodule", script: submodule},
		{name: "dirty submodule", script: submodule + `echo >sub/x`, want: []string{"sub"}},
		{name: "inside a submodule", script: submodule + `echo >sub/x`, in: "sub", want: []string{"x"}},
		{name: "detached", script: `git checkout -q --detach`, branch: "-"},
		{name: "unborn", script: `rm -rf .git; git init -q -b new; git add a`, branch: "new", want: []string{"a", "b", "d/c"}},
		{name: "odd branch", script: `git checkout -qb '#1,中/"x"'`, branch: `#1,中/"x"`},
		{name: "branch called (detached)", script: `git checkout -qb '(detached)'`, branch: "(detached)"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			testenv.Home(t)
			dir := filepath.Join(setUp(t, tc.script), tc.in)
			wantBranch := map[string]string{"": "main", "-": ""}
			branch, known := wantBranch[tc.branch]
			if !known {
				branch = tc.branch
			}
			indexFile := filepath.Join(must(git.Locate(dir, "")).GitDir, "index")
			before := must(os.ReadFile(indexFile))

			status := must(reader(t, dir, git.System).Status(t.Context()))
			var paths []string
			for _, e := range status.Entries {
				paths = append(paths, e.Path)
			}
			if status.Branch != branch || !slices.Equal(paths, tc.want) {
				t.Errorf("system: branch %q, paths %q; want %q, %q", status.Branch, paths, branch, tc.want)
			}
			other, err := reader(t, dir, git.Embedded).Status(t.Context())
			if tc.embeddedFails != "" {
				if err == nil || !strings.Contains(err.Error(), tc.embeddedFails) || !strings.Contains(err.Error(), "install git") {
					t.Errorf("embedded: got %v, want a refusal that names %q", err, tc.embeddedFails)
				}
			} else if err != nil || fmt.Sprint(other) != fmt.Sprint(status) {
				t.Errorf("embedded: %+v, %v\n  system: %+v", other, err, status)
			}
			if !slices.Equal(before, must(os.ReadFile(indexFile))) {
				t.Error("reading changed the index")
			}
		})
	}
}

func TestHistory(t *testing.T) {
	dir := setUp(t, `git tag base; git checkout -qb side; echo s >s; git add s; git commit -qm side
		git checkout -q main; echo x >>a; git rm -q b; git commit -qam edit
		mkdir -p .agent/handoff; echo >.agent/handoff/x.md; git add .; git commit -qm store
		echo stashed >d/c; echo u >u; git stash -qu; git branch abcdef1`)
	rev := func(name string) string { return testenv.Git(t, dir, "rev-parse", name) }
	base, side, head := rev("base"), rev("side"), rev("main")
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			r, ctx := reader(t, dir, engine), t.Context()
			equal := func(what string, got, want any) {
				t.Helper()
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %v, want %v", what, got, want)
				}
			}
			equal("short hash", must(r.Resolve(ctx, base[:7])), base)
			for _, hash := range []string{"abcdef1", strings.Repeat("1", 40), strings.Repeat("1", 64), rev("main:a")} {
				_, err := r.Resolve(ctx, hash)
				equal("resolve "+hash, errors.Is(err, git.ErrUnknownCommit), true)
			}
			for pair, want := range map[[2]string][2]int{
				{base, head}: {0, 2}, {head, base}: {2, 0}, {side, head}: {1, 2}, {"", head}: {0, 3}, {head, ""}: {3, 0}, {head, head}: {},
			} {
				behind, ahead, err := r.Distance(ctx, pair[0], pair[1])
				equal("distance", must([2]int{behind, ahead}, err), want)
			}
			a := git.Change{Path: "a", From: git.Object{Mode: git.Regular, ID: rev("base:a")}, To: git.Object{Mode: git.Regular, ID: rev("main:a")}}
			b := git.Change{Path: "b", From: git.Object{Mode: git.Regular, ID: rev("base:b")}}
			equal("diff", must(r.Diff(ctx, base, head)), []git.Change{a, b})
			equal("diff from nothing", len(must(r.Diff(ctx, "", head))), 2)
			equal("commits", must(r.Commits(ctx, base, head)), []git.Commit{
				{ID: head, Subject: "store", StoreOnly: true}, {ID: rev("main~"), Subject: "edit", Changes: []git.Change{a, b}},
			})
			equal("other branches", must(r.Commits(ctx, head, git.Branches))[0].ID, side)
			equal("tree", must(r.Tree(ctx, head, []string{"a", "b", "d", "*"})), map[string]git.Object{"a": a.To})
			equal("tracked", must(r.Tracked(ctx)), []string{".agent/handoff/x.md", "a", "d/c"})
			equal("stashes", must(r.Stashes(ctx)), []git.Stash{{ID: rev("stash"), Parents: []string{head, rev("stash^2"), rev("stash^3")}}})
			blobs := map[string]string{}
			err := r.Blobs(ctx, []string{a.To.ID, strings.Repeat("1", 40), b.From.ID}, 4, func(id string, data []byte) { blobs[id] = string(data) })
			equal("blobs", must(blobs, err), map[string]string{git.SHA1.BlobID([]byte("b\n")): "b\n"})
		})
	}
}

func TestInheritedVariablesPointNowhere(t *testing.T) {
	dir, other := setUp(t, `echo x >>a`), setUp(t, `git checkout -qb other`)
	t.Setenv("GIT_DIR", filepath.Join(other, ".git"))
	t.Setenv("GIT_WORK_TREE", other)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other, "none"))
	t.Setenv("GIT_LITERAL_PATHSPECS", "1")
	for _, engine := range engines {
		if s := must(reader(t, dir, engine).Status(t.Context())); s.Branch != "main" || len(s.Entries) != 1 {
			t.Errorf("%s: %+v", engine, s)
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
}

func TestOperation(t *testing.T) {
	const fork = `git checkout -qb o; echo o >a; git commit -qam o; git checkout -q main; echo m >a; git commit -qam m; `
	for want, script := range map[string]string{
		"": "", "merge": "! git merge o", "rebase": "! git rebase o", "cherry-pick": "! git cherry-pick o",
		"revert": "git revert -n HEAD", "bisect": "git bisect start",
	} {
		if got := must(git.Locate(setUp(t, fork+script), "")).Operation(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
