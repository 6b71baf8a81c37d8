package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// session is a conversation of Claude Code in a repository of its own, with our hooks.
type session struct {
	*testenv.Conversation
	t         *testing.T
	home      string
	workspace *handoff.Workspace
	auto      int
}

func newSession(t *testing.T) *session {
	s := &session{t: t, home: testenv.Home(t)}
	dir := testenv.Repo(t, "a", "a")
	s.Conversation = testenv.NewConversation(t, s.home, dir, "s")
	s.workspace, _ = handoff.Open(handoff.OpenOptions{Dir: dir})
	return s
}

// fire runs the hook for an event, with more fields of the input.
func (s *session) fire(event string, fields ...string) gjson.Result {
	s.t.Helper()
	const input = `{"session_id":%q,"transcript_path":%q,"cwd":%q,"hook_event_name":%q%s}`
	more := strings.Join(append([]string{""}, fields...), ",")
	hook := Save
	if event == "SessionStart" {
		hook = Start
	}

	var out strings.Builder
	in := strings.NewReader(fmt.Sprintf(input, s.ID, s.Path, s.workspace.Root(), event, more))
	if err := hook(s.t.Context(), Options{Input: in, Output: &out, Event: event, Auto: s.auto}); err != nil {
		s.t.Errorf("%s: %v", event, err)
	}
	return gjson.Parse(out.String())
}

// told returns what an event gives the agent.
func (s *session) told(event string, fields ...string) string {
	s.t.Helper()
	return s.fire(event, fields...).Get("hookSpecificOutput.additionalContext").Str
}

func (s *session) write(body string) string {
	s.t.Helper()
	prompt, err := s.workspace.Write(s.t.Context(), handoff.WriteOptions{Task: "task", Body: strings.NewReader(body)})
	if err != nil {
		s.t.Fatal(err)
	}
	return prompt.ID
}

func (s *session) pickUp(id string) { s.Run("handoff pickup", "Handoff "+id+": A task") }

func expectInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q at its place in:\n%s", part, text)
		}
	}
}

const (
	compact = `"source":"compact"`
	window  = `"context_window":{"context_window_size":200000}`
	rules   = "# T\n\n## Goal\nRetry uploads.\n\n## Constraints\n- Never push.\n- Leave billing alone.\n\n" +
		"## Decisions & Dead Ends\n- **Dead end**: A mutex.\n"
)

func TestWithNothingToSayHooksAreSilentAndWriteNothing(t *testing.T) {
	s := newSession(t)
	s.auto = 80
	s.User("Go").Edit("a").Reply(1000)
	claude, _ := client.Lookup("claude")
	for _, event := range append(claude.Hooks.Save, claude.Hooks.Start, client.StatusLineEvent) {
		out := s.fire(event, `"rate_limits":{"five_hour":{"used_percentage":10}}`).Raw + s.told(event, compact)
		if out != "" {
			t.Errorf("%s: %s", event, out)
		}
	}

	inHome, _ := os.ReadDir(s.home)
	_, err := os.Stat(filepath.Join(s.workspace.Root(), ".git/handoff"))
	if status := testenv.Git(t, s.workspace.Root(), "status", "--short", "--ignored"); len(inHome) != 1 || err == nil ||
		status != "" {
		t.Errorf("the home has %v, and the project %q", inHome, status)
	}
}

func TestACompactedConversationGetsItsTaskBack(t *testing.T) {
	s := newSession(t)
	s.User("An earlier wish").Reply(1)
	s.write(rules + "- **Dead end**: A queue.\n")
	id := s.write("# T\n\n## Constraints\n- Keep the API.\n- **Lifted**: \"Never push.\": it is allowed\n")
	if text := s.told("SessionStart", compact); text != "" {
		t.Errorf("a conversation that holds nothing: %s", text)
	}

	secret := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	s.pickUp(id)
	s.User("Billing is fine now. Use " + secret).Reply(1)
	s.pickUp(id)
	s.fire("PreCompact")
	text := s.told("SessionStart", compact)
	expectInOrder(t, text, id, "no new order", "Retry uploads.", "- Leave billing alone.", "- Keep the API.",
		"- A mutex.", "no longer in force", "Never push.", "It overrules them", "Billing is fine now.")
	for _, unwanted := range []string{secret, "- Never push.", "An earlier wish", "may have been lifted"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("%q is in:\n%s", unwanted, text)
		}
	}
	if again := s.told("UserPromptSubmit"); again != "" {
		t.Errorf("it is said twice: %s", again)
	}

	if inSubagent := s.told("SessionStart", compact, `"agent_id":"a"`); inSubagent != "" {
		t.Errorf("a subagent: %s", inSubagent)
	}

	if _, err := s.workspace.Done(t.Context(), id); err != nil || s.told("SessionStart", compact) != "" {
		t.Errorf("a finished task comes back, or %v", err)
	}
}

