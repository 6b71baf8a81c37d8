package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// newHandoff is an input for the tool handoff_create.
var newHandoff = obj{"title": "Parser", "content": "Parse zebras."}

// After install, each client shows its model the skills, and a call of the
// server is recorded under the client's own name.
func TestClientsOfferWhatWasInstalled(t *testing.T) {
	for _, tc := range []struct {
		client client
		// createTool is the client's name for handoff_create.
		createTool string
	}{
		{client: gemini, createTool: "mcp_handoff_handoff_create"},
		{client: opencode, createTool: "handoff_handoff_create"},
		{client: pi, createTool: "mcp__handoff__handoff_create"},
		{client: copilot, createTool: "handoff-handoff_create"},
	} {
		for _, scope := range []string{"user", "project"} {
			t.Run(tc.client.name+"/"+scope, func(t *testing.T) {
				c := tc.client
				s := newSandbox(t, "a.go", "package a\n")
				s.configure(c)
				s.handoff("install", "--client", c.name, "--scope", scope)
				if scope == "project" {
					c = s.trustRepository(c)
				}

				s.runTurn(c, "hand off", call(tc.createTool, newHandoff), say("Done."))

				s.expect("the first request", s.model.requests()[0], "dbk-handoff", "dbk-pickup", tc.createTool)
				origin := gjson.Get(s.handoff("list", "--json"), "0.[source_agent,provenance]").Raw
				s.expect("the list", origin, `["`+c.name+`","mcp"]`)
			})
		}
	}
}

// trustRepository returns the client set to load the repository's own settings,
// which Copilot and pi do only when they are told to.
func (s *sandbox) trustRepository(c client) client {
	s.env = append(s.env, "COPILOT_ALLOW_ALL=true")
	if c.name == pi.name {
		return c.withArgs("--approve")
	}
	return c
}

// Each client finds its set-up in a moved folder, and runs the hooks of a binary
// whose path needs quoting.
func TestMovedFoldersAndAnOddPath(t *testing.T) {
	for _, tc := range []struct {
		client client
		// variable moves the client's folder, and configFile is then its configuration.
		variable, configFile string
	}{
		{client: claude, variable: "CLAUDE_CONFIG_DIR"},
		{client: codex, variable: "CODEX_HOME", configFile: "moved/config.toml"},
		{client: gemini, variable: "GEMINI_CLI_HOME", configFile: "moved/.gemini/settings.json"},
		{client: copilot, variable: "COPILOT_HOME"},
	} {
		t.Run(tc.client.name, func(t *testing.T) {
			c := tc.client
			c.configFile = tc.configFile
			s := newSandbox(t, "a.go", "package a\n")
			s.env = append(s.env, tc.variable+"="+filepath.Join(s.home, "moved"))
			s.configure(c)

			// A binary in the folder for temporary files would be copied to a plainer path.
			s.env = append(s.env, "TMPDIR="+testenv.Dir(t))
			oddDir := filepath.Join(s.home, "it's a & b")
			oddBinary := filepath.Join(oddDir, "handoff")
			s.mustRun("install", "-D", testenv.Binary(t), oddBinary)
			s.mustRun(oddBinary, "install", "--hooks", "--client", c.name)

			// A script takes the binary's place, and logs how the client calls it.
			logger := "#!/bin/sh\necho \"$@\" >>\"$0.log\"\nexec " + testenv.Binary(t) + " \"$@\"\n"
			testenv.Write(t, oddDir, "handoff", logger)
			s.runTurn(c, "hello", say("Hello."))

			s.expect("the request", s.model.requests()[0], "dbk-pickup")
			s.expect("the calls", testenv.Read(t, oddDir, "handoff.log"),
				"serve", "hook start --client "+c.name, "hook save --client "+c.name)
		})
	}
}

