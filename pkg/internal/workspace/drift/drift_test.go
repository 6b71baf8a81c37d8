package drift_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
)

func TestTheVerdictIsThatOfTheWorstFinding(t *testing.T) {
	addCommit := func(w *workspace) { w.commit("other.txt", "later\n") }
	dropKeyHash := func(in *drift.Input) { dropHash(&in.State.KeyFiles[0]) }

	runCases(t, map[string]testCase{
		"compatible alone": {
			change:   addCommit,
			verdict:  drift.Compatible,
			findings: []string{"commits-added"},
		},
		"unknown over compatible": {
			change:   addCommit,
			adjust:   dropKeyHash,
			verdict:  drift.Unknown,
			findings: []string{"work-unverified key.txt", "commits-added"},
		},
		"diverged over both": {
			change: func(w *workspace) {
				addCommit(w)
				w.git("checkout", "work.txt")
			},
			adjust:   dropKeyHash,
			verdict:  drift.Diverged,
			findings: []string{"work-lost work.txt", "work-unverified key.txt", "commits-added"},
		},
	})
}

func TestFindingsComeLostWorkFirst(t *testing.T) {
	runCases(t, map[string]testCase{
		"by code, and within a code by path": {
			change: func(w *workspace) {
				w.git("switch", "-qc", "topic")
				w.commit("key.txt", "changed\n")
				w.git("checkout", "work.txt")
				w.write("other.txt", "changed\n")
				w.write("a.txt", "new\n")
			},
			adjust:  func(in *drift.Input) { in.MovedTo = "/elsewhere" },
			verdict: drift.Diverged,
			findings: []string{
				"work-lost work.txt",
				"key-file-changed key.txt",
				"branch-changed",
				"commits-added",
				"other-files-changed a.txt",
				"other-files-changed other.txt",
				"workspace-moved",
			},
		},
		"two on one file": {
			change: func(w *workspace) {
				w.git("commit", "-qam", "Commit the work")
				w.write("work.txt", "edited again\n")
			},
			verdict:  drift.Diverged,
			findings: []string{"work-edited work.txt", "work-committed work.txt", "commits-added"},
		},
		"work and key files before history": {
			change: func(w *workspace) {
				w.git("stash", "-q")
				w.git("commit", "-q", "--amend", "-m", "Reworded")
				w.remove("key.txt")
			},
			verdict:  drift.Diverged,
			findings: []string{"work-stashed work.txt", "key-file-deleted key.txt", "history-rewritten"},
		},
	})
}

func TestSameIsGivenOnlyAfterComparing(t *testing.T) {
	runCases(t, map[string]testCase{
		"nothing has changed": {verdict: drift.Same},
		"the work was only staged": {
			change:  func(w *workspace) { w.git("add", "work.txt") },
			verdict: drift.Same,
		},
		"an edit that keeps the size and the status": {
			change:   func(w *workspace) { w.write("work.txt", "committed\nUNCOMMITTED\n") },
			verdict:  drift.Diverged,
			findings: []string{"work-edited work.txt"},
		},
		"the work has no hash": {
			adjust:   func(in *drift.Input) { dropHash(&in.State.Work[0]) },
			verdict:  drift.Unknown,
			findings: []string{"work-unverified work.txt"},
		},
		"the records have no commit": {
			adjust:   func(in *drift.Input) { in.State.Git = nil },
			verdict:  drift.Unknown,
			findings: []string{"git-unrecorded"},
		},
		"this clone lacks the commit": {
			adjust:   func(in *drift.Input) { in.State.Git.Commit = strings.Repeat("1", 40) },
			verdict:  drift.Unknown,
			findings: []string{"commit-unknown"},
		},
		"no records, and there was work": {
			adjust:   func(in *drift.Input) { in.State = nil },
			verdict:  drift.Unknown,
			findings: []string{"work-unverified"},
		},
		"no records, and no word on work": {
			change: func(w *workspace) { w.git("checkout", "work.txt") },
			adjust: func(in *drift.Input) {
				in.State = nil
				in.Meta.Git.Dirty = nil
			},
			verdict:  drift.Unknown,
			findings: []string{"work-unverified"},
		},
		"no records, and clean then as now": {
			change: func(w *workspace) { w.git("checkout", "work.txt") },
			adjust: func(in *drift.Input) {
				in.State = nil
				*in.Meta.Git.Dirty = false
			},
			verdict: drift.Same,
		},
	})
}

var errGit = errors.New("git has failed")

// historyFails is a repository whose commits cannot be compared, and whose stashes cannot be listed.
type historyFails struct{ git.Reader }