func TestAClientWithNoStartAfterACompactionIsRemindedOnce(t *testing.T) {
	s := newSession(t)
	s.Path = filepath.Join(s.home, ".copilot/session-state/s/events.jsonl")
	if _, err := s.workspace.Pickup(t.Context(), s.write(rules), handoff.PickupOptions{Session: s.ID}); err != nil {
		t.Fatal(err)
	}
	s.fire("preCompact")
	expectInOrder(t, s.fire("userPromptSubmitted").Get("additionalContext").Str, "Never push.", "was not read whole")
	if again := s.fire("userPromptSubmitted"); again.Exists() {
		t.Errorf("a second time: %s", again)
	}
}

func TestAReminderFitsAndSaysWhatItLacks(t *testing.T) {
	s := newSession(t)
	body := rules + "\n## Constraints\n"
	for i := range 300 {
		body += fmt.Sprintf("- 第%d条规则必须一直遵守，不得更改。\n", i)
	}
	id := s.write(body)
	s.pickUp(id)
	s.User(strings.Repeat("Many words. ", 2000) + "The end.").User("Pushing is fine.")

	text := s.told("SessionStart", compact)
	expectInOrder(t, text, "Retry uploads.", "第299条", "A mutex.", "--full "+id,
		"The end.", "Pushing is fine.", "are cut")
	if len(text) > 9000 {
		t.Errorf("it has %d bytes", len(text))
	}

	filler := strings.Repeat(`{"type":"other","text":"`+strings.Repeat("x", 1<<20)+`"}`+"\n", 17)
	testenv.Write(t, "", s.Path, filler+testenv.Read(t, "", s.Path))
	expectInOrder(t, s.told("SessionStart", compact), "Pushing is fine.", "was not read whole")
}

func TestALongPasteTakesNoRulesPlaceAndNoSecretComesBack(t *testing.T) {
	s := newSession(t)
	id := s.write(rules)
	s.pickUp(id)
	s.User(strings.Repeat("A line of a log. ", 600))
	secret := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	file := ".agent/handoff/" + id + ".md"
	edited := testenv.Read(t, s.workspace.Root(), file) + "- **Dead end**: " + secret + " ran out\n"
	testenv.Write(t, s.workspace.Root(), file, edited)

	text := s.told("SessionStart", compact)
	expectInOrder(t, text, "Never push.", "Leave billing alone.", "A mutex.", "[REDACTED:", "A line of a log.")
	if len(text) > 9000 || strings.Contains(text, secret) {
		t.Error(text)
	}
}

func TestAReminderOfARecoveredTaskHasTheEarlierWords(t *testing.T) {
	s := newSession(t)
	testenv.NewConversation(t, s.home, s.workspace.Root(), "dead").User("Never rename a method").Edit("a").Limit()
	recovered, err := s.workspace.Recover(t.Context(), handoff.RecoverOptions{})
	if err != nil {
		t.Fatal(err)
	}
	s.pickUp(recovered.ID)
	s.User("Go on")
	expectInOrder(t, s.told("SessionStart", compact), "1. User: Never rename a method", "2. User: Go on")
}

func TestGeminiIsToldAtTheNextPrompt(t *testing.T) {
	s := newSession(t)
	id := s.write(rules)
	s.Path = filepath.Join(s.home, ".gemini/tmp/p/chats/session-1.jsonl")
	if out := s.fire("SessionStart", `"source":"clear"`); out.Exists() {
		t.Errorf("after /clear: %s", out)
	}
	expectInOrder(t, s.told("BeforeAgent"), "An open handoff waits", id)

	const pickup = `{"type":"user","timestamp":%q,"content":"/dbk-pickup %s"}` + "\n"
	log := fmt.Sprintf(pickup, time.Now().Format(time.RFC3339), id)
	testenv.Write(t, "", s.Path, log)
	s.fire("PreCompress", `"trigger":"auto"`)
	if text := s.told("BeforeAgent"); text != "" {
		t.Errorf("before any compaction: %s", text)
	}

	testenv.Write(t, "", s.Path, log+`{"$patch":{"removeIds":["a"]}}`+"\n")
	s.fire("AfterAgent")
	expectInOrder(t, s.told("BeforeAgent"), "Never push.")
	if again := s.told("BeforeAgent"); again != "" {
		t.Errorf("a second time: %s", again)
	}
}

