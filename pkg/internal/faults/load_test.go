//go:build unix

package faults

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// TestManyProcesses has each process write, pick up and maybe archive, all with
// one task so that they compete for names.
func TestManyProcesses(t *testing.T) {
	processes := size("HANDOFF_TEST_PROCESSES", 16)
	for _, worktrees := range []int{1, 4} {
		t.Run(fmt.Sprintf("worktrees=%d", worktrees), func(t *testing.T) {
			places := []place{{t, testenv.Repo(t, "a", "a")}}
			for len(places) < worktrees {
				places = append(places, place{t, filepath.Join(testenv.Dir(t), "tree")})
				testenv.Git(t, places[0].dir, "worktree", "add", "-q", "--detach", places[len(places)-1].dir)
			}
			for i, p := range places {
				testenv.Write(t, p.dir, "a", fmt.Sprint("work of worktree ", i))
			}
			ids := make([]string, processes)
			var group sync.WaitGroup
			for i := range processes {
				group.Go(func() {
					p, body := places[i%worktrees], notes(fmt.Sprint("process ", i))
					ids[i] = run[answer](p, body, "write", "task").ID
					if d := run[answer](p, "", "pickup", ids[i]); d.Body != body || d.Drift.Verdict != "same" {
						t.Errorf("process %d got %+v", i, d)
					}
					if i%3 == 0 {
						run[[]answer](p, "", "archive", ids[i])
					}
				})
			}
			group.Wait()

			status := map[string]string{}
			for _, e := range run[[]answer](places[0], "", "list", "--worktrees") {
				status[e.ID] = e.Status
			}
			if len(status) != processes {
				t.Errorf("%d snapshots of %d are listed", len(status), processes)
			}
			for i, id := range ids {
				want := map[bool]string{true: "archived", false: "loaded"}[i%3 == 0]
				if body := run[answer](places[0], "", "show", id).Body; status[id] != want || body != notes(fmt.Sprint("process ", i)) {
					t.Errorf("%s of process %d is %s: %q", id, i, status[id], body)
				}
			}
			for _, p := range places {
				run[answer](p, "", "verify", "--strict")
				newest := run[[]answer](p, "", "list", "--status", "loaded")[0].ID
				if testenv.Read(t, p.store(), "latest.md") != testenv.Read(t, p.store(), newest+".md") {
					t.Errorf("latest.md is not %s", newest)
				}
			}
		})
	}
}
