package hook

import (
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func repoWithHandoff(t *testing.T) string {
	t.Helper()
	dir := testenv.Repo(t)
	w, err := handoff.Open(handoff.OpenOptions{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(t.Context(), handoff.WriteOptions{Body: strings.NewReader("# Parser\nFix it.")}); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCopilotIsToldOnceThoughItRunsTwoHooks(t *testing.T) {
	const input = `{"sessionId":"a","cwd":"DIR"}`
	dir := repoWithHandoff(t)
	if first, second := fire(t, Start, dir, input), fire(t, Start, dir, input); first == "" || second != "" {
		t.Errorf("got %q, and then %q", first, second)
	}
}

func TestDevinNamesItsProjectInAVariable(t *testing.T) {
	dir := repoWithHandoff(t)
	t.Setenv("DEVIN_PROJECT_DIR", dir)
	out := fire(t, Start, dir, `{"session_id":"a","hook_event_name":"SessionStart"}`)
	if !strings.Contains(out, "Parser") {
		t.Errorf("got %q", out)
	}
}

func TestGeminiGetsTheSuggestionBeforeItCompresses(t *testing.T) {
	const input = `{"session_id":"a","cwd":"DIR","hook_event_name":"AfterAgent","context_usage_percent":45}`
	if out := fire(t, Save, repoWithHandoff(t), input); !strings.Contains(out, "use the dbk-handoff skill") {
		t.Errorf("got %q", out)
	}
}
