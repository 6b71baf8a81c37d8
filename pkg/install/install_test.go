package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestTwiceIsOnceAndUninstallLeavesNothing(t *testing.T) {
	unixOnly(t)
	home := testenv.Home(t)
	testenv.Write(t, home, "dotfiles/gemini.json", "{\n\t\"hooks\": {\n\t}\n}", ".config/opencode/opencode.jsonc", "// mine\n", ".codeium/windsurf/x", "")
	noError(t, os.Chmod(filepath.Join(home, "dotfiles/gemini.json"), 0o640))
	link(t, "../dotfiles/gemini.json", home, ".gemini/settings.json")
	link(t, "../dotfiles/not-yet.json", home, ".cursor/mcp.json")
	before, opts := tree(t, home), options("all")
	opts.Hooks = true

	must(t, Install, opts)
	once := tree(t, home)
	contains(t, once["/dotfiles/gemini.json"], "-rw-r-----", "hook save --client gemini-cli --event AfterAgent", `"serve"`)
	contains(t, once["/.gemini/settings.json"], "../dotfiles")
	contains(t, once["/.config/opencode/opencode.jsonc"], "// mine", `"command": ["/opt/bin/handoff", "serve"]`)
	contains(t, once["/.codeium/windsurf/mcp_config.json"], "/opt/bin/handoff")
	contains(t, fmt.Sprint(once), "receipts.json:-rw-------")
	for _, change := range must(t, Install, opts).Changes {
		if change.Action != Unchanged {
			t.Errorf("the second run: %+v", change)
		}
	}
	sameTree(t, home, once)
	must(t, Uninstall, options())
	sameTree(t, home, before)
}

