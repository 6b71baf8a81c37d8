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

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// fire runs a hook from Claude Code's settings, and returns its output. DIR in
// the input stands for dir.
func fire(t *testing.T, hook func(context.Context, Options) error, dir, input string) string {
	t.Helper()
	input = strings.ReplaceAll(input, "DIR", filepath.ToSlash(dir))

	var out strings.Builder
	opts := Options{Input: strings.NewReader(input), Output: &out, Client: "claude-code"}
	if err := hook(t.Context(), opts); err != nil {
		t.Errorf("%s: %v", input, err)
	}
	return out.String()
}

const newConversation = `{"session_id":"new","cwd":"DIR","hook_event_name":"SessionStart"}`

func TestStartAnswersEachClientInItsOwnShape(t *testing.T) {
	dir := repoWithHandoff(t)
	const cursorInput = `{"conversation_id":"a","cursor_version":"1","workspace_roots":["DIR"],"transcript_path":null}`
	cases := []struct{ input, field string }{
		{input: newConversation, field: "hookSpecificOutput.additionalContext"},
		{input: "\uFEFF" + cursorInput + "\r\n", field: "additional_context"},
		{input: `{"sessionId":"a","timestamp":1,"cwd":"DIR","source":"new"}`, field: "additionalContext"},
	}
	for _, c := range cases {
		out := gjson.Parse(fire(t, Start, dir, c.input))
		if len(out.Map()) != 1 || !strings.Contains(out.Get(c.field).Str, `"Parser"`) {
			t.Errorf("%s: got %s", c.input, out)
		}
	}

	if out := fire(t, Start, dir, `{"session_id":"a","cwd":"DIR","source":"compact"}`); out != "" {
		t.Errorf("after a compaction: %s", out)
	}
}

func TestTheInputTellsTheClientBeforeTheHintDoes(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Write(t, testenv.Home(t), ".copilot/session-state/known/events.jsonl", "")

	cases := []struct{ fields, hint, want string }{
		{fields: `"session_id":"a"`, want: "claude-code"},
		{fields: `"session_id":"a"`, hint: "gemini", want: "gemini-cli"},
		{fields: `"session_id":"a"`, hint: "Aider", want: "Aider"},
		{fields: `"cursor_version":"1"`, hint: "codex", want: "cursor"},
		{fields: `"sessionId":"a"`, want: "copilot-cli"},
		{fields: `"sessionId":"a","hookEventName":"Stop"`, want: "claude-code"},
		{fields: `"transcript_path":"a/events.jsonl"`, want: "copilot-cli"},
		{fields: `"session_id":"known"`, hint: "claude-code", want: "copilot-cli"},
		{fields: `"transcript_path":"transcripts/a.jsonl"`, want: "vscode"},
		{fields: `"transcript_path":"rollout-a.jsonl"`, want: "codex"},
		{fields: `"transcript_path":"session-a.jsonl"`, want: "gemini-cli"},
		{fields: `"hook_event_name":"AfterAgent"`, want: "gemini-cli"},

		// These show the signs of two clients.
		{fields: `"cursor_version":"1","sessionId":"a"`, want: "cursor"},
		{fields: `"sessionId":"a","turn_id":"1"`, want: "copilot-cli"},
		{fields: `"turn_id":"1","hook_event_name":"PreCompress"`, want: "codex"},
		{fields: `"hook_event_name":"PreCompress","session_id":"known"`, want: "gemini-cli"},
	}
	for _, c := range cases {
		input := fmt.Sprintf(`{"cwd":%q,%s}`, dir, c.fields)
		e, err := readEvent(Options{Input: strings.NewReader(input), Client: c.hint})
		if err != nil || e.client.Name != c.want {
			t.Errorf("%s with the hint %q: got %q, %v; want %q", c.fields, c.hint, e.client.Name, err, c.want)
		}
	}
}

func TestOnlyAClientsOwnVariableNamesItsProject(t *testing.T) {
	dir := testenv.Dir(t)
	t.Setenv("CURSOR_PROJECT_DIR", dir)

	e, err := readEvent(Options{Input: strings.NewReader(`{"cursor_version":"1"}`)})
	if err != nil || e.note.Workspace != dir {
		t.Errorf("Cursor: got %q, %v", e.note.Workspace, err)
	}
	if e, err := readEvent(Options{Input: strings.NewReader(`{"turn_id":"1"}`)}); err == nil {
		t.Errorf("Codex: got %q", e.note.Workspace)
	}
}

