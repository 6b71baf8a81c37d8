package handoff_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/protocol"
)

func TestRecoverKeepsWhatWasTypedBesideAPrompt(t *testing.T) {
	t.Parallel()
	w, logs := workspaceAt(testenv.Repo(t, "a.go", "a")), testenv.Dir(t)
	parent := writeNotes(t, w, "parser", "## Goal\nMend the parser\n")
	chinese := got(w.Prompt(t.Context(), "", protocol.Chinese)).Text
	for message, want := range map[string]string{
		parent.Text:                                           "",
		"Use dbk-pickup on " + parent.ID:                      "",
		"ok\n── copy from here ──\n" + chinese:                "",
		"Be brief.\n" + parent.Text + "Leave vendor alone.":   "Be brief. Leave vendor alone.",
		chinese + "别改 vendor":                                 "别改 vendor",
		"Use dbk-pickup on " + parent.ID + ", then add tests": "Use dbk-pickup on " + parent.ID + ", then add tests",
	} {
		testenv.Write(t, logs, "log", `{"type":"user","message":{"content":`+string(got(json.Marshal(message)))+`}}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"a.go"}}]}}`)
		r := got(w.Recover(t.Context(), handoff.RecoverOptions{Transcript: filepath.Join(logs, "log"), DryRun: true}))
		_, rest, _ := strings.Cut(r.Body, "- Then: ")
		if own, _, _ := strings.Cut(rest, "\n"); own != want || r.Parent != parent.ID {
			t.Errorf("%q: got %q with the parent %q, want %q", message, own, r.Parent, want)
		}
	}
}
