package drift_test

import (
	"testing"

	"github.com/handoff/handoff/pkg/internal/workspace/drift"
)

func TestABranchIsMergedOnlyWithItsWork(t *testing.T) {
	const handedOff = "committed\nuncommitted\n"
	for name, c := range map[string]struct {
		onBranch string
		merge    []string
		isMerged bool
	}{
		"merged": {
			onBranch: handedOff,
			merge:    []string{"merge", "--no-ff", "--no-commit", "topic"},
			isMerged: true,
		},
		"edited and squashed": {onBranch: "rewritten\n", merge: []string{"merge", "--squash", "topic"}, isMerged: true},
		"without its work":    {onBranch: "committed\n", merge: []string{"merge", "--squash", "topic"}},
		"in part":             {onBranch: handedOff, merge: []string{"checkout", "topic", "--", "work.txt"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.git("switch", "-qc", "topic")
			w.write("work.txt", c.onBranch)
			w.write("new.txt", "new\n")
			w.git("add", "-A")
			w.git("commit", "-qm", "Finish")
			w.git("switch", "-q", "main")
			w.git(c.merge...)
			w.git("commit", "-qm", "Merge")

			in := w.input()
			branches := must(drift.ReadBranches(t.Context(), in.Survey.Own, in.Load))
			if got := must(branches.IsMerged(t.Context(), "topic", in.Meta, in.State)); got != c.isMerged {
				t.Errorf("it is merged: %v", got)
			}
		})
	}
}