func TestUninstallKeepsLaterEdits(t *testing.T) {
	home, opts := testenv.Home(t), options("claude", "codex")
	const hooks = `{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}], "PreCompact": []}, "n": 1}`
	testenv.Write(t, home, ".claude/settings.json", hooks, ".codex/config.toml", "n = 1\n")
	opts.Hooks = true
	must(t, Install, opts)
	replace(t, home, ".claude/settings.json", `"n": 1`, `"n": 2`)
	replace(t, home, ".codex/config.toml", "]\ncommand", "]\nenabled = true\ncommand")
	replace(t, home, ".codex/config.toml", "n = 1", "n = 2")
	replace(t, home, ".claude.json", "{\n", "{\n  \"mine\": 1,\n")
	opts.Binary = "/moved/handoff" // an edit of ours after theirs must not hide theirs
	must(t, Install, opts)
	must(t, Uninstall, opts)
	for name, want := range map[string]string{
		".claude/settings.json": strings.Replace(hooks, "1", "2", 1), ".codex/config.toml": "n = 2\n", ".claude.json": "{\n  \"mine\": 1\n}\n",
	} {
		if got := testenv.Read(t, home, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestAnUpgradeNeedsNoForceAndKeepsTheUsersAdditions(t *testing.T) {
	unixOnly(t)
	home, opts := testenv.Home(t), options("claude")
	opts.Hooks, opts.Binary = true, "/old place/handoff-v1"
	must(t, Install, opts)
	replace(t, home, ".claude.json", `"serve"`, `"serve", "--prefix", "passoff"`)
	replace(t, home, ".claude/skills/dbk-handoff/SKILL.md", "\n", "\r\n")
	opts = options("claude")
	opts.skills = skillsAt("v2")
	must(t, Install, opts)
	contains(t, testenv.Read(t, home, ".claude/skills/dbk-handoff/SKILL.md"), "v2")
	contains(t, testenv.Read(t, home, ".claude.json"), `"/opt/bin/handoff"`, "passoff")
	if hooks := testenv.Read(t, home, ".claude/settings.json"); strings.Count(hooks, "/opt/bin/handoff hook") != 4 || strings.Contains(hooks, "old place") {
		t.Errorf("hooks:\n%s", hooks)
	}
}

func TestABrokenFileStopsOnlyItself(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, ".codex/config.toml", "a = 1\nb =\n", ".cursor/hooks.json", "{")
	result := must(t, Install, options("codex", "cursor"), "settings-unreadable")
	contains(t, result.Problems[0].Message, "config.toml", "line 2")
	contains(t, result.Problems[0].Snippet, "[mcp_servers.handoff]\ncommand = ")
	contains(t, testenv.Read(t, home, ".cursor/mcp.json"), "handoff")
	if result.OK() || testenv.Read(t, home, ".codex/config.toml") != "a = 1\nb =\n" {
		t.Error("the broken file passed or was changed")
	}
	must(t, Uninstall, options())
}

func TestForceKeepsABackupThatUninstallPutsBack(t *testing.T) {
	for _, state := range []string{"", "/dev/shm"} { // the second is another file system, where there is one
		home, opts := testenv.Home(t), options("claude", "codex")
		if dir, err := os.MkdirTemp(state, "handoff-test-"); err == nil {
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			t.Setenv("XDG_STATE_HOME", dir)
		}
		const theirs = "[mcp_servers.handoff]\ncommand = \"npx\"\ntimeout = 1.5\n"
		testenv.Write(t, home, ".agents/skills/dbk-handoff/SKILL.md", "theirs", ".codex/config.toml", theirs)
		link(t, "../../.agents/skills/dbk-handoff", home, ".claude/skills/dbk-handoff")
		before := tree(t, home)

		result := must(t, Install, opts, "skill-foreign", "skill-foreign", "server-foreign")
		contains(t, result.Problems[0].Message, "--force")
		must(t, Uninstall, opts)
		sameTree(t, home, before)

		opts.Force = true
		for _, change := range must(t, Install, opts).Changes {
			if (change.Action == Replaced) != exists(change.Backup) {
				t.Errorf("%+v", change)
			}
		}
		contains(t, testenv.Read(t, home, ".claude/skills/dbk-handoff/SKILL.md"), "v1")
		replace(t, home, ".codex/config.toml", "serve\"]", "serve\" ]")
		must(t, Uninstall, options())
		sameTree(t, home, before)
	}
}

func TestAnEditedSkillIsNeverLost(t *testing.T) {
	home, opts := testenv.Home(t), options("pi")
	must(t, Install, opts)
	testenv.Write(t, home, ".agents/skills/dbk-pickup/notes.md", "mine")
	must(t, Install, opts, "skill-edited")
	must(t, Uninstall, opts, "skill-edited")
	opts.Force = true
	contains(t, testenv.Read(t, must(t, Uninstall, opts).Changes[0].Backup, "notes.md"), "mine")
}

func TestSharedPlacesStayUntilTheLastClientGoes(t *testing.T) {
	for _, clone := range []bool{false, true} {
		testenv.Home(t)
		dir := testenv.Dir(t)
		in := func(clients ...string) Options {
			opts := options(clients...)
			opts.Scope, opts.Dir, opts.Hooks = Project, dir, true
			return opts
		}
		must(t, Install, in("claude", "copilot", "codex"))
		if all := fmt.Sprint(tree(t, dir)); strings.Contains(all, "/opt/bin") || strings.Contains(all, dir) {
			t.Errorf("the project names this machine: %s", all)
		}
		if clone {
			testenv.Home(t) // a teammate has no receipts
		}
		must(t, Uninstall, in("claude", "codex"))
		contains(t, testenv.Read(t, dir, ".mcp.json"), "handoff")
		contains(t, testenv.Read(t, dir, ".agents/skills/dbk-pickup/SKILL.md"), "pick up")
		must(t, Uninstall, in("copilot"))
		for name, content := range tree(t, dir) {
			if name != "" && (!clone || content[0] != 'd') {
				t.Errorf("%s is left", name)
			}
		}
	}
}

func TestALinkOutOfTheProjectIsNotWrittenThrough(t *testing.T) {
	home, opts := testenv.Home(t), options("claude")
	opts.Scope, opts.Dir = Project, testenv.Dir(t)
	link(t, filepath.Join(home, "elsewhere.json"), opts.Dir, ".mcp.json")
	must(t, Install, opts, "outside-project")
	if exists(filepath.Join(home, "elsewhere.json")) {
		t.Error("wrote outside the project")
	}
}

func TestADryRunChangesNothingAndHidesSecrets(t *testing.T) {
	home, opts := testenv.Home(t), options("claude")
	secret := "ghp_" + strings.Repeat("aB3xZ9", 6)
	testenv.Write(t, home, ".claude.json", "{\n  \"token\": \""+secret+"\"\n}\n")
	before := tree(t, home)
	opts.DryRun = true
	diff := must(t, Install, opts).Changes[2].Diff
	contains(t, diff, `-  "token"`, `+    "handoff": {`)
	if strings.Contains(diff, secret) {
		t.Errorf("the secret shows:\n%s", diff)
	}
	sameTree(t, home, before)
}

func TestHookLinesSurviveTheShell(t *testing.T) {
	unixOnly(t)
	program := filepath.Join(testenv.Dir(t), `it's "$HOME" & `+"`x`", "handoff")
	testenv.Write(t, filepath.Dir(program), "handoff", "#!/bin/sh\necho \"$@\"\n")
	noError(t, os.Chmod(program, 0o755))
	j := &job{ledger: &ledger{}}
	for _, c := range []struct{ program, path, want string }{
		{program, "", "hook start\n"}, {serverName, filepath.Dir(program), "hook start\n"}, {serverName, "/nowhere", ""},
	} {
		line := hookCommand(c.program, " hook start", false)
		sh := exec.Command("sh", "-c", line)
		sh.Env = []string{"PATH=" + c.path}
		if out, err := sh.CombinedOutput(); err != nil || string(out) != c.want {
			t.Errorf("%s: %q, %v", line, out, err)
		}
		if !j.isOurHook(line, " hook start") || j.isOurHook("nice "+line, " hook start") {
			t.Errorf("%s is not told from a user's own line", line)
		}
	}
}

func TestRefusals(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	for code, opts := range map[string]Options{
		"no-client":        {},
		"unknown-client":   {Clients: []string{"emacs"}},
		"bad-scope":        {Scope: "global"},
		"no-project":       {Scope: Project, Dir: home},
		"temporary-binary": {Clients: []string{"pi"}, Binary: "/tmp/go-build1/b001/exe/handoff"},
	} {
		_, err := Install(t.Context(), opts)
		if e, ok := errors.AsType[*handoff.Error](err); !ok || e.Code != code {
			t.Errorf("got %v, want %s", err, code)
		}
	}
}

func TestThePluginHasOurVersion(t *testing.T) {
	contains(t, testenv.Read(t, "../..", ".claude-plugin/plugin.json"), `"version": "`+handoff.Version+`"`)
}

func TestCheckNamesEachFix(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	must(t, Install, options("codex"))
	testenv.Write(t, home, ".cursor/mcp.json", "{", ".pi/agent/auth.json", "{}")
	opts := options()
	opts.skills = skillsAt("v2")
	report, err := check(t.Context(), opts)
	noError(t, err)
	if got := strings.Join(codesOf(report.Problems), " "); got != "outdated server-does-not-start settings-unreadable not-installed" {
		t.Errorf("%+v", report.Problems)
	}
	want := Status{Name: "codex", Title: "Codex", Scope: User, Found: true, Skills: Outdated, Server: Current, Hooks: Missing}
	if report.Clients[1] != want {
		t.Errorf("got %+v, want %+v", report.Clients[1], want)
	}
}
