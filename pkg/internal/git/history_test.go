package git_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// history is a repository in which side has one commit after base, and main two.
// It also has a stash, and a branch that is named like a hash.
type history struct {
	dir              string
	base, side, main string
	// editOfA and deletionOfB are what main has changed outside the store.
	editOfA, deletionOfB git.Change
}

func newHistory(t *testing.T) history {
	h := history{dir: setUp(t, `
		git tag base
		git checkout -qb side; echo s >s; git add s; git commit -qm side
		git checkout -q main; echo x >>a; git rm -q b; git commit -qam edit
		mkdir -p .agent/handoff; echo >.agent/handoff/x.md; git add .; git commit -qm store
		echo stashed >d/c; echo u >u; git stash -qu
		git branch abcdef1`)}
	h.base = h.id(t, "base")
	h.side = h.id(t, "side")
	h.main = h.id(t, "main")

	file := func(revision string) git.Object { return git.Object{Mode: git.Regular, ID: h.id(t, revision)} }
	h.editOfA = git.Change{Path: "a", From: file("base:a"), To: file("main:a")}
	h.deletionOfB = git.Change{Path: "b", From: file("base:b")}
	return h
}

func (h history) id(t *testing.T, revision string) string {
	return testenv.Git(t, h.dir, "rev-parse", revision)
}

// missingID is the id of an object that no repository has.
var missingID = strings.Repeat("1", int(git.SHA1))

func expectEqual(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestHistory(t *testing.T) {
	h := newHistory(t)
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			r := reader(t, h.dir, engine)
			h.checkResolve(t, r)
			h.checkDistance(t, r)
			h.checkChanges(t, r)
			h.checkContents(t, r)
		})
	}
}

func (h history) checkResolve(t *testing.T, r git.Reader) {
	expectEqual(t, "short hash", must(r.Resolve(t.Context(), h.base[:7])), h.base)

	for what, hash := range map[string]string{
		"a branch's name":      "abcdef1",
		"a missing SHA-1 id":   missingID,
		"a missing SHA-256 id": strings.Repeat("1", int(git.SHA256)),
		"a blob's id":          h.editOfA.To.ID,
	} {
		if _, err := r.Resolve(t.Context(), hash); !errors.Is(err, git.ErrUnknownCommit) {
			t.Errorf("resolving %s: got %v, want %v", what, err, git.ErrUnknownCommit)
		}
	}
}

func (h history) checkDistance(t *testing.T, r git.Reader) {
	for _, want := range []struct {
		from, to      string
		behind, ahead int
	}{
		{from: h.base, to: h.main, ahead: 2},
		{from: h.main, to: h.base, behind: 2},
		{from: h.side, to: h.main, behind: 1, ahead: 2},
		{from: "", to: h.main, ahead: 3},
		{from: h.main, to: "", behind: 3},
		{from: h.main, to: h.main},
	} {
		behind, ahead, err := r.Distance(t.Context(), want.from, want.to)
		if err != nil || behind != want.behind || ahead != want.ahead {
			t.Errorf("distance: got %d behind, %d ahead, %v; want %+v", behind, ahead, err, want)
		}
	}
}

func (h history) checkChanges(t *testing.T, r git.Reader) {
	ctx := t.Context()
	changes := []git.Change{h.editOfA, h.deletionOfB}

	expectEqual(t, "diff", must(r.Diff(ctx, h.base, h.main)), changes)
	expectEqual(t, "diff from nothing", len(must(r.Diff(ctx, "", h.main))), 2)

	expectEqual(t, "commits", must(r.Commits(ctx, h.base, h.main)), []git.Commit{
		{ID: h.main, Subject: "store", Parents: []string{h.id(t, "main~")}, StoreOnly: true},
		{ID: h.id(t, "main~"), Subject: "edit", Parents: []string{h.base}, Changes: changes},
	})
	expectEqual(t, "merge base", must(r.MergeBase(ctx, h.side, h.main)), h.base)
	expectEqual(t, "merge base with an ancestor", must(r.MergeBase(ctx, h.main, h.base)), h.base)
	expectEqual(t, "branches", must(r.Branches(ctx)), []git.Branch{
		{Name: "abcdef1", Tip: h.main},
		{Name: "main", Tip: h.main},
		{Name: "side", Tip: h.side},
	})
	expectEqual(t, "other branches", must(r.Commits(ctx, h.main, git.AllBranches))[0].ID, h.side)
}

