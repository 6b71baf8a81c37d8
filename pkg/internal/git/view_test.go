package git_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func loaded(t *testing.T, view *git.View) *git.View {
	t.Helper()
	if view.Load(t.Context()); view.Err != nil {
		t.Fatal(view.Err)
	}
	return view
}

func TestAMemberHasThePathsOfTheWorkspace(t *testing.T) {
	root := setUp(t, `
		git clone -q . m; cd m
		echo x >>b; git stash -q
		echo 'a filter=x' >.gitattributes; echo '*.log' >.gitignore; git add .; git commit -qm rules
		echo x >>a; echo >x.log; git update-index --assume-unchanged d/c; echo x >>d/c`)
	h := history{dir: filepath.Join(root, "m")}
	ctx := t.Context()

	for _, engine := range engines {
		view := loaded(t, git.OpenMember(root, "m", engine))
		expectEqual(t, "entries", git.PathsOf(view.State.Entries), []string{"m/a", "m/d/c"})
		expectEqual(t, "ignored", view.State.Ignored, []string{"m/x.log"})
		expectEqual(t, "tracked", must(view.Tracked(ctx))[2:], []string{"m/a", "m/b", "m/d/c"})

		paths := []string{"m/a", "m/none"}
		expectEqual(t, "conversions", must(view.Conversions(ctx, paths)), map[string]git.Conversion{"m/a": "x"})
		expectEqual(t, "tree", must(view.Tree(ctx, view.State.Commit, paths))["m/a"].ID, h.id(t, "HEAD:a"))
		expectEqual(t, "commit", must(view.Commits(ctx, "", view.State.Commit))[0].Changes[0].Path, "m/.gitattributes")
		expectEqual(t, "stashed", must(view.StashedChanges(ctx, h.id(t, "stash")))[0].Path, "m/b")
	}

	ids := git.OpenMember(root, "m", git.System).CleanedIDs(ctx, []string{"m/b", "m/a\nb"})
	expectEqual(t, "cleaned ids", ids, map[string]string{"m/b": h.id(t, "HEAD:b")})
}

func TestAWorkspaceBelowTheTopSeesOnlyItself(t *testing.T) {
	h := history{dir: setUp(t, "")}
	for _, engine := range engines {
		r := reader(t, filepath.Join(h.dir, "d"), engine)
		file := git.Object{Mode: git.Regular, ID: h.id(t, "HEAD:d/c")}
		head := h.id(t, "HEAD")

		expectEqual(t, "tracked", must(r.Tracked(t.Context())), []string{"c"})
		expectEqual(t, "diff", must(r.Diff(t.Context(), "", head)), []git.Change{{Path: "c", To: file}})
		expectEqual(t, "tree", must(r.Tree(t.Context(), head, []string{"a", "c"})), map[string]git.Object{"c": file})
	}
}

func TestAllFilesOfAPlainFolderAreUntracked(t *testing.T) {
	root := testenv.Dir(t)
	testenv.Write(t, root, "p/a", "", "p/x.log", "", "p/.gitignore", "*.log\n")
	for _, engine := range engines {
		for _, folder := range []string{".", "p"} {
			status := loaded(t, git.OpenFolder(root, folder, engine)).State
			expectEqual(t, "entries", git.PathsOf(status.Entries), []string{"p/.gitignore", "p/a"})
			expectEqual(t, "ignored", status.Ignored, []string{"p/x.log"})
		}
	}
}

func TestTheTopOfABareRepositoryHasNoStatus(t *testing.T) {
	root := setUp(t, `git clone -q --bare . bare; git -C bare worktree add -q ../w`)
	for _, engine := range engines {
		view := git.OpenOwn(t.Context(), filepath.Join(root, "bare"), root, engine)
		if !errors.Is(view.Err, git.ErrBare) {
			t.Errorf("%s: got %v", engine, view.Err)
		}
	}
}

func TestASparseCheckoutLeavesOutOnlyWhatIsMissing(t *testing.T) {
	dir := setUp(t, `
		mkdir -p d/e dd; echo >d/e/f; echo >dd/g; git add .; git commit -qm more
		git config core.sparseCheckout true; git config sparse.expectFilesOutsideOfPatterns true
		git update-index --skip-worktree d/c d/e/f dd/g; rm -r d; echo x >>dd/g`)
	for _, engine := range engines {
		status := must(reader(t, dir, engine).Status(t.Context()))
		expectEqual(t, "not checked out", status.NotCheckedOut, []string{"d/c", "d/e/f"})
		expectEqual(t, "entries", git.PathsOf(status.Entries), []string{"dd/g"})
	}
}
