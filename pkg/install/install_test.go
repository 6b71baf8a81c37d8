package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestTwiceIsOnceAndUninstallLeavesNothing(t *testing.T) {
	testenv.Need(t, testenv.Modes)
	home := testenv.Home(t)
	testenv.Write(t, home,
		"dotfiles/gemini.json", "{\n\t\"hooks\": {\n\t}\n}",
		".config/opencode/opencode.jsonc", "// mine\n",
		".codeium/windsurf/x", "")
	noError(t, os.Chmod(filepath.Join(home, "dotfiles/gemini.json"), 0o640))
	symlink(t, "../dotfiles/gemini.json", home, ".gemini/settings.json")
	symlink(t, "../dotfiles/not-yet.json", home, ".cursor/mcp.json")
	before := readTree(t, home)
	opts := options("all")
	opts.Hooks = true

	mustRun(t, Install, opts)
	once := readTree(t, home)
	checkContains(t, once["/dotfiles/gemini.json"],
		"-rw-r-----", "hook save --client gemini-cli --event AfterAgent", `"serve"`)
	checkContains(t, once["/.gemini/settings.json"], "../dotfiles")
	checkContains(t, once["/.config/opencode/opencode.jsonc"], "// mine", `"command": ["/opt/bin/handoff", "serve"]`)
	checkContains(t, once["/.codeium/windsurf/mcp_config.json"], "/opt/bin/handoff")
	checkContains(t, fmt.Sprint(once), "receipts.json:-rw-------")

	for _, change := range mustRun(t, Install, opts).Changes {
		if change.Action != Unchanged {
			t.Errorf("the second run: %+v", change)
		}
	}
	checkTree(t, home, once)

	mustRun(t, Uninstall, options())
	checkTree(t, home, before)
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	const hooks = `{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "PreCompact": []}, "n": 1}`
	home := testenv.Home(t)
	testenv.Write(t, home, ".claude/settings.json", hooks, ".codex/config.toml", "n = 1\n")
	opts := options("claude", "codex")
	opts.Hooks = true
	mustRun(t, Install, opts)

	editFile(t, home, ".claude/settings.json", `"n": 1`, `"n": 2`)
	editFile(t, home, ".codex/config.toml", "]\ncommand", "]\nenabled = true\ncommand")
	editFile(t, home, ".codex/config.toml", "n = 1", "n = 2")
	editFile(t, home, ".claude.json", "{\n", "{\n  \"mine\": 1,\n")

	// An edit of ours after theirs must not hide theirs.
	opts.Binary = "/moved/handoff"
	mustRun(t, Install, opts)

	mustRun(t, Uninstall, opts)
	checkFile(t, home, ".claude/settings.json", strings.Replace(hooks, "1", "2", 1))
	checkFile(t, home, ".codex/config.toml", "n = 2\n")
	checkFile(t, home, ".claude.json", "{\n  \"mine\": 1\n}\n")
}

func TestAnUpgradeNeedsNoForceAndKeepsTheUsersAdditions(t *testing.T) {
	home := testenv.Home(t)
	older := options("claude")
	older.Hooks = true
	older.Binary = "/old place/handoff-v1"
	mustRun(t, Install, older)
	editFile(t, home, ".claude.json", `"serve"`, `"serve", "--prefix", "passoff"`)
	editFile(t, home, ".claude/skills/dbk-handoff/SKILL.md", "\n", "\r\n")

	newer := options("claude")
	newer.skills = skillsAt("v2")
	mustRun(t, Install, newer)
	binary, _ := filepath.Abs(newer.Binary)

	checkContains(t, testenv.Read(t, home, ".claude/skills/dbk-handoff/SKILL.md"), "v2")
	checkContains(t, testenv.Read(t, home, ".claude.json"), strconv.Quote(binary), "passoff")
	hooks := testenv.Read(t, home, ".claude/settings.json")
	if strings.Count(hooks, "/opt/bin/handoff hook") != 6 || strings.Contains(hooks, "old place") {
		t.Errorf("hooks:\n%s", hooks)
	}
}

