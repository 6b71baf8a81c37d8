package client_test

import (
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestCanonical(t *testing.T) {
	canonical := map[string]string{
		"codex-mcp-client":      "codex",
		" Claude ":              "claude-code",
		"gemini-cli-mcp-client": "gemini-cli",
		"cursor-vscode":         "cursor",
		"Windsurf Next":         "windsurf",
		"devin-local":           "windsurf",
		"Visual Studio Code":    "vscode",
		"":                      "unknown",
		"Aider":                 "Aider",
		"pixel":                 "pixel",
	}
	for name, want := range canonical {
		if got := client.Canonical(name); got != want {
			t.Errorf("Canonical(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestDetect(t *testing.T) {
	cases := []struct {
		env  []string
		want client.Identity
	}{
		{env: nil, want: client.Identity{}},
		{
			env:  []string{"CLAUDECODE=1", "AI_AGENT=claude-code_2-1-358_agent", "CLAUDE_CODE_SESSION_ID=s"},
			want: client.Identity{Name: "claude-code", Version: "2.1.358"},
		},
		{
			env:  []string{"CLAUDECODE=1", "CODEX_THREAD_ID=t", "CODEX_VERSION=0.1"},
			want: client.Identity{Name: "codex", Version: "0.1", Also: []string{"claude-code"}},
		},
		{env: []string{"AI_AGENT=pi", "PI_MODEL=m"}, want: client.Identity{Name: "pi", Model: "m"}},
		{env: []string{"AI_AGENT=pixel"}, want: client.Identity{Name: "pixel"}},
		{env: []string{"AI_AGENT=1"}, want: client.Identity{}},
		{env: []string{"AI_AGENT=openhands"}, want: client.Identity{Name: "openhands"}},
		{env: []string{"AI_AGENT=devin@1.2"}, want: client.Identity{Name: "windsurf", Version: "1.2"}},
		{
			env:  []string{"AI_AGENT=crush", "CLAUDECODE=1"},
			want: client.Identity{Name: "crush", Also: []string{"claude-code"}},
		},
		{env: []string{"KILO=1", "OPENCODE=1"}, want: client.Identity{Name: "kilo"}},
		{env: []string{"QWEN_CODE=1", "QWEN_CODE_SESSION_ID=s"},
			want: client.Identity{Name: "qwen-code"}},
		{env: []string{"ANTIGRAVITY_AGENT=1"}, want: client.Identity{Name: "antigravity"}},
		{env: []string{"AI_AGENT=github_copilot_vscode_agent"}, want: client.Identity{Name: "vscode"}},
		{env: []string{"COPILOT_AGENT=1"}, want: client.Identity{Name: "vscode"}},
		{env: []string{"COPILOT_AGENT=1", "COPILOT_CLI=1"}, want: client.Identity{Name: "copilot-cli"}},
		{env: []string{"CLAUDE_PROJECT_DIR=/src", "GEMINI_CLI=1"}, want: client.Identity{Name: "gemini-cli"}},
	}
	for _, c := range cases {
		t.Run(strings.Join(c.env, " "), func(t *testing.T) {
			for _, variable := range c.env {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			if got := client.Detect(); !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestEveryNameLeadsToItsOwnRow(t *testing.T) {
	for _, c := range client.All() {
		for _, name := range append(c.Aliases, c.Name) {
			if got := client.Canonical(name); got != c.Name {
				t.Errorf("%q leads to %q, not %q", name, got, c.Name)
			}
		}
	}
}

func TestAVariableMovesAFolderAndItsFiles(t *testing.T) {
	gemini, _ := client.Lookup("gemini")
	t.Setenv("GEMINI_CLI_HOME", "elsewhere")

	want := filepath.Join("elsewhere", ".gemini", "settings.json")
	if got := gemini.MCP.User.Path("home"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAServerIsGivenEachVariableThatMovesLogs(t *testing.T) {
	vars := client.ServerVars()
	for _, name := range []string{"CODEX_HOME", "KILO_DB", "PI_CODING_AGENT_SESSION_DIR", "XDG_DATA_HOME"} {
		if !slices.Contains(vars, name) {
			t.Errorf("%s is not among %q", name, vars)
		}
	}
	if slices.Contains(vars, "") || slices.Contains(vars, "APPDATA") || !slices.IsSorted(vars) {
		t.Errorf("got %q", vars)
	}
}

func TestSetupVarsNameEachVariableOnce(t *testing.T) {
	copilot, _ := client.Lookup("copilot")
	if got := copilot.SetupVars(); !slices.Equal(got, []string{"COPILOT_HOME", "XDG_CONFIG_HOME"}) {
		t.Errorf("got %q", got)
	}
}

func TestServerProjectsAreInTheOrderOfTheTable(t *testing.T) {
	t.Setenv("WORKSPACE_FOLDER_PATHS", "b,c")
	t.Setenv("CLAUDE_PROJECT_DIR", "a,z")
	if got := client.ServerProjects(); !reflect.DeepEqual(got, [][]string{{"a,z"}, {"b", "c"}}) {
		t.Errorf("got %q", got)
	}
}

func TestAClientThatTakesNoPromptHasNoLauncher(t *testing.T) {
	for _, name := range []string{"zed", "kimi"} {
		c, _ := client.Lookup(name)
		if _, err := c.Launcher(); !errors.Is(err, client.ErrNoCLI) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReorderingTheClientsLeavesTheTableAsItIs(t *testing.T) {
	slices.Reverse(client.All())
	if first := client.All()[0].Name; first != "claude-code" {
		t.Errorf("the table starts with %s", first)
	}
}
