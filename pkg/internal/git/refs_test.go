package git_test

import (
	"slices"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestAKeptCommitIsReleasedWhetherItsRefIsPackedOrNot(t *testing.T) {
	h := history{dir: setUp(t, "")}
	repo := must(git.Locate(h.dir, ""))
	ids := []string{"packed one", "loose.lock"}
	for _, id := range ids {
		testenv.Git(t, h.dir, "pack-refs", "--all")
		if err := repo.Keep(t.Context(), git.KeptWritten, id, h.id(t, "HEAD")); err != nil {
			t.Fatal(err)
		}
		expectEqual(t, id, h.id(t, string(git.KeptWritten)+git.EscapeID(id)), h.id(t, "HEAD"))
	}

	if err := repo.Release(t.Context(), ids, git.KeptWritten, git.KeptReceived); err != nil {
		t.Fatal(err)
	}
	expectEqual(t, "refs", testenv.Git(t, h.dir, "for-each-ref", "--format=%(refname)"), "refs/heads/main")
}

func TestTrunkTipsAreReadFromLooseAndPackedRefs(t *testing.T) {
	h := history{dir: setUp(t, divergingBranches+`
		git update-ref refs/remotes/origin/next main~; git pack-refs --all; git branch develop/x
		git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/next
		git commit -q --allow-empty -m later; git checkout -q o`)}

	want := []string{h.id(t, "main"), h.id(t, "origin/next")}
	slices.Sort(want)
	view := loaded(t, git.OpenOwn(t.Context(), h.dir, "", git.System))
	expectEqual(t, "tips", must(view.TrunkTips(t.Context())), want)
}

func TestTheReflogsTellWhatHappenedHere(t *testing.T) {
	h := history{dir: setUp(t, `
		echo x >>a; git stash -q
		git checkout -qb topic; git commit -q --allow-empty -m t; echo x >>b; git stash -q
		git checkout -q main; git merge -q topic; git checkout -qb next`)}
	view := loaded(t, git.OpenOwn(t.Context(), h.dir, "", git.System))
	repo := view.Repo

	branch, isKnown := repo.Branch()
	expectEqual(t, "branch", branch == "next" && isKnown, true)
	expectEqual(t, "made from", must(repo.MadeFrom("next")), "main")
	expectEqual(t, "made here", repo.MadeHere()[h.id(t, "topic")], true)

	merge := git.Move{From: h.id(t, "main~"), To: h.id(t, "main")}
	expectEqual(t, "merges", must(repo.MergesInto("main", time.Time{})), []git.Move{merge})
	expectEqual(t, "before", must(repo.HeadLog()).At(time.Time{}), git.Past{Commit: merge.From, IsOtherBranch: true})
	expectEqual(t, "now", must(repo.HeadLog()).At(time.Now()), git.Past{})

	view.State.Branch = "topic"
	expectEqual(t, "stashes", must(view.StashMarks(t.Context())), []git.StashMark{
		{ID: h.id(t, "stash@{0}")},
		{ID: h.id(t, "stash@{1}"), OfOtherBranch: true},
	})
}
