package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

func open(t *testing.T, dir string) *Checkout {
	c := must(OpenCheckout(t.Context(), Location{Root: dir, Start: dir, Home: os.Getenv("HOME")}, git.System))
	t.Cleanup(c.Close)
	return c
}

// addRepo makes a repository below dir, with one commit and the uncommitted file work.txt.
func addRepo(t *testing.T, dir, path string) {
	testenv.Git(t, dir, "init", "-q", "-b", "main", "--template=", path)
	testenv.Git(t, dir, "-C", path, "commit", "-q", "--allow-empty", "-m", "first")
	testenv.Write(t, dir, path+"/work.txt", "work\n")
}

func capture(t *testing.T, c *Checkout) *changes.Capture {
	return must(c.Capture(t.Context(), changes.Options{Save: true}))
}

func TestACheckoutDescribesItsRepository(t *testing.T) {
	ctx := t.Context()
	dir := testenv.Repo(t, "app/Main.go", "")
	testenv.Write(t, dir, "app/new.go", "")
	c := open(t, filepath.Join(dir, "app"))
	c.PrefetchSurvey(ctx)

	described := must(c.Describe(ctx))
	if described.Commit != testenv.Git(t, dir, "rev-parse", "HEAD") || !*described.Dirty {
		t.Errorf("it is %+v", described)
	}
	if must(c.Branch(ctx)) != "main" || c.Top() != dir || c.Folder() != "app" {
		t.Errorf("it is %s in %s", c.Folder(), c.Top())
	}
	if !must(c.Tracks(ctx, "main.go")) || must(c.TracksWithin(ctx, "Main")) {
		t.Error("it tracks other files than git does")
	}
	// The owner is the name of a folder that releases have made.
	if path, owner := c.Vault(); path != filepath.Join(dir, ".git", "handoff") || owner != "main-"+shortHash("app/") {
		t.Errorf("the vault is %s, for %s", path, owner)
	}
}

func TestAFolderWithoutARepositoryOpens(t *testing.T) {
	c := open(t, testenv.Dir(t))

	if _, err := c.Status(t.Context()); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("the status gives %v", err)
	}
	if must(c.Branch(t.Context())) != "" || must(c.Tracks(t.Context(), "a")) || capture(t, c).CoversWork() {
		t.Error("it claims to know of git")
	}
}

func TestTheWorkOfEveryMemberIsCaptured(t *testing.T) {
	dir := testenv.Repo(t, ".gitignore", "ignored/\nvendor/\n")
	for _, path := range []string{"nested", "nested/inner", "ignored", "vendor/deep"} {
		addRepo(t, dir, path)
	}
	testenv.Git(t, dir, "worktree", "add", "-q", "other")
	c := open(t, dir)

	want := []string{"ignored/work.txt", "nested/inner/work.txt", "nested/work.txt"}
	if got := changes.Names(capture(t, c).Work); !slices.Equal(got, want) {
		t.Errorf("the work is %q", got)
	}
	if !c.AddRepositoriesAround(t.Context(), []string{"vendor/deep/work.txt"}) {
		t.Error("a key file below an ignored folder adds no member")
	}
	if members := c.DescribeMembers(t.Context()); len(members) != 4 || members[3].Path != "vendor/deep" {
		t.Errorf("the members are %+v", members)
	}
}

func TestARepositoryOutOfReachIsABlindSpot(t *testing.T) {
	dir := testenv.Dir(t)
	addRepo(t, dir, "api")
	addRepo(t, dir, "a/b/c/deep")
	want := []string{"`a/b/c/deep` is a repository that lies more than 3 levels down"}
	if testenv.Has(testenv.Links) {
		outside := testenv.Dir(t)
		addRepo(t, outside, "lib")
		if err := os.Symlink(filepath.Join(outside, "lib"), filepath.Join(dir, "api", "lib")); err != nil {
			t.Fatal(err)
		}
		want = append(want, "`api/lib` is a link to a repository with uncommitted work")
	}

	state := capture(t, open(t, dir))

	var got []string
	for _, spot := range state.BlindSpots() {
		got = append(got, spot.String())
	}
	if !state.IsOfPlainFolder() || !slices.Equal(got, want) {
		t.Errorf("the blind spots are %q", got)
	}
}

func TestAHandoffsCommitIsKeptUntilItIsReleased(t *testing.T) {
	dir := testenv.Repo(t, "a.txt", "")
	addRepo(t, dir, "lib")
	c := open(t, dir)
	isKeptIn := func(path string) bool {
		return strings.Contains(testenv.Git(t, dir, "-C", path, "for-each-ref"), string(git.KeptWritten))
	}

	if err := c.KeepCommits(t.Context(), "id", &capture(t, c).State); err != nil || !isKeptIn(".") || !isKeptIn("lib") {
		t.Fatalf("they are not kept: %v", err)
	}
	for _, path := range []string{"lib", "gone"} {
		if err := c.ReleaseCommits(t.Context(), path, []string{"id"}, git.KeptWritten); err != nil {
			t.Fatal(err)
		}
	}
	if !isKeptIn(".") || isKeptIn("lib") {
		t.Error("another commit was released than the member's")
	}
}

func TestThePresentHasWhatHeadHoldsNow(t *testing.T) {
	dir := testenv.Repo(t, "a.txt", "first\n")
	testenv.Write(t, dir, "a.txt", "edited\n")
	state := &capture(t, open(t, dir)).State
	testenv.Git(t, dir, "commit", "-qam", "Later")

	present := must(open(t, dir).Present(t.Context(), state, state.Work))

	isHeads := present.Head["a.txt"].ID == testenv.Git(t, dir, "rev-parse", "HEAD:a.txt")
	if !isHeads || !slices.Contains(present.Forbidden, ".git") {
		t.Errorf("HEAD has %v, and %q are forbidden", present.Head, present.Forbidden)
	}
}