func TestABrokenFileStopsOnlyItself(t *testing.T) {
	const broken = "a = 1\nb =\n"
	home := testenv.Home(t)
	testenv.Write(t, home, ".codex/config.toml", broken, ".cursor/hooks.json", "{")

	result := mustRun(t, Install, options("codex", "cursor"), "settings-unreadable", "settings-unreadable")
	if result.OK() {
		t.Error("the broken file passed")
	}
	checkContains(t, result.Problems[0].Message, "config.toml", "line 2")
	checkContains(t, result.Problems[0].Snippet, "[mcp_servers.handoff]\ncommand = ")
	checkFile(t, home, ".codex/config.toml", broken)
	checkContains(t, testenv.Read(t, home, ".cursor/mcp.json"), "handoff")

	mustRun(t, Uninstall, options())
}

func TestSettingsThatCannotBeEditedAreLeftAlone(t *testing.T) {
	for _, c := range []struct {
		content, code string
		mode          os.FileMode
	}{
		{content: "\xff\xfe{\x00}\x00", code: "settings-unreadable", mode: 0o644},
		{content: strings.Repeat(" ", maxFileMiB<<20) + "{}", code: "settings-unreadable", mode: 0o644},
		{content: "{}", code: "settings-read-only", mode: 0o444},
	} {
		home := testenv.Home(t)
		testenv.Write(t, home, ".pi/agent/mcp.json", c.content)
		noError(t, os.Chmod(filepath.Join(home, ".pi/agent/mcp.json"), c.mode))

		checkContains(t, mustRun(t, Install, options("pi"), c.code).Problems[0].Snippet, `"handoff"`)
		if testenv.Read(t, home, ".pi/agent/mcp.json") != c.content {
			t.Errorf("%.20q has changed", c.content)
		}
	}
}

func TestForceKeepsABackupThatUninstallPutsBack(t *testing.T) {
	// The backups go to the temporary folder, and then to another file system where there is one.
	for _, stateParent := range []string{"", "/dev/shm"} {
		home := testenv.Home(t)
		if dir, err := os.MkdirTemp(stateParent, "handoff-test-"); err == nil {
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			t.Setenv("XDG_STATE_HOME", dir)
		}
		testenv.Write(t, home,
			".agents/skills/dbk-handoff/SKILL.md", "theirs",
			".codex/config.toml", "[mcp_servers.handoff]\ncommand = \"npx\"\ntimeout = 1.5\n")
		symlink(t, "../../.agents/skills/dbk-handoff", home, ".claude/skills/dbk-handoff")
		before := readTree(t, home)
		opts := options("claude", "codex")

		result := mustRun(t, Install, opts, "skill-foreign", "skill-foreign", "server-foreign")
		checkContains(t, result.Problems[0].Message, "--force")
		mustRun(t, Uninstall, opts)
		checkTree(t, home, before)

		opts.Force = true
		for _, change := range mustRun(t, Install, opts).Changes {
			needsBackup := change.Action == Replaced
			if isAbsent(change.Backup) == needsBackup {
				t.Errorf("%+v", change)
			}
		}
		checkContains(t, testenv.Read(t, home, ".claude/skills/dbk-handoff/SKILL.md"), "v1")

		// After an edit, their entry must come from the backup.
		editFile(t, home, ".codex/config.toml", "serve\"]", "serve\" ]")
		mustRun(t, Uninstall, options())
		checkTree(t, home, before)
	}
}

func TestABackupHasTheFormatOfTheNameThatTheClientKnows(t *testing.T) {
	const theirs = "[mcp_servers.handoff]\ncommand = \"npx\"\n"
	home := testenv.Home(t)
	testenv.Write(t, home, "dotfiles/codex", "n = 1\n\n"+theirs)
	symlink(t, "../dotfiles/codex", home, ".codex/config.toml")
	opts := options("codex")
	opts.Force = true
	mustRun(t, Install, opts)

	editFile(t, home, "dotfiles/codex", "n = 1", "n = 2")
	mustRun(t, Uninstall, opts)
	checkFile(t, home, "dotfiles/codex", "n = 2\n\n"+theirs)
}

