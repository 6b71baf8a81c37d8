package agent_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCanonical(t *testing.T) {
	for name, want := range map[string]string{
		"codex-mcp-client": "codex", " Claude ": "claude-code", "gemini-cli-mcp-client": "gemini-cli",
		"cursor-vscode": "cursor", "Windsurf Next": "windsurf", "devin-local": "windsurf",
		"Visual Studio Code": "vscode", "": "unknown", "Aider": "Aider", "pixel": "pixel",
	} {
		if got := agent.Canonical(name); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestDetect(t *testing.T) {
	for env, want := range map[string]agent.Identity{
		"": {},
		"CLAUDECODE=1 AI_AGENT=claude-code_2-1-358_agent CLAUDE_CODE_SESSION_ID=s": {Name: "claude-code", Version: "2.1.358", Session: "s"},
		"CLAUDECODE=1 CODEX_THREAD_ID=t CODEX_VERSION=0.1":                         {Name: "codex", Version: "0.1", Session: "t", Also: []string{"claude-code"}},
		"AI_AGENT=pi PI_MODEL=m":               {Name: "pi", Model: "m"},
		"AI_AGENT=pixel":                       {},
		"AI_AGENT=github_copilot_vscode_agent": {Name: "vscode"},
		"CLAUDE_PROJECT_DIR=/src GEMINI_CLI=1": {Name: "gemini-cli"},
	} {
		t.Run(env, func(t *testing.T) {
			for pair := range strings.FieldsSeq(env) {
				name, value, _ := strings.Cut(pair, "=")
				t.Setenv(name, value)
			}
			if got := agent.Detect(); !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestEveryNameLeadsToItsOwnRow(t *testing.T) {
	for _, c := range agent.All() {
		for _, name := range append(c.Aliases, c.Name) {
			if got := agent.Canonical(name); got != c.Name {
				t.Errorf("%q leads to %q, not %q", name, got, c.Name)
			}
		}
	}
}

func TestAVariableMovesAFolderAndItsFiles(t *testing.T) {
	gemini, _ := agent.Lookup("gemini")
	t.Setenv("GEMINI_CLI_HOME", "elsewhere")
	if got, want := gemini.MCP.User.Path("home"), filepath.Join("elsewhere", ".gemini", "settings.json"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
