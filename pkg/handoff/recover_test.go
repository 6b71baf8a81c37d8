package handoff_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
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

// logOfOneEdit returns a Claude Code log in which the agent answers a message by editing a.go.
func logOfOneEdit(message string) string {
	const edit = `{"type":"tool_use","name":"Edit","input":{"file_path":"a.go"}}`
	return `{"type":"user","message":{"content":` + string(got(json.Marshal(message))) + "}}\n" +
		`{"type":"assistant","message":{"content":[` + edit + `]}}`
}