func TestAnEditedSkillIsNeverLost(t *testing.T) {
	home := testenv.Home(t)
	opts := options("pi")
	mustRun(t, Install, opts)
	testenv.Write(t, home, ".agents/skills/dbk-pickup/notes.md", "mine")

	mustRun(t, Install, opts, "skill-edited")
	mustRun(t, Uninstall, opts, "skill-edited")

	opts.Force = true
	backup := mustRun(t, Uninstall, opts).Changes[0].Backup
	checkContains(t, testenv.Read(t, backup, "notes.md"), "mine")
}

func TestSharedPlacesStayUntilTheLastClientGoes(t *testing.T) {
	for _, isClone := range []bool{false, true} {
		testenv.Home(t)
		dir := testenv.Dir(t)
		inProject := func(clients ...string) Options {
			opts := projectOptions(dir, clients...)
			opts.Hooks = true
			return opts
		}

		mustRun(t, Install, inProject("claude", "copilot", "codex"))
		all := fmt.Sprint(readTree(t, dir))
		if strings.Contains(all, "/opt/bin") || strings.Contains(all, dir) {
			t.Errorf("the project names this machine: %s", all)
		}
		if isClone {
			testenv.Home(t) // A teammate has no receipts.
		}

		mustRun(t, Uninstall, inProject("claude", "codex"))
		checkContains(t, testenv.Read(t, dir, ".mcp.json"), "handoff")
		checkContains(t, testenv.Read(t, dir, ".agents/skills/dbk-pickup/SKILL.md"), "pick up")

		mustRun(t, Uninstall, inProject("copilot"))
		for name, description := range readTree(t, dir) {
			// Only the receipts say which folders we created.
			isFolder := strings.HasPrefix(description, "d")
			mayStay := name == "" || (isClone && isFolder)
			if !mayStay {
				t.Errorf("%s is left", name)
			}
		}
	}
}

func TestALinkOutOfTheProjectIsNotWrittenThrough(t *testing.T) {
	outside := filepath.Join(testenv.Home(t), "elsewhere.json")
	opts := options("claude")
	opts.Scope = Project
	opts.Dir = testenv.Dir(t)
	symlink(t, outside, opts.Dir, ".mcp.json")

	mustRun(t, Install, opts, "outside-project")
	if !isAbsent(outside) {
		t.Error("wrote outside the project")
	}
}

func TestADryRunChangesNothingAndHidesSecrets(t *testing.T) {
	home := testenv.Home(t)
	secret := "ghp_" + strings.Repeat("aB3xZ9", 6)
	testenv.Write(t, home, ".claude.json", "{\n  \"token\": \""+secret+"\"\n}\n")
	before := readTree(t, home)
	opts := options("claude")
	opts.DryRun = true

	// The two skills come before the settings.
	diff := mustRun(t, Install, opts).Changes[2].Diff
	checkContains(t, diff, `-  "token"`, `+    "handoff": {`)
	if strings.Contains(diff, secret) {
		t.Errorf("the secret shows:\n%s", diff)
	}
	checkTree(t, home, before)
}

func TestADryRunShowsNoValueOfTheUsers(t *testing.T) {
	const secret = "zebra"
	home := testenv.Home(t)
	testenv.Write(t, home,
		".gemini/settings.json", `{"note": "a \"zebra\": b", "mcpServers": {"a": {"args": ["--pin=zebra"]}}} // zebra`,
		".codex/config.toml", "a = '''\nzebra=\n''' # zebra\n",
		".agents/skills/dbk-pickup/.env", "WORD=zebra\n")
	opts := options("gemini", "codex")
	opts.Force = true
	diffOf := func(run operation) string {
		dry := opts
		dry.DryRun = true
		return fmt.Sprint(mustRun(t, run, dry).Changes)
	}

	diffs := diffOf(Install)
	mustRun(t, Install, opts)
	editFile(t, home, ".gemini/settings.json", `"serve"`, `"serve", "zebra"`)
	diffs += diffOf(Uninstall)

	checkContains(t, diffs, "+[mcp_servers.handoff]", "-[mcp_servers.handoff]", `"note": "…`, "+pick up")
	if strings.Contains(diffs, secret) {
		t.Errorf("the secret shows:\n%s", diffs)
	}
}