func (h history) checkContents(t *testing.T, r git.Reader) {
	ctx := t.Context()

	tree := must(r.Tree(ctx, h.main, []string{"a", "b", "d", "*"}))
	expectEqual(t, "tree", tree, map[string]git.Object{"a": h.editOfA.To})
	expectEqual(t, "tracked", must(r.Tracked(ctx)), []string{".agent/handoff/x.md", "a", "d/c"})

	stash := git.Stash{ID: h.id(t, "stash"), Parents: []string{h.main, h.id(t, "stash^2"), h.id(t, "stash^3")}}
	expectEqual(t, "stashes", must(r.Stashes(ctx)), []git.Stash{stash})

	const limit = 4 // which the file a is past, and b is not
	blobs := map[string]string{}
	ids := []string{h.editOfA.To.ID, missingID, h.deletionOfB.From.ID}
	if err := r.Blobs(ctx, ids, limit, func(id string, data []byte) { blobs[id] = string(data) }); err != nil {
		t.Fatal(err)
	}
	expectEqual(t, "blobs", blobs, map[string]string{git.SHA1.BlobID([]byte("b\n")): "b\n"})
}

// go-git's own diff would report d/c and z as deleted here.
func TestATreeThatCannotBeReadIsAnError(t *testing.T) {
	dir := setUp(t, `echo z >z; git add z; git commit -qm z; echo x >d/c; git commit -qam edit`)
	h := history{dir: dir}
	tree := h.id(t, "HEAD:d")
	if err := os.Remove(filepath.Join(dir, ".git", "objects", tree[:2], tree[2:])); err != nil {
		t.Fatal(err)
	}

	for _, engine := range engines {
		if changes, err := reader(t, dir, engine).Diff(t.Context(), h.id(t, "HEAD~"), h.id(t, "HEAD")); err == nil {
			t.Errorf("%s gives %v", engine, changes)
		}
	}
}

// go-git's own log and merge base would fail here.
func TestAShallowCloneHasAHistory(t *testing.T) {
	h := history{dir: filepath.Join(setUp(t, `
		git commit -q --allow-empty -m cut; git clone -q --no-local --depth=1 . w; cd w
		git branch o; git commit -q --allow-empty -m m; git checkout -q o; git commit -q --allow-empty -m o`), "w")}

	for _, engine := range engines {
		r := reader(t, h.dir, engine)
		expectEqual(t, "merge base", must(r.MergeBase(t.Context(), h.id(t, "o"), h.id(t, "main"))), h.id(t, "o~"))

		commits := must(r.Commits(t.Context(), "", h.id(t, "o")))
		if len(commits) != 2 || commits[1].Parents != nil {
			t.Fatalf("%s gives %v", engine, commits)
		}
		expectEqual(t, "parents in the header", len(must(r.Header(t.Context(), commits[1].ID)).Parents), 1)
	}
}

func TestChangesAreSortedByTheirWholePath(t *testing.T) {
	h := history{dir: setUp(t, `rm a; mkdir a; echo >a/x; echo >a.x; echo >a0; git add -A; git commit -qm folder`)}
	for _, engine := range engines {
		var paths []string
		for _, change := range must(reader(t, h.dir, engine).Diff(t.Context(), h.id(t, "HEAD~"), h.id(t, "HEAD"))) {
			paths = append(paths, change.Path)
		}
		expectEqual(t, engine, paths, []string{"a", "a.x", "a/x", "a0"})
	}
}
