package drift_test

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
)

// expect compares the findings' messages with texts that they must hold, one each and in order.
func (w *workspace) expect(in drift.Input, texts ...string) {
	w.t.Helper()
	findings := drift.Compare(w.t.Context(), in).Findings
	if len(findings) != len(texts) {
		w.t.Fatalf("got %+v, want %q", findings, texts)
	}
	for i, f := range findings {
		if !strings.Contains(f.Message, texts[i]) {
			w.t.Errorf("got %q, want %q", f.Message, texts[i])
		}
	}
}

// stories runs each change in a new workspace, which must then have the findings that it returns.
func stories(t *testing.T, cases map[string]func(w *workspace) []string) {
	for name, change := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			want := change(w)
			w.expect(w.input(), want...)
		})
	}
}

func TestMissingWorkIsTracedToWhereItIs(t *testing.T) {
	stories(t, map[string]func(w *workspace) []string{
		"another branch": func(w *workspace) []string {
			w.git("switch", "-qc", "topic")
			w.git("commit", "-qam", "Keep")
			w.git("switch", "-q", "main")
			return []string{"they are safe on branch `topic`, in commit"}
		},
		"another worktree": func(w *workspace) []string {
			other := filepath.Join(testenv.Dir(w.t), "other")
			w.git("worktree", "add", "-q", other)
			testenv.Write(w.t, other, "work.txt", "committed\nuncommitted\n")
			w.git("checkout", "work.txt")
			return []string{"they are safe in the worktree"}
		},
		"a stash, edited further": func(w *workspace) []string {
			w.write("work.txt", "committed\nuncommitted\nfurther\n")
			w.git("stash", "-q")
			return []string{"was edited further and stashed: its edits are in stash@{0}"}
		},
		"the index": func(w *workspace) []string {
			w.git("add", "work.txt")
			w.write("work.txt", "committed\n")
			return []string{"its edits are only in the index"}
		},
		"another name, edited further": func(w *workspace) []string {
			w.remove("work.txt")
			w.write("moved.txt", "committed\nuncommitted\nmore\n")
			return []string{"was moved to `moved.txt`", "`moved.txt`, which is neither"}
		},
		"nowhere, as a commit has replaced it": func(w *workspace) []string {
			w.commit("work.txt", "first\ncommitted\n")
			return []string{"in no commit or stash. Run `handoff restore --merge`.", "1 new commit"}
		},
		"a staged version, in a stash": func(w *workspace) []string {
			w.git("add", "work.txt")
			w.write("work.txt", "committed\n")
			w.handOff()
			w.git("stash", "-q")
			return []string{"had edits only in the index; they are in stash@{0}"}
		},
	})
}

func TestAStashThatIsGoneCountsOnlyIfItsEditsAre(t *testing.T) {
	stash := func(w *workspace) {
		w.git("stash", "-q")
		w.handOff()
	}
	stories(t, map[string]func(w *workspace) []string{
		"dropped": func(w *workspace) []string {
			stash(w)
			w.git("stash", "drop", "-q")
			return []string{"this working tree lacks its edits to `work.txt`"}
		},
		"applied": func(w *workspace) []string {
			stash(w)
			w.git("stash", "pop", "-q")
			return []string{"but its edits are in the files", "was edited"}
		},
	})
}

func TestWhatHasBecomeOfTheTasksCommits(t *testing.T) {
	w := newWorkspace(t)
	w.git("checkout", ".")
	w.git("switch", "-qc", "topic")
	w.commit("other.txt", "other\ntask\n")
	w.handOff()

	w.git("commit", "-q", "--amend", "-m", "Reworded")
	w.expect(w.input(), "the changes are the same")
	w.git("reset", "-q", "--hard", "main")
	w.expect(w.input(), "HEAD is 1 commit behind")
	w.git("reset", "-q", "--hard", w.base)
	w.git("revert", "--no-edit", "HEAD")
	w.expect(w.input(), "`other.txt` has lost edits that the task's commits", "1 new commit")
	w.git("switch", "-q", "main")
	w.expect(w.input(), "It lacks the recorded commit. `git switch topic` goes back.", "HEAD is 1 commit behind")
	w.commit("other.txt", "other\ntask\n")
	w.git("commit", "-q", "--amend", "-m", "Squashed")
	w.expect(w.input(), "the task looks merged")
}

func TestAMemberThatIsGoneIsLost(t *testing.T) {
	w := newWorkspace(t)
	w.capture.Repos = []changes.Member{{Path: "lib"}}
	in := w.input()
	w.expect(in, "In `lib`: The repository is gone")

	in.Meta.Only = []string{"work.txt"}
	w.expect(in, "In `lib`, outside this task's share: The repository is gone")
}

func TestWithoutRecordsACleanTreePointsToTheStash(t *testing.T) {
	w := newWorkspace(t)
	w.git("stash", "-q")
	in := w.input()
	in.State = nil

	w.expect(in, "stash@{0} was made on the recorded commit", "there are no records")
}

func TestTheTasksCommitsAreFoundAlsoPastAMerge(t *testing.T) {
	w := newWorkspace(t)
	w.git("checkout", ".")
	w.git("switch", "-qc", "topic")
	w.commit("other.txt", "other\ntask\n")
	w.git("switch", "-q", "main")
	w.commit("upstream.txt", "upstream\n")
	w.git("switch", "-q", "topic")
	w.git("merge", "-q", "--no-edit", "main")
	w.handOff()

	w.git("rm", "-q", "upstream.txt")
	w.expect(w.input(), "`upstream.txt`, which is neither")
	w.git("reset", "-q", "--hard")
	w.write("other.txt", "other\n")
	w.expect(w.input(), "`other.txt` has lost edits that the task's commits", "`other.txt`, which is neither")
}

// branchesFail is an engine that cannot list the branches.
type branchesFail struct{ git.Reader }

func (branchesFail) Branches(context.Context) ([]git.Branch, error) { return nil, errors.New("broken") }

func TestAnotherBranchIsReportedThoughTheBranchesCannotBeListed(t *testing.T) {
	w := newWorkspace(t)
	w.git("checkout", ".")
	w.git("switch", "-qc", "topic")
	w.commit("other.txt", "other\ntask\n")
	w.handOff()
	w.git("switch", "-q", "main")
	w.commit("upstream.txt", "upstream\n")

	in := w.input()
	in.Survey.Own.Reader = branchesFail{in.Survey.Own.Reader}
	w.expect(in, "It lacks the recorded commit.", "The git state cannot be compared: broken.")
}
