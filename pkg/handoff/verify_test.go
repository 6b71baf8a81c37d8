package handoff_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestVerifyNamesEachFaultOfAStore(t *testing.T) {
	t.Parallel()
	for code, spoil := range map[codes.Code]func(dir, own string){
		codes.StrayFile:     func(dir, _ string) { testenv.Write(t, dir, ".agent/handoff/notes.txt", "text") },
		codes.LatestDiffers: func(_, own string) { must(t, os.Remove(own)) },
		codes.LatestAmended: func(_, own string) { testenv.Write(t, "", own, testenv.Read(t, "", own)+"More.\n") },
		codes.WorkLost:      func(dir, _ string) { testenv.Git(t, dir, "checkout", "a.txt") },
		codes.StateTracked:  func(dir, _ string) { testenv.Git(t, dir, "add", "-f", ".agent") },
		codes.ParentMissing: func(_, own string) {
			text := strings.Replace(testenv.Read(t, "", own), "\ntask:", "\nparent: 250101-0000-gone\ntask:", 1)
			testenv.Write(t, "", own, text)
		},
	} {
		dir := testenv.Repo(t, "a.txt", "base\n")
		testenv.Write(t, dir, "a.txt", "work\n")
		w := workspaceAt(dir)
		own := writeNotes(t, w, "task", "## Goal\nShip it.\n").Path
		finds := func() bool {
			report := got(w.Verify(t.Context(), handoff.VerifyOptions{Paths: []string{dir}, Drift: true}))
			return slices.Contains(findingCodes(report.Findings), string(code))
		}

		before := finds()
		spoil(dir, own)
		if before || !finds() {
			t.Errorf("%s: found before the fault: %t, and after it: %t", code, before, finds())
		}
	}
}
