package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestRelayFromClaudeCodeToCodex(t *testing.T) {
	const notes = "## Goal\nParse zebras.\n\n## Key Files\n- `parser.go`: the parser\n"
	s := newSandbox(t, "parser.go", "package p\n")
	s.configure(codex)
	s.handoff("install", "--client", "claude,codex")

	testenv.Write(t, s.repo, "parser.go", "package p // half done\n")
	s.runTurn(claude, "/dbk-handoff parser",
		call("mcp__handoff__handoff_create", obj{"title": "Parser", "content": notes}),
		say("Handed off."))
	s.expect("Claude Code's first request", s.model.requests()[0], "# Hand off the task", "dbk-pickup")
	id := gjson.Get(s.handoff("list", "--json"), "0.id").Str
	s.expect("Claude Code's second request", s.model.requests()[1], id+".md")

	s.runTurn(codex, "$dbk-pickup",
		codexHandoff("load", obj{}),
		codexHandoff("create", obj{"title": "Lexer", "content": "## Goal\nLex them too.\n", "parent_id": id}),
		say("Handed on."))
	s.expect("Codex's first request", s.model.requests()[0], "<name>dbk-pickup</name>")
	s.expect("Codex's second request", s.model.requests()[1], "Parse zebras.", "same")

	s.expect("the thread", s.handoff("thread", id), "claude-code -> codex")
	s.expect("Codex's snapshot", gjson.Get(s.handoff("show", "lexer", "--json"), "meta.transcript").Str, "rollout-")

	const want = `[["claude-code","codex"],["mcp","mcp"],["loaded","open"]]`
	got := gjson.Get(s.handoff("thread", id, "--json"), "[#.source_agent,#.provenance,#.status]").Raw
	if got != want {
		t.Errorf("the thread is %s, want %s", got, want)
	}
}

func TestALaunchGivesOpenCode2ThePrompt(t *testing.T) {
	s := newSandbox(t, "notes.md", "# Zebras\n## Goal\nParse zebras.\n")
	s.prependPath(filepath.Join(os.Getenv(clientsVar), "opencode2/bin"))
	s.handoff("write", "--file", "notes.md")
	s.model.setScript(say("Shall I go on?"))

	launch := []string{"handoff", "prompt", "--launch", opencode2.agent()}
	s.openTerminal(opencode2, terminalUse{command: launch, ready: "Shall I go on?"})
	s.mustRun("opencode", "service", "stop")
	s.expect("the request", s.model.requests()[0], "Parse zebras.")
}