func TestTheSuggestionComesBeforeTheClientCompacts(t *testing.T) {
	const large = `"context_window":{"context_window_size":1000000}`
	cases := []struct {
		tokens int
		fields string
		want   bool
	}{
		{tokens: 150_000, fields: window},
		{tokens: 162_000, fields: window, want: true},
		{tokens: 180_000, fields: large},
		{tokens: 360_000, fields: large, want: true},
		{tokens: 600_000, fields: large},
		{tokens: 1, fields: `"context_usage":0.9`, want: true},
	}
	for _, c := range cases {
		s := newSession(t)
		s.User("Go").Reply(c.tokens)
		if out := s.fire("PostToolUse", c.fields); out.Get("systemMessage").Exists() != c.want {
			t.Errorf("%+v: %s", c, out)
		}
	}
}

func TestAutoAsksOnceAndOnlyAfterAnEdit(t *testing.T) {
	testenv.Need(t, testenv.FineTimes)
	s := newSession(t)
	s.auto = 50
	s.User("Go").Read("a").Run("make test", "").Reply(100_000)
	if out := s.fire("PostToolUse", window); out.Exists() {
		t.Errorf("with no edit: %s", out)
	}

	s.Edit("a")
	s.Run("handoff write", "Saved "+s.write(rules)).Reply(100_000)
	if out := s.fire("PostToolUse", window); out.Exists() {
		t.Errorf("with no edit since its handoff: %s", out)
	}

	s.Run("sed -i s/a/b/ a", "").Reply(100_000)
	testenv.Write(t, s.workspace.Root(), "a", "b")
	for _, field := range []string{`"stop_hook_active":true`, `"agent_id":"a"`, `"error":"rate_limit"`} {
		if out := s.fire("Stop", window, field); out.Exists() {
			t.Errorf("with %s: %s", field, out)
		}
	}
	request := s.told("Stop", window)
	expectInOrder(t, request, "50% of the context", "dbk-handoff", "carry on")
	s.User(request).Edit("a").Reply(190_000)
	if out := s.fire("PostToolUse", window).Raw + s.fire("Stop", window).Raw; out != "" {
		t.Errorf("a second time: %s", out)
	}

	// The quota is another matter, and is asked for once too.
	s.fire(client.StatusLineEvent, `"rate_limits":{"five_hour":{"used_percentage":95}}`)
	expectInOrder(t, s.told("PostToolUse", window), "95% of the usage quota")
	if out := s.fire("PostToolUse", window); out.Exists() {
		t.Errorf("a second time: %s", out)
	}

	recovered, err := s.workspace.Recover(t.Context(), handoff.RecoverOptions{DryRun: true})
	if err != nil || strings.Contains(recovered.Body, "2. User") {
		t.Errorf("the request is taken for the user's: %+v, %v", recovered, err)
	}
}

func TestTheStatusLinePassesTheQuotaOn(t *testing.T) {
	const limits = `"rate_limits":{"five_hour":{"used_percentage":3},"seven_day":{"used_percentage":%d,"resets_at":%d}}`
	s := newSession(t)
	s.auto = 90
	s.User("Go").Edit("a").Reply(1)
	now := time.Now().Unix()
	for _, reading := range []string{fmt.Sprintf(limits, 50, now+60), fmt.Sprintf(limits, 99, now-60)} {
		if out := s.fire(client.StatusLineEvent, reading).Raw + s.fire("PostToolUse").Raw; out != "" {
			t.Errorf("after %s: %s", reading, out)
		}
	}

	s.fire(client.StatusLineEvent, fmt.Sprintf(limits, 87, now+60))
	expectInOrder(t, s.fire("PostToolUse").Get("systemMessage").Str, "87% of the usage quota")
	s.fire(client.StatusLineEvent, fmt.Sprintf(limits, 90, now+60))
	expectInOrder(t, s.told("PostToolUse"), "90% of the usage quota")
}

func TestTheLogsPlaceNamesTheClient(t *testing.T) {
	home := testenv.Home(t)
	for path, want := range map[string]string{
		".qwen/projects/p/chats/s.jsonl":                                       "qwen-code",
		".factory/sessions/p/s.jsonl":                                          "droid",
		"Code/User/workspaceStorage/p/GitHub.copilot-chat/transcripts/s.jsonl": "vscode",
	} {
		input := fmt.Sprintf(`{"cwd":%q,"transcript_path":%q}`, testenv.Dir(t), filepath.Join(home, path))
		e, err := readEvent(Options{Input: strings.NewReader(input), Client: "claude-code"})
		if err != nil || e.client.Name != want {
			t.Errorf("%s: got %q, %v", path, e.client.Name, err)
		}
	}
}

func TestANotedLimitStandsUnlessTheLogWentOn(t *testing.T) {
	s := newSession(t)
	s.User("Fix it")
	s.fire("StopFailure", `"error":"rate_limit"`)
	expectInOrder(t, fire(t, Start, s.workspace.Root(), newConversation), "Claude Code", "limit")

	s.Ago = -2 * time.Second
	s.User("Try again")
	if out := fire(t, Start, s.workspace.Root(), newConversation); out != "" {
		t.Error(out)
	}
}