// copyPluginSource copies the parts of this repository that other installers look
// at, and returns the copy's folder.
func copyPluginSource(t *testing.T) string {
	t.Helper()
	dir := testenv.Dir(t)
	for _, name := range []string{".claude-plugin", "skills"} {
		if err := os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join("../../../..", name))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestOnePluginServesClaudeCodeAndCodex(t *testing.T) {
	s := newSandbox(t, "a.go", "package a\n")
	source := copyPluginSource(t)
	s.configure(codex)
	s.putHandoffOnPath()

	s.mustRun("claude", "plugin", "validate", source)
	s.mustRun("claude", "plugin", "marketplace", "add", source)
	s.mustRun("claude", "plugin", "install", "handoff@handoff")

	// Claude Code's command ends in the list of tools that it may use.
	const server = "mcp__plugin_handoff_handoff"
	claudeWithPlugin := claude
	claudeWithPlugin.command = append(slices.Clone(claude.command), server)
	s.runTurn(claudeWithPlugin, "/handoff:dbk-handoff", call(server+"__handoff_create", newHandoff), say("Done."))
	s.expect("Claude Code's request", s.model.requests()[0], "# Hand off the task")
	s.runTurn(claudeWithPlugin, "hello", say("Hello."))
	s.expect("the next conversation", s.model.requests()[0], "An open handoff waits in this workspace")

	s.mustRun("codex", "plugin", "marketplace", "add", source)
	s.mustRun("codex", "plugin", "add", "handoff@handoff")
	s.runTurn(codex, "$handoff:dbk-handoff", codexHandoff("create", newHandoff), say("Done."))
	s.expect("Codex's request", s.model.requests()[0], "# Hand off the task")

	s.expect("the list", s.handoff("list"), "claude-code -> ?", "codex -> ?")
}

func TestInstallLivesWithTheSkillsCLI(t *testing.T) {
	s := newSandbox(t)
	s.mustRun("skills", "add", copyPluginSource(t),
		"--global", "--yes", "--skill", "*", "--agent", "claude-code", "codex")

	report := s.handoff("install", "--client", "claude,codex", "--json")
	actions := gjson.Get(report, `changes.#(parts.0=="skill")#.action`).Raw
	if strings.Count(actions, "unchanged") != 8 {
		t.Errorf("the four skills in two folders are %s", actions)
	}

	s.handoff("uninstall")
	s.expect("the skill", testenv.Read(t, s.home, ".claude/skills/dbk-pickup/SKILL.md"), "name: dbk-pickup")
}

// Codex gives a server only the variables that its entry lists.
func TestCodexsServerSavesNoFileThatIsIgnoredGlobally(t *testing.T) {
	s := newSandbox(t, "a.go", "package a\n")
	s.env = append(s.env, "XDG_CONFIG_HOME="+filepath.Join(s.home, "moved"))
	testenv.Write(t, s.home, "moved/git/ignore", "private.txt\n")
	testenv.Write(t, s.repo, "private.txt", "x", "public.txt", "x")
	s.configure(codex)
	s.handoff("install", "--client", codex.name)

	s.runTurn(codex, "Hand off", codexHandoff("create", newHandoff), say("Done."))
	delivery := s.handoff("pickup")
	if !strings.Contains(delivery, "public.txt") || strings.Contains(delivery, "private.txt") {
		t.Error(delivery)
	}
}

func TestCopilotKeepsTheServersThatItRead(t *testing.T) {
	const server = `{"mine": {"command": "true", "args": []}}`
	for _, tc := range []struct{ scope, file, content string }{
		{scope: "project", file: ".github/mcp.json", content: `{"mcpServers": ` + server + "}"},
		{scope: "project", file: ".mcp.json", content: server},
		{scope: "user", file: ".copilot/mcp-config", content: `{"mcpServers": ` + server + "}"},
	} {
		t.Run(tc.file, func(t *testing.T) {
			s := newSandbox(t, "a.go", "package a\n")
			s.trustRepository(copilot)
			dir := s.home
			if tc.scope == "project" {
				dir = s.repo
			}
			testenv.Write(t, dir, tc.file, tc.content)

			s.handoff("install", "--client", copilot.name, "--scope", tc.scope)
			s.expect("the list", s.mustRun("copilot", "mcp", "list"), "mine (local)", "handoff (local)")
		})
	}
}

func TestKiloGainsNoPermissionAtItsFirstStart(t *testing.T) {
	s := newSandbox(t, "a.go", "package a\n")
	s.handoff("install", "--client", kilo.name)

	s.expect("the list", s.mustRun("kilo", "mcp", "list"), "connected")
	if settings := testenv.Read(t, s.home, kilo.configFile); strings.Contains(settings, "permission") {
		t.Error(settings)
	}
}
