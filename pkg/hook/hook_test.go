package hook

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/notes"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fire runs a hook from Claude Code's settings. DIR in the input stands for dir.
func fire(t *testing.T, hook func(context.Context, Options) error, dir, input string) string {
	t.Helper()
	var out strings.Builder
	input = strings.ReplaceAll(input, "DIR", filepath.ToSlash(dir))
	if err := hook(t.Context(), Options{Input: strings.NewReader(input), Output: &out, Client: "claude-code"}); err != nil {
		t.Errorf("%s: %v", input, err)
	}
	return out.String()
}

const newConversation = `{"session_id":"new","cwd":"DIR","hook_event_name":"SessionStart"}`

func TestStartAnswersEachClientInItsOwnShape(t *testing.T) {
	dir := testenv.Repo(t)
	w, err := handoff.Open(handoff.OpenOptions{Dir: dir})
	if err == nil {
		_, err = w.Write(t.Context(), handoff.WriteOptions{Body: strings.NewReader("# Parser\nFix it.")})
	}
	if err != nil {
		t.Fatal(err)
	}
	for input, field := range map[string]string{
		newConversation: "hookSpecificOutput.additionalContext",
		"\uFEFF" + `{"conversation_id":"a","cursor_version":"1","workspace_roots":["DIR"],"transcript_path":null}` + "\r\n": "additional_context",
		`{"sessionId":"a","timestamp":1,"cwd":"DIR","source":"new"}`:                                                        "additionalContext",
	} {
		if out := gjson.Parse(fire(t, Start, dir, input)); len(out.Map()) != 1 || !strings.Contains(out.Get(field).Str, `"Parser"`) {
			t.Errorf("%s: got %s", input, out)
		}
	}
	if out := fire(t, Start, dir, `{"session_id":"a","cwd":"DIR","source":"compact"}`); out != "" {
		t.Errorf("after a compaction: %s", out)
	}
}

func TestALimitIsRememberedUntilATurnEndsWell(t *testing.T) {
	for client, turns := range map[string][2]string{
		"Claude Code": {`{"session_id":"a","cwd":"DIR","error":"rate_limit"}`, `{"session_id":"a","cwd":"DIR","hook_event_name":"Stop"}`},
		"Copilot CLI": {`{"sessionId":"a","cwd":"DIR","error":{"message":"429 slow down"}}`, `{"sessionId":"b","cwd":"DIR"}`},
	} {
		dir := testenv.Dir(t)
		fire(t, Save, dir, turns[0])
		fire(t, Save, dir, `{"session_id":"a","cwd":"DIR","hook_event_name":"PreCompact"}`)
		if out := fire(t, Start, dir, newConversation); !strings.Contains(out, client) {
			t.Errorf("%s at its limit: %q", client, out)
		}
		time.Sleep(20 * time.Millisecond) // for systems with a coarse clock
		fire(t, Save, dir, turns[1])
		if out := fire(t, Start, dir, newConversation); out != "" {
			t.Errorf("%s after a good turn: %q", client, out)
		}
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("the project now holds %v", entries)
		}
	}
}

func rollout(dir, payload string) string {
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":"a","cwd":%q}}`+"\n"+`{"timestamp":%q,"type":"event_msg","payload":%s}`+"\n",
		dir, time.Now().Format(time.RFC3339Nano), payload)
}

func TestALimitThatFiredNoHookIsReadFromTheLog(t *testing.T) {
	const failure = `{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}`
	home, noted, unnoted := testenv.Home(t), testenv.Dir(t), testenv.Dir(t)
	fire(t, Start, noted, `{"session_id":"a","cwd":"DIR","transcript_path":"DIR/rollout-a.jsonl"}`)
	testenv.Write(t, noted, "rollout-a.jsonl", rollout(noted, failure))
	testenv.Write(t, home, time.Now().Format(".codex/sessions/2006/01/02/rollout-a.jsonl"), rollout(unnoted, failure))
	for dir, want := range map[string]bool{noted: true, unnoted: true, testenv.Dir(t): false} {
		if out := fire(t, Start, dir, newConversation); strings.Contains(out, "(Codex, ") != want {
			t.Errorf("want a notice: %v; got %q", want, out)
		}
	}
}

func TestAHandoffIsSuggestedOnce(t *testing.T) {
	const stop = `{"session_id":"a","cwd":"DIR","hook_event_name":"Stop","transcript_path":"DIR/rollout-a.jsonl"}`
	dir := testenv.Dir(t)
	for _, c := range []struct{ used, messages int }{{85, 0}, {86, 1}, {99, 0}} {
		testenv.Write(t, dir, "rollout-a.jsonl", rollout(dir, fmt.Sprintf(`{"type":"token_count","rate_limits":{"primary":{"used_percent":%d}}}`, c.used)))
		var racing sync.WaitGroup
		outs := make([]string, 4)
		for i := range outs {
			racing.Go(func() { outs[i] = gjson.Get(fire(t, Save, dir, stop), "systemMessage").Str })
		}
		racing.Wait()
		if strings.Count(fmt.Sprint(outs), "$dbk-handoff") != c.messages {
			t.Errorf("at %d%%: %q", c.used, outs)
		}
	}
	out := fire(t, Save, dir, `{"conversation_id":"c","workspace_roots":["DIR"],"hook_event_name":"preCompact","context_usage_percent":90}`)
	if !strings.Contains(gjson.Get(out, "user_message").Str, "90% of the context") {
		t.Errorf("Cursor: %s", out)
	}
}

func TestNotesDoNotPileUp(t *testing.T) {
	dir := testenv.Dir(t)
	for i := range 40 {
		fire(t, Save, dir, fmt.Sprintf(`{"session_id":"../%d","cwd":"DIR"}`, i))
	}
	if n := len(notes.Latest(dir, 100)); n != 16 {
		t.Errorf("%d notes", n)
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a bug") }

func TestFailuresComeBackAsErrors(t *testing.T) {
	for _, input := range []io.Reader{panicking{}, strings.NewReader(""), strings.NewReader("[]"), strings.NewReader(`{"cwd":"."}`)} {
		var out strings.Builder
		if err := Save(t.Context(), Options{Input: input, Output: &out}); err == nil || out.Len() > 0 {
			t.Errorf("%v: error %v, output %q", input, err, &out)
		}
	}
}
