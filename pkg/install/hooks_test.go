package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// hookFiles are those of the clients in [withHooks].
var hookFiles = []string{".claude/settings.json", ".gemini/settings.json", ".pi/agent/extensions/handoff/index.js"}

func withHooks() Options { return options("claude", "gemini", "pi") }

// checkHookFiles checks that all of [hookFiles] have a text, or that none has.
func checkHookFiles(t *testing.T, home, text string, want bool) {
	t.Helper()
	for _, name := range hookFiles {
		if content, _ := os.ReadFile(filepath.Join(home, name)); strings.Contains(string(content), text) != want {
			t.Errorf("%s has %q: %t", name, text, !want)
		}
	}
}

func TestHooksAreAddedUnlessLeftOutOnce(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, ".gemini/settings.json", "{\n  \"mine\": 1\n}\n")
	before := readTree(t, home)
	mustRun(t, Install, withHooks())
	checkHookFiles(t, home, "--client", true)

	without := withHooks()
	without.NoHooks = true
	for _, opts := range []Options{without, withHooks()} {
		mustRun(t, Install, opts)
		checkHookFiles(t, home, "hook", false)
		checkContains(t, testenv.Read(t, home, ".gemini/settings.json"), "serve", "mine")
	}

	// The choice is that of these clients in this scope.
	dir := testenv.Dir(t)
	mustRun(t, Install, projectOptions(dir, "claude"))
	checkContains(t, testenv.Read(t, dir, ".claude/settings.json"), "hook start")
	mustRun(t, Uninstall, projectOptions(dir))
	mustRun(t, Install, options("codex"))
	checkContains(t, testenv.Read(t, home, ".codex/hooks.json"), "hook start")

	again := withHooks()
	again.Hooks = true
	mustRun(t, Install, again)
	checkHookFiles(t, home, "--client", true)

	state, _ := fsutil.StateDir()
	testenv.Write(t, state, client.NotesName+"/a/b.json", "{}")
	mustRun(t, Uninstall, options())
	checkTree(t, home, before)
}

func TestAutoIsKeptUntilItIsTurnedOff(t *testing.T) {
	home := testenv.Home(t)
	mustRun(t, Install, withHooks())
	plain := testenv.Read(t, home, ".claude/settings.json")

	opts := withHooks()
	for _, percent := range []int{70, 80} {
		opts.Auto = &percent
		mustRun(t, Install, opts)
	}
	moved := withHooks()
	moved.Binary = "/moved here/handoff"
	mustRun(t, Install, moved)
	checkHookFiles(t, home, "--auto 80", true)
	checkHookFiles(t, home, "--auto 70", false)
	checkHookFiles(t, home, "/opt/bin", false)

	opts.Auto = new(0)
	mustRun(t, Install, opts)
	checkHookFiles(t, home, "--auto", false)
	checkFile(t, home, ".claude/settings.json", plain)

	for _, wrong := range []Options{{Auto: new(101)}, {Auto: new(-1)}, {Auto: new(80), NoHooks: true}} {
		if _, err := Install(t.Context(), wrong); err == nil || !strings.Contains(err.Error(), "--auto") {
			t.Errorf("%+v: %v", wrong, err)
		}
	}
}

func TestAutoReachesAClientThatComesLater(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	testenv.Write(t, home, ".claude/keep", "")
	opts := options()
	opts.Auto = new(80)
	mustRun(t, Install, opts)

	mustRun(t, Install, options("codex"))
	checkContains(t, testenv.Read(t, home, ".codex/hooks.json"), "--auto 80")
}

func TestAWrappedStatusLinePrintsWhatItDid(t *testing.T) {
	testenv.Need(t, testenv.Programs)
	run := func(line string) string {
		sh := exec.Command("sh", "-c", line)
		sh.Stdin = strings.NewReader(`{"a": "100%s \\n $HOME"}` + "\n\n")
		out, _ := sh.CombinedOutput()
		return string(out) + strconv.Itoa(sh.ProcessState.ExitCode())
	}

	for _, own := range []string{"cat", "(wc -c); exit 3 # it's a comment", "input=$(cat)\necho \"$input\" | tr a b"} {
		home := testenv.Home(t)
		original := `{"statusLine": {"type": "command", "command": ` + strconv.Quote(own) + `, "padding": 2}}`
		testenv.Write(t, home, ".claude/settings.json", original)
		statusLine := func() string {
			return gjson.Get(testenv.Read(t, home, ".claude/settings.json"), "statusLine.command").Str
		}

		// The binary is missing, which must not matter either.
		opts := options("claude")
		opts.Auto = new(80)
		mustRun(t, Install, opts)
		mustRun(t, Install, opts)
		if line := statusLine(); strings.Count(line, "--event StatusLine") != 1 || run(line) != run(own) {
			t.Errorf("%s prints %q, want %q", line, run(line), run(own))
		}

		editFile(t, home, ".claude/settings.json", `"padding": 2`, `"padding": 3`)
		mustRun(t, Uninstall, opts)
		checkFile(t, home, ".claude/settings.json", strings.Replace(original, `"padding": 2`, `"padding": 3`, 1))
	}
}

func TestAProjectGetsNoStatusLineThatWouldHideTheUsers(t *testing.T) {
	testenv.Home(t)
	opts := projectOptions(testenv.Dir(t), "claude")
	opts.Auto = new(80)
	mustRun(t, Install, opts)
	if got := testenv.Read(t, opts.Dir, ".claude/settings.json"); strings.Contains(got, "statusLine") {
		t.Error(got)
	}
}

func TestDroidsOwnFileOfHooksHidesNoneOfOurs(t *testing.T) {
	const own = `{"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}`
	home := testenv.Home(t)
	testenv.Write(t, home, ".factory/hooks.json", own, ".factory/hooks/hooks.json", "{}")
	before := readTree(t, home)

	mustRun(t, Install, options("droid"))
	overlay := gjson.Parse(testenv.Read(t, home, ".factory/hooks.json"))
	if len(overlay.Map()) != 1 || !strings.HasSuffix(overlay.Get("Stop.1.hooks.0.command").Str, "--event Stop") {
		t.Error(overlay)
	}
	checkContains(t, testenv.Read(t, home, ".factory/settings.json"), "hook start --client droid")

	mustRun(t, Uninstall, options())
	checkTree(t, home, before)
}

func TestThePluginHasEachHookOfClaudeCode(t *testing.T) {
	claude, _ := client.Lookup("claude")
	plugin := gjson.Get(testenv.Read(t, "../..", ".claude-plugin/plugin.json"), "hooks")
	for _, event := range append(claude.Hooks.Save, claude.Hooks.Start) {
		want, _ := hookLines(serverName, hooks{client: claude}.args(event))
		if got := plugin.Get(event + ".0.hooks.0.command").Str; got != want {
			t.Errorf("%s: %q, want %q", event, got, want)
		}
	}
}
