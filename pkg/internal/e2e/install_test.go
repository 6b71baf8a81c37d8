package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// After install, each client shows its model the skills, and a call of the
// server is recorded under the client's own name.
func TestClientsOfferWhatWasInstalled(t *testing.T) {
	for _, c := range []struct {
		client
		tool string
	}{
		{gemini, "mcp_handoff_handoff_create"},
		{opencode, "handoff_handoff_create"},
		{pi, "mcp__handoff__handoff_create"},
		{copilot, "handoff-handoff_create"},
	} {
		for _, scope := range []string{"user", "project"} {
			t.Run(c.name+"/"+scope, func(t *testing.T) {
				w := newWorld(t, "a.go", "package a\n")
				w.configure(c.client)
				w.handoff("install", "--client", c.name, "--scope", scope)
				driven := c.client
				if scope == "project" { // each client's way to trust a folder
					w.env = append(w.env, "COPILOT_ALLOW_ALL=true")
					if c.name == pi.name {
						driven = pi.with("--approve")
					}
				}
				w.drive(driven, "hand off", call(c.tool, obj{"title": "Parser", "content": "Parse zebras."}), say("Done."))
				w.expect("the first request", w.model.heard()[0], "dbk-handoff", "dbk-pickup", c.tool)
				w.expect("the list", gjson.Get(w.handoff("list", "--json"), "0.[source_agent,provenance]").Raw, `["`+c.name+`","mcp"]`)
			})
		}
	}
}

// Each client finds its set-up in a moved folder, and runs the hooks of a binary
// whose path needs quoting.
func TestMovedFoldersAndAnOddPath(t *testing.T) {
	for variable, c := range map[string]client{"CLAUDE_CONFIG_DIR": claude, "CODEX_HOME": codex, "GEMINI_CLI_HOME": gemini, "COPILOT_HOME": copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, "a.go", "package a\n")
			w.env = append(w.env, variable+"="+filepath.Join(w.home, "moved"))
			if c.config != "" {
				c.config = filepath.Join("moved", strings.TrimPrefix(c.config, ".codex"))
			}
			w.configure(c)
			odd := filepath.Join(w.home, "it's a & b", "handoff")
			w.succeed("install", "-D", testenv.Binary(t), odd)
			w.succeed(odd, "install", "--hooks", "--client", c.name)
			testenv.Write(t, filepath.Dir(odd), "handoff", "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec "+testenv.Binary(t)+" \"$@\"\n")
			w.drive(c, "hello", say("Hello."))
			w.expect("the request", w.model.heard()[0], "dbk-pickup")
			w.expect("the calls", testenv.Read(t, filepath.Dir(odd), "handoff.log"), "serve", "hook start --client "+c.name, "hook save --client "+c.name)
		})
	}
}

// clone copies the parts of this repository that other installers look at.
func clone(t *testing.T) string {
	t.Helper()
	dir := testenv.Dir(t)
	for _, name := range []string{".claude-plugin", "skills"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join("../../..", name))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (w *world) succeed(program string, args ...string) string {
	w.t.Helper()
	r := w.run(program, args...)
	if r.code != 0 {
		w.t.Fatalf("%s %q: %s", program, args, r)
	}
	return r.stdout
}

func TestOnePluginServesClaudeCodeAndCodex(t *testing.T) {
	w, source := newWorld(t, "a.go", "package a\n"), clone(t)
	w.configure(codex)
	w.useHandoff()
	w.succeed("claude", "plugin", "validate", source)
	w.succeed("claude", "plugin", "marketplace", "add", source)
	w.succeed("claude", "plugin", "install", "handoff@handoff")
	const server = "mcp__plugin_handoff_handoff"
	allowed, input := claude, obj{"title": "Parser", "content": "Parse zebras."}
	allowed.command = append(slices.Clone(claude.command), server)
	w.drive(allowed, "/handoff:dbk-handoff", call(server+"__handoff_create", input), say("Done."))
	w.expect("Claude Code's request", w.model.heard()[0], "# Hand off the task")

	w.succeed("codex", "plugin", "marketplace", "add", source)
	w.succeed("codex", "plugin", "add", "handoff@handoff")
	w.drive(codex, "$handoff:dbk-handoff", codexCall("create", input), say("Done."))
	w.expect("Codex's request", w.model.heard()[0], "# Hand off the task")
	w.expect("the list", w.handoff("list"), "claude-code -> ?", "codex -> ?")
}

func TestInstallLivesWithTheSkillsCLI(t *testing.T) {
	w := newWorld(t)
	w.succeed("skills", "add", clone(t), "--global", "--yes", "--skill", "*", "--agent", "claude-code", "codex")
	changes := gjson.Get(w.handoff("install", "--client", "claude,codex", "--json"), `changes.#(parts.0=="skill")#.action`).Raw
	if strings.Count(changes, "unchanged") != 8 {
		t.Errorf("the four skills in two folders are %s", changes)
	}
	w.handoff("uninstall")
	w.expect("the skill", testenv.Read(t, w.home, ".claude/skills/dbk-pickup/SKILL.md"), "name: dbk-pickup")
}
