package e2e

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// expect fails unless the text has every part.
func (w *world) expect(what, text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Errorf("%s lacks %q; it ends:\n%s", what, part, text[max(0, len(text)-3000):])
		}
	}
}

func codexCall(tool string, input obj) step {
	return script("text(await tools.mcp__handoff__handoff_" + tool + "(" + toJSON(input) + "))")
}

func TestRelayFromClaudeCodeToCodex(t *testing.T) {
	w := newWorld(t, "parser.go", "package p\n")
	w.configure(codex)
	w.handoff("install", "--client", "claude,codex")

	testenv.Write(t, w.repo, "parser.go", "package p // half done\n")
	w.drive(claude, "/dbk-handoff parser",
		call("mcp__handoff__handoff_create", obj{"title": "Parser", "content": "## Goal\nParse zebras.\n\n## Key Files\n- `parser.go`: the parser\n"}),
		say("Handed off."))
	w.expect("Claude Code's first request", w.model.heard()[0], "# Hand off the task", "dbk-pickup")
	id := gjson.Get(w.handoff("list", "--json"), "0.id").Str
	w.expect("Claude Code's second request", w.model.heard()[1], id+".md")

	w.drive(codex, "$dbk-pickup",
		codexCall("load", obj{}),
		codexCall("create", obj{"title": "Lexer", "content": "## Goal\nLex them too.\n", "parent_id": id}),
		say("Handed on."))
	w.expect("Codex's first request", w.model.heard()[0], "<name>dbk-pickup</name>")
	w.expect("Codex's second request", w.model.heard()[1], "Parse zebras.", "same")

	w.expect("the thread", w.handoff("thread", id), "claude-code -> codex")
	w.expect("Codex's snapshot", gjson.Get(w.handoff("show", "lexer", "--json"), "meta.transcript").Str, "rollout-")
	const want = `[["claude-code","codex"],["mcp","mcp"],["loaded","open"]]`
	if got := gjson.Get(w.handoff("thread", id, "--json"), "[#.source_agent,#.provenance,#.status]").Raw; got != want {
		t.Errorf("the thread is %s, want %s", got, want)
	}
}
