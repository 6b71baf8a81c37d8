package drift_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
)

// handOff takes the handoff anew.
func (w *workspace) handOff() {
	w.base = w.git("rev-parse", "HEAD")
	w.capture = must(changes.Take(w.t.Context(), w.readNow().Survey, changes.Options{Save: true}))
}

// expectCounts compares how many findings there are of each code and severity.
func (w *workspace) expectCounts(want map[string]int) {
	w.t.Helper()
	got := map[string]int{}
	for _, f := range drift.Compare(w.t.Context(), w.input()).Findings {
		got[fmt.Sprint(f.Code, " ", f.Severity)]++
	}
	if !maps.Equal(got, want) {
		w.t.Errorf("got %v, want %v", got, want)
	}
}

func TestAProofPastTheLimitOfTheirNumberIsUnknown(t *testing.T) {
	w := newWorkspace(t)
	writeAll := func(content string) {
		for i := range 203 {
			w.write(fmt.Sprint("many/", i), content)
		}
	}
	writeAll("1\n2\n3\n")
	w.git("add", ".")
	w.git("commit", "-qm", "Add many")
	writeAll("work\n2\n3\n")
	w.handOff()

	writeAll("1\n2\nupstream\n")
	w.git("commit", "-qam", "Upstream")
	writeAll("work\n2\nupstream\n")

	w.expectCounts(map[string]int{"work-edited info": 200, "work-unverified warning": 3, "commits-added info": 1})
}

func TestAProofPastTheLimitOfSizeIsUnknown(t *testing.T) {
	middle := strings.Repeat("a line\n", 200_000)
	w := newWorkspace(t)
	w.git("checkout", ".")
	w.commit("large", middle)
	w.git("switch", "-qc", "topic")
	w.commit("large", "task\n"+middle)
	w.handOff()

	w.write("large", "task\n"+middle+"further\n")
	w.expectCounts(map[string]int{"work-unverified warning": 1, "other-files-changed info": 1})
	w.write("large", middle)
	w.expectCounts(map[string]int{"commits-undone error": 1, "other-files-changed info": 1})

	w.git("switch", "-qf", "main")
	w.commit("large", middle+"upstream\n")
	w.git("switch", "-q", "topic")
	w.git("rebase", "-q", "main")
	w.expectCounts(map[string]int{"history-rewritten warning": 1, "work-unverified warning": 1})

	w.git("switch", "-q", "main")
	w.git("merge", "-q", "topic")
	w.expectCounts(map[string]int{"branch-changed warning": 1, "work-unverified warning": 1})
}

func TestAnOlderStateHasNoFindingOnWhatItDoesNotRecord(t *testing.T) {
	w := newWorkspace(t)
	w.git("rm", "-q", "--cached", "work.txt")
	w.handOff()
	w.capture.Work[0].Indexed = nil

	w.expectCounts(map[string]int{})
	w.git("reset", "-q")
	w.expectCounts(map[string]int{})
}