func TestALimitIsRememberedUntilATurnEndsWell(t *testing.T) {
	cases := []struct{ client, turnAtLimit, goodTurn string }{
		{
			client:      "Claude Code",
			turnAtLimit: `{"session_id":"a","cwd":"DIR","error":"rate_limit"}`,
			goodTurn:    `{"session_id":"a","cwd":"DIR","hook_event_name":"Stop"}`,
		},
		{
			client:      "Copilot CLI",
			turnAtLimit: `{"sessionId":"a","cwd":"DIR","error":{"message":"429 slow down"}}`,
			goodTurn:    `{"sessionId":"b","cwd":"DIR"}`,
		},
	}
	for _, c := range cases {
		dir := testenv.Dir(t)
		fire(t, Save, dir, c.turnAtLimit)
		fire(t, Save, dir, `{"session_id":"a","cwd":"DIR","hook_event_name":"PreCompact"}`)
		if out := fire(t, Start, dir, newConversation); !strings.Contains(out, c.client) {
			t.Errorf("%s at its limit: %q", c.client, out)
		}

		time.Sleep(20 * time.Millisecond) // for systems with a coarse clock
		fire(t, Save, dir, c.goodTurn)
		if out := fire(t, Start, dir, newConversation); out != "" {
			t.Errorf("%s after a good turn: %q", c.client, out)
		}

		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("the project now holds %v", entries)
		}
	}
}

// codexLog returns the log of a conversation in dir whose one event has just happened.
func codexLog(dir, payload string) string {
	now := time.Now().Format(time.RFC3339Nano)
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":"a","cwd":%q}}`+"\n", dir) +
		fmt.Sprintf(`{"timestamp":%q,"type":"event_msg","payload":%s}`+"\n", now, payload)
}

func TestALimitThatFiredNoHookIsReadFromTheLog(t *testing.T) {
	const failure = `{"type":"task_complete","error":{"codex_error_info":"usage_limit_exceeded"}}`
	home := testenv.Home(t)

	// Here a hook has noted where the log is.
	noted := testenv.Dir(t)
	fire(t, Start, noted, `{"session_id":"a","cwd":"DIR","transcript_path":"DIR/rollout-a.jsonl"}`)
	testenv.Write(t, noted, "rollout-a.jsonl", codexLog(noted, failure))

	// Here no hook has run, and the log is in the client's own folder.
	unnoted := testenv.Dir(t)
	testenv.Write(t, home, time.Now().Format(".codex/sessions/2006/01/02/rollout-a.jsonl"), codexLog(unnoted, failure))

	unrelated := testenv.Dir(t)
	wantNotice := map[string]bool{noted: true, unnoted: true, unrelated: false}
	for dir, want := range wantNotice {
		if out := fire(t, Start, dir, newConversation); strings.Contains(out, "(Codex, ") != want {
			t.Errorf("want a notice: %v; got %q", want, out)
		}
	}
}

func TestAHandoffIsSuggestedOnce(t *testing.T) {
	const (
		stop  = `{"session_id":"a","cwd":"DIR","hook_event_name":"Stop","transcript_path":"DIR/rollout-a.jsonl"}`
		usage = `{"type":"token_count","rate_limits":{"primary":{"used_percent":%d}}}`
	)
	dir := testenv.Dir(t)
	turns := []struct{ percentUsed, wantMessages int }{
		{percentUsed: 85, wantMessages: 0},
		{percentUsed: 86, wantMessages: 1},
		{percentUsed: 99, wantMessages: 0},
	}
	for _, turn := range turns {
		testenv.Write(t, dir, "rollout-a.jsonl", codexLog(dir, fmt.Sprintf(usage, turn.percentUsed)))

		var racing sync.WaitGroup
		messages := make([]string, 4)
		for i := range messages {
			racing.Go(func() { messages[i] = gjson.Get(fire(t, Save, dir, stop), "systemMessage").Str })
		}
		racing.Wait()

		if strings.Count(fmt.Sprint(messages), "$dbk-handoff") != turn.wantMessages {
			t.Errorf("at %d%%: %q", turn.percentUsed, messages)
		}
	}
}

func TestCursorGetsTheSuggestionOnlyBeforeCompaction(t *testing.T) {
	const input = `{"conversation_id":"c","workspace_roots":["DIR"],"hook_event_name":%q,"context_usage_percent":90}`
	dir := testenv.Dir(t)
	if out := fire(t, Save, dir, fmt.Sprintf(input, "stop")); out != "" {
		t.Errorf("at the end of a turn: %s", out)
	}

	out := fire(t, Save, dir, fmt.Sprintf(input, "preCompact"))
	if !strings.Contains(gjson.Get(out, "user_message").Str, "90% of the context") {
		t.Errorf("before compaction: %s", out)
	}
}

func TestNotesDoNotPileUp(t *testing.T) {
	dir := testenv.Dir(t)
	for i := range 40 {
		fire(t, Save, dir, fmt.Sprintf(`{"session_id":"../%d","cwd":"DIR","error":"rate_limit"}`, i))
	}
	if n := len(logs.LatestNotes(dir, 100)); n != 16 {
		t.Errorf("%d notes", n)
	}
}

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("a bug") }

func TestFailuresComeBackAsErrors(t *testing.T) {
	inputs := []io.Reader{
		panicking{},
		strings.NewReader(""),
		strings.NewReader("[]"),
		strings.NewReader(`{"cwd":"."}`),
	}
	for _, input := range inputs {
		var out strings.Builder
		if err := Save(t.Context(), Options{Input: input, Output: &out}); err == nil || out.Len() > 0 {
			t.Errorf("%v: error %v, output %q", input, err, &out)
		}
	}
}
