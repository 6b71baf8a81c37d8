package logs

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// planningLog returns a session in dir that has a plan approved in its second second, and another later.
func planningLog(dir string) string {
	const (
		request = `{"type":"user","cwd":%q,"message":{"content":%q}}` + "\n"
		plan    = `{"type":"assistant","timestamp":"2020-01-01T00:00:0%dZ","message":{"content":` +
			`[{"type":"tool_use","id":"1","name":"ExitPlanMode","input":{"plan":"A plan"}}]}}` + "\n"
		closed = `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1",` +
			`"is_error":true,"content":"The user doesn't want to proceed"}]}}` + "\n"
	)
	return fmt.Sprintf(request, dir, "Add retries") + fmt.Sprintf(plan, 1) + closed +
		fmt.Sprintf(request, dir, "Something else") + fmt.Sprintf(plan, 3)
}

// implementingLog returns a session in /app that carries out a plan from the log at a path.
func implementingLog(earlier string) string {
	message := "Implement the following plan:\n\nA plan\n\nFor details, read the full transcript at: " + earlier +
		"\n\nUser feedback on this plan: keep it small"
	const record = `{"type":"user","cwd":"/app","timestamp":"2020-01-01T00:00:02Z","message":{"content":%q}}`
	return fmt.Sprintf(record, message)
}

func TestAPlanIsFollowedBackToItsSession(t *testing.T) {
	const (
		planning     = "moved \"/app\"\nrequest \"Add retries\"\n"
		implementing = "moved \"/app\"\napproval \"\" \"A plan\"\nqueued \"\" \"keep it small\"\n"
	)
	project := testenv.Dir(t)
	elsewhere := filepath.Join(testenv.Dir(t), "elsewhere.jsonl")
	testenv.Write(t, "", elsewhere, planningLog("/app"))
	testenv.Write(t, project,
		"first.jsonl", planningLog("/app"),
		"first.txt", planningLog("/app"),
		"neighbour.jsonl", planningLog("/app-2"),
		"pi.jsonl", piLog("/app", ""))

	isFollowed := map[string]bool{
		filepath.Join(project, "first.jsonl"): true,
		`C:\moved\first.jsonl`:                true,

		elsewhere:         false,
		"first.txt":       false,
		"neighbour.jsonl": false,
		"pi.jsonl":        false,
		"gone.jsonl":      false,
		"second.jsonl":    false,
	}
	if os.Symlink(elsewhere, filepath.Join(project, "link.jsonl")) == nil && testenv.Has(testenv.Links) {
		isFollowed["link.jsonl"] = false
	}

	for earlier, follows := range isFollowed {
		want := implementing
		wantSkipped := Skipped{Files: 1}
		if follows {
			want = planning + implementing
			wantSkipped = Skipped{}
		}
		testenv.Write(t, project, "second.jsonl", implementingLog(earlier))
		_, got, skipped := readPath(t, filepath.Join(project, "second.jsonl"))
		if got != want || skipped != wantSkipped {
			t.Errorf("%s: got %s%+v", earlier, got, skipped)
		}
	}
}