func TestHookLinesSurviveTheShell(t *testing.T) {
	testenv.Need(t, testenv.OddNames, testenv.Programs)
	const args = "hook start"
	dir := filepath.Join(testenv.Dir(t), `it's "$HOME" & `+"`x`")
	binary := filepath.Join(dir, "handoff")
	testenv.Write(t, "", binary, "#!/bin/sh\necho \"$@\"\n")
	noError(t, os.Chmod(binary, 0o755))

	ours := &setup{receipts: &receipts{}}
	for _, c := range []struct{ program, path, want string }{
		{program: binary, path: "", want: "hook start\n"},
		{program: serverName, path: dir, want: "hook start\n"},
		{program: serverName, path: "/nowhere", want: ""},
	} {
		line, _ := hookLines(c.program, args)
		sh := exec.Command("sh", "-c", line)
		sh.Env = []string{"PATH=" + c.path}
		if out, err := sh.CombinedOutput(); err != nil || string(out) != c.want {
			t.Errorf("%s: %q, %v", line, out, err)
		}
		if !ours.isHookLine(line, args) || ours.isHookLine("nice "+line, args) {
			t.Errorf("%s is not told from a user's own line", line)
		}
	}
}

func TestThePluginHasOurVersion(t *testing.T) {
	checkContains(t, testenv.Read(t, "../..", ".claude-plugin/plugin.json"), `"version": "`+handoff.Version+`"`)
}

// Without these variables, the server under Codex would save files that git ignores globally.
func TestThePluginAsksForTheServersVariables(t *testing.T) {
	var plugin struct {
		Servers map[string]struct {
			Vars []string `json:"env_vars"`
		} `json:"mcpServers"`
	}
	if err := json.Unmarshal([]byte(testenv.Read(t, "../..", ".claude-plugin/plugin.json")), &plugin); err != nil {
		t.Fatal(err)
	}
	if got, want := plugin.Servers[serverName].Vars, client.ServerVars(); !slices.Equal(got, want) {
		t.Errorf("env_vars is %q, want %q", got, want)
	}
}

func TestCheckNamesEachFix(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	mustRun(t, Install, options("codex"))
	testenv.Write(t, home, ".cursor/mcp.json", "{", ".pi/agent/auth.json", "{}")
	opts := options()
	opts.skills = skillsAt("v2")

	report, err := check(t.Context(), opts)
	noError(t, err)

	wantCodes := []string{"outdated", "server-does-not-start", "settings-unreadable", "not-installed"}
	if !slices.Equal(codesOf(report.Problems), wantCodes) {
		t.Errorf("%+v", report.Problems)
	}
	want := Status{
		Name: "codex", Title: "Codex", Scope: User, Found: true,
		Skills: Outdated, Server: Current, Hooks: Current,
	}
	if report.Clients[1] != want {
		t.Errorf("got %+v, want %+v", report.Clients[1], want)
	}
}

func TestCheckChangesNothing(t *testing.T) {
	home := testenv.Home(t)
	opts := options("all")
	opts.Binary = testenv.Binary(t)
	opts.Dir = testenv.Repo(t)
	mustRun(t, Install, opts)
	t.Chdir(opts.Dir)
	inHome := readTree(t, home)
	inProject := readTree(t, opts.Dir)

	report, err := check(t.Context(), opts)
	noError(t, err)
	if len(report.Problems) > 0 || !report.Clients[0].Starts {
		t.Errorf("%+v", report)
	}
	checkTree(t, home, inHome)
	checkTree(t, opts.Dir, inProject)
}
