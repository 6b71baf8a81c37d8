package handoff_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func TestRecoverKeepsWhatWasTypedBesideAPrompt(t *testing.T) {
	t.Parallel()
	w := workspaceAt(testenv.Repo(t, "a.go", "a"))
	parent := writeNotes(t, w, "parser", "## Goal\nMend the parser\n")
	english := parent.Text
	chinese := got(w.Prompt(t.Context(), "", protocol.Chinese)).Text
	short := "Use dbk-pickup on " + parent.ID
	log := filepath.Join(testenv.Dir(t), "log")

	for _, tc := range []struct{ message, want string }{
		{message: english, want: ""},
		{message: short, want: short},
		{message: "── copy from here ──\n" + chinese, want: ""},
		{message: "Be brief.\n" + english + "Leave vendor alone.", want: "Be brief. Leave vendor alone."},
		{message: chinese + "别改 vendor", want: "别改 vendor"},
		{message: short + ", then add tests", want: short + ", then add tests"},
	} {
		testenv.Write(t, "", log, logOfOneEdit(tc.message))
		recovered := got(w.Recover(t.Context(), handoff.RecoverOptions{Transcript: log, DryRun: true}))

		_, rest, _ := strings.Cut(recovered.Body, "1. User: ")
		typed, _, _ := strings.Cut(strings.TrimPrefix(rest, "(the prompt of a handoff) "), "\n")
		if typed != tc.want || recovered.Parent != parent.ID {
			t.Errorf("%q: got %q with the parent %q, want %q", tc.message, typed, recovered.Parent, tc.want)
		}
	}
}

func TestThePromptQuotesTheLastRequestAsItWasTyped(t *testing.T) {
	t.Parallel()
	for _, message := range []string{"[WIP] add jitter", "Constraint: none", "Typed: twice"} {
		w := workspaceAt(testenv.Repo(t, "a.go", "a"))
		log := filepath.Join(testenv.Dir(t), "log")
		testenv.Write(t, "", log, logOfOneEdit(message))
		got(w.Recover(t.Context(), handoff.RecoverOptions{Transcript: log}))

		if prompt := got(w.Prompt(t.Context(), "", "")).Text; !strings.Contains(prompt, "Last request: "+message) {
			t.Errorf("%q became:\n%s", message, prompt)
		}
	}
}

// logOfOneEdit returns a Claude Code log in which the agent answers a message by editing a.go.
func logOfOneEdit(message string) string {
	const edit = `{"type":"tool_use","name":"Edit","input":{"file_path":"a.go"}}`
	return `{"type":"user","message":{"content":` + string(got(json.Marshal(message))) + "}}\n" +
		`{"type":"assistant","message":{"content":[` + edit + `]}}`
}

// logOfAFailure returns a Claude Code log of a workspace, in which a test fails at the given time.
func logOfAFailure(dir string, at time.Time) string {
	head := fmt.Sprintf(`{"cwd":%s,"timestamp":%q,`, got(json.Marshal(dir)), at.Format(time.RFC3339))
	return head + `"type":"user","message":{"content":"Fix the cart"}}` + "\n" +
		head + `"type":"assistant","message":{"content":[` +
		`{"type":"tool_use","id":"1","name":"Edit","input":{"file_path":"a.go"}},` +
		`{"type":"tool_use","id":"2","name":"Bash","input":{"command":"go test ./cart"}}]}}` + "\n" +
		head + `"type":"user","message":{"content":[` +
		`{"type":"tool_result","tool_use_id":"2","is_error":true,"content":"Exit code 1\nFAIL"}]}}` + "\n"
}

func TestTheLogOutweighsTheNotesAndTellsOfLaterWork(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, "a.go", "a")
	log := filepath.Join(dir, ".git", "talk.jsonl")
	earlier := logOfAFailure(dir, time.Now().Add(-time.Hour))
	testenv.Write(t, "", log, earlier)
	w := workspaceAt(dir)

	notes := strings.NewReader("## Verification\n- `go test ./cart` passes.\n")
	written := got(w.Write(t.Context(), handoff.WriteOptions{Body: notes, Transcript: log}))
	checks := pickUp(t, w, "").Evidence.Checks
	if !slices.Contains(findingCodes(written.Warnings), "claim-contradicted") || checks[0].Result != "failed" {
		t.Errorf("got %v and %+v", written.Warnings, checks)
	}

	later := time.Now().Add(time.Hour)
	testenv.Write(t, "", log, earlier+logOfAFailure(dir, later))
	must(t, os.Chtimes(log, later, later))
	if warnings := findingCodes(pickUp(t, w, "").Warnings); !slices.Contains(warnings, "conversation-continued") {
		t.Errorf("got %q", warnings)
	}
	excerpt := got(w.Transcript(t.Context(), "", handoff.TranscriptOptions{User: true, Last: 1}))
	if excerpt.Total != 2 || excerpt.Turns[0].Text != "Fix the cart" {
		t.Errorf("got %+v", excerpt)
	}
}

func TestRecoverWritesOneSnapshotUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, "a.go", "a")
	w := workspaceAt(dir)
	if _, err := w.Recover(t.Context(), handoff.RecoverOptions{}); !errors.Is(err, codes.NothingToRecover) {
		t.Errorf("with no log and no work: %v", err)
	}

	parent := writeNotes(t, w, "cart", "## Key Files\n- `a.go`\n## Next Steps\n- [ ] Mend the total\n").ID
	options := handoff.RecoverOptions{Transcript: filepath.Join(testenv.Dir(t), "log")}
	testenv.Write(t, "", options.Transcript, logOfAFailure(dir, time.Now().Add(time.Minute)))
	testenv.Write(t, dir, "a.go", "edited")
	if listed := got(w.Conversations(t.Context(), options)).Entries; len(listed) != 1 || listed[0].Edited != 1 {
		t.Errorf("got %+v", listed)
	}

	first := got(w.Recover(t.Context(), options))
	again := got(w.Recover(t.Context(), options))
	continuesParent := first.Parent == parent && strings.Contains(first.Body, "Mend the total")
	if !continuesParent || !again.Existing || again.ID != first.ID {
		t.Errorf("got %+v, and then %+v", first, again)
	}
	testenv.Write(t, dir, "a.go", "edited again")
	if changed := got(w.Recover(t.Context(), options)); changed.Existing || changed.Parent != first.ID {
		t.Errorf("after an edit: %+v", changed)
	}
}