func (historyFails) Distance(context.Context, string, string) (behind, ahead int, err error) {
	return 0, 0, errGit
}

func (historyFails) Stashes(context.Context) ([]git.Stash, error) { return nil, errGit }

func TestAGitFailureIsUnknown(t *testing.T) {
	removeGit := func(in *drift.Input) {
		in.Survey.Own = &git.View{Path: ".", Err: errGit}
	}
	breakHistory := func(in *drift.Input) { in.Survey.Own.Reader = historyFails{in.Survey.Own.Reader} }

	runCases(t, map[string]testCase{
		"from the start": {
			adjust:   removeGit,
			verdict:  drift.Unknown,
			findings: []string{"git-unavailable"},
		},
		"in reading the history": {
			change:   func(w *workspace) { w.commit("other.txt", "later\n") },
			adjust:   breakHistory,
			verdict:  drift.Unknown,
			findings: []string{"git-unavailable"},
		},
		"another branch is not judged without its history": {
			change: func(w *workspace) {
				w.git("switch", "-qc", "topic")
				w.commit("other.txt", "later\n")
			},
			adjust:   breakHistory,
			verdict:  drift.Unknown,
			findings: []string{"branch-changed", "git-unavailable"},
		},
		"files are still compared": {
			change: func(w *workspace) {
				w.remove("work.txt")
				w.write("key.txt", "changed\n")
			},
			adjust:   removeGit,
			verdict:  drift.Diverged,
			findings: []string{"work-lost work.txt", "key-file-changed key.txt", "git-unavailable"},
		},
		"two failures are one finding": {
			change: func(w *workspace) {
				w.commit("other.txt", "later\n")
				w.write("work.txt", "edited again\n")
			},
			adjust:   breakHistory,
			verdict:  drift.Diverged,
			findings: []string{"work-edited work.txt", "git-unavailable"},
		},
	})
}

func TestBeforeHoldsWhatADiffNeeds(t *testing.T) {
	cases := map[string]struct {
		change func(w *workspace)
		// want holds, for each path of Before, its old content and where that is to be had.
		want map[string]string
	}{
		"nothing has changed": {
			change: func(*workspace) {},
		},
		"the work was committed as it was": {
			change: func(w *workspace) { w.git("commit", "-qam", "Commit the work") },
		},
		"the work was edited": {
			change: func(w *workspace) { w.write("work.txt", "edited again\n") },
			want:   map[string]string{"work.txt": "saved: committed\nuncommitted\n"},
		},
		"a key file was deleted": {
			change: func(w *workspace) { w.remove("key.txt") },
			want:   map[string]string{"key.txt": "fingerprinted: key"},
		},
		"another file was committed, and edited again": {
			change: func(w *workspace) {
				w.commit("other.txt", "later\n")
				w.write("other.txt", "later still\n")
			},
			want: map[string]string{"other.txt": "in git: other"},
		},
		"files are new": {
			change: func(w *workspace) {
				w.commit("committed.txt", "new\n")
				w.write("untracked.txt", "new\n")
			},
			want: map[string]string{"committed.txt": "absent", "untracked.txt": "absent"},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t)
			c.change(w)

			report := drift.Compare(t.Context(), w.input())

			got := map[string]string{}
			for path, before := range report.Before {
				got[path] = w.describe(before)
			}
			if !maps.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// describe reads a file's old content as a diff would, and says where it came from.
func (w *workspace) describe(before drift.Before) string {
	switch {
	case before.Content != nil && before.Content.Saved:
		return fmt.Sprintf("saved: %s", w.capture.Data[before.Content.SHA256])
	case before.Content != nil:
		return "fingerprinted: " + w.git("cat-file", "blob", before.Content.Blobs[0])
	case before.Object.ID != "":
		return "in git: " + w.git("cat-file", "blob", before.Object.ID)
	default:
		return "absent"
	}
}

func TestAFindingKeepsItsRemedyApart(t *testing.T) {
	w := newWorkspace(t)
	w.git("checkout", "work.txt")
	in := w.input()
	in.Ref = "260309-1642-cache"

	findings := drift.Compare(t.Context(), in).Findings

	const cause = "`work.txt` is back at HEAD; its edits are in no commit or stash."
	const remedy = "Run `handoff restore 260309-1642-cache`."
	want := protocol.Finding{
		Code:     "work-lost",
		Severity: protocol.SeverityError,
		Path:     "work.txt",
		Message:  cause + " " + remedy,
		Cause:    cause,
		Remedy:   remedy,
	}
	if len(findings) != 1 || findings[0] != want {
		t.Errorf("got %+v, want %+v", findings, want)
	}
}
