package install

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestEachClientGetsItsOwnShapeOfEntry(t *testing.T) {
	for client, want := range map[string]string{
		"vscode": `{"servers":{"handoff":{"type":"stdio","command":`,
		"zed":    `{"context_servers":{"handoff":{"command":`,
		"amp":    `{"amp.mcpServers":{"handoff":{"command":`,
		"kilo":   `{"mcp":{"handoff":{"type":"local","command":[`,
		"cline":  `{"mcpServers":{"handoff":{"transport":{"type":"stdio","command":`,
	} {
		testenv.Home(t)
		report, err := check(t.Context(), options(client))
		noError(t, err)
		changes := mustRun(t, Install, options(client)).Changes
		written := testenv.Read(t, "", changes[len(changes)-1].Path)

		checkContains(t, strings.Join(strings.Fields(written), ""), want)
		if snippet := report.Clients[0].Snippet; snippet != written {
			t.Errorf("%s: the snippet is %s", client, snippet)
		}
	}
}

func TestAntigravityIsNotTakenForGemini(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	testenv.Write(t, home, ".gemini/antigravity/state", "")
	before := readTree(t, home)

	if found := mustRun(t, Install, options()).Clients; len(found) != 1 || found[0].Name != "antigravity" {
		t.Errorf("got %+v", found)
	}
	checkFile(t, home, ".gemini/antigravity/skills/dbk-pickup/SKILL.md", "pick up\n")
	mustRun(t, Uninstall, options())
	checkTree(t, home, before)
}

func TestCodexPassesOnTheVariablesThatTheServerNeeds(t *testing.T) {
	for _, older := range []string{
		"[mcp_servers.handoff]\ncommand = 'handoff'\nargs = ['serve']\n[mcp_servers.handoff.env]\nMINE = '1'\n",
		"[mcp_servers]\nhandoff.command = 'handoff'\nhandoff.args = ['serve'] # MINE",
		"mcp_servers.handoff = { command = 'handoff', args = ['serve'], env_vars = ['MINE'] }\n",
	} {
		home := testenv.Home(t)
		testenv.Write(t, home, ".codex/config.toml", older)
		mustRun(t, Install, options("codex"))

		updated := testenv.Read(t, home, ".codex/config.toml")
		checkContains(t, updated, "env_vars = [", `"CODEX_HOME"`, `"XDG_CONFIG_HOME"`, "MINE")
		mustRun(t, Install, options("codex"))
		checkFile(t, home, ".codex/config.toml", updated)
	}
}

func TestAPluginBesideTheInstallIsReported(t *testing.T) {
	testenv.Write(t, testenv.Home(t), ".claude/settings.json", `{"enabledPlugins": {"handoff@handoff": true}}`)
	mustRun(t, Install, options("claude"), "plugin-duplicate")
}

func TestLargeSettingsTakeLittleMemoryAndComeBackWhole(t *testing.T) {
	history := `{"history": [` + strings.Repeat(`{"a": [1, "b"]},`, 300_000) + `0]}`
	for name, content := range map[string]string{
		"beside the servers": "\uFEFF {\n  \"projects\": " + history + ",\n  \"z\": " + history + "\n}\n",
		"beside no servers":  `{"mcpServers": { }, "z": ` + history + "}",
		"among the servers":  `{"mcpServers": {"other": "` + strings.Repeat("x", 300_000) + `"}, "z": ` + history + "}",
	} {
		home := testenv.Home(t)
		testenv.Write(t, home, ".claude.json", content)

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		mustRun(t, Install, options("claude"))
		runtime.ReadMemStats(&after)
		if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 5*len(content) {
			t.Errorf("%s: %d bytes were allocated for a file of %d", name, allocated, len(content))
		}

		checkContains(t, testenv.Read(t, home, ".claude.json"), `"serve"`, history)
		moved := options("claude")
		moved.Binary = "/moved/handoff"
		mustRun(t, Install, moved)
		mustRun(t, Uninstall, options("claude"))
		if testenv.Read(t, home, ".claude.json") != content {
			t.Errorf("%s: the file has changed", name)
		}
	}
}

func TestADiffOfLongSettingsHasTheFilesLineNumbers(t *testing.T) {
	filler := strings.Repeat("  \"a\": 1,\n", 1000)
	content := "{\n" + filler + "  \"mcpServers\": {},\n" + filler + "  \"z\": 1\n}\n"
	testenv.Write(t, testenv.Home(t), ".claude.json", content)
	opts := options("claude")
	opts.DryRun = true

	changes := mustRun(t, Install, opts).Changes
	checkContains(t, changeOf(changes, Server).Diff, "@@ -1001,3 +1001,9 @@\n")
}

func TestADiffThatOnlyAppendsHasTheFilesLineNumbers(t *testing.T) {
	testenv.Write(t, testenv.Home(t), ".codex/config.toml", strings.Repeat("# a note\n", 999)+"a = 1\n")
	opts := options("codex")
	opts.DryRun = true

	changes := mustRun(t, Install, opts).Changes
	checkContains(t, changeOf(changes, Server).Diff, "@@ -1000 +1000,")
}

const kilosMarker = ".config/kilo/.bash-permission-migrated"

// Kilo allows every shell command if it has settings but no marker when it starts.
func TestKiloIsNotMadeToTakeANewUserForAnOldOne(t *testing.T) {
	home := testenv.Home(t)
	opts := options("kilo")
	mustRun(t, Install, opts)
	checkFile(t, home, kilosMarker, "")

	// An earlier release wrote no marker.
	noError(t, os.Remove(filepath.Join(home, kilosMarker)))
	report, err := check(t.Context(), opts)
	noError(t, err)
	checkContains(t, report.Problems[0].Message, "will allow every shell command")
	mustRun(t, Install, opts)

	testenv.Write(t, home, ".config/kilo/config.json", `{"model": "mine"}`)
	mustRun(t, Uninstall, opts)
	checkFile(t, home, kilosMarker, "")
}

func TestKiloStillKnowsAnOldUser(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, ".config/kilo/opencode.json", `{"model": "mine"}`)

	mustRun(t, Install, options("kilo"))
	checkAbsent(t, home, kilosMarker)
}
