package install

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestRefusals(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	for code, opts := range map[string]Options{
		"no-client":      {},
		"unknown-client": {Clients: []string{"emacs"}},
		"bad-scope":      {Scope: "global"},
		"no-project":     {Scope: Project, Dir: home},
	} {
		_, err := Install(t.Context(), opts)
		checkError(t, err, code)
	}
}

func TestReceiptsThatCannotBeUsed(t *testing.T) {
	testenv.Home(t)
	for _, c := range []struct{ file, content, code string }{
		{file: "handoff/receipts.json", content: `{"version": 2, "receipts": []}`, code: "receipts-too-new"},
		{file: "handoff/receipts.json", content: "{", code: "receipts-unreadable"},
		{file: "handoff", content: "a file in the state folder's place", code: "io"},
	} {
		state := testenv.Dir(t)
		t.Setenv("XDG_STATE_HOME", state)
		testenv.Write(t, state, c.file, c.content)

		_, err := Install(t.Context(), options("pi"))
		checkError(t, err, c.code)
	}
}

func TestANullReceiptIsNoReceipt(t *testing.T) {
	testenv.Home(t)
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	testenv.Write(t, state, "handoff/receipts.json", `{"version": 1, "receipts": {"/elsewhere": null}}`)

	mustRun(t, Install, options("pi"))
}

// checkError checks an error's code, and that its message is its cause and its remedy.
func checkError(t *testing.T, err error, code string) {
	t.Helper()
	e, ok := errors.AsType[*handoff.Error](err)
	if !ok || e.Code != code {
		t.Errorf("got %v, want %s", err, code)
		return
	}
	if e.Cause == "" || e.Remedy == "" || e.Message != message.Advise(e.Cause, e.Remedy) {
		t.Errorf("%q has the cause %q and the remedy %q", e.Message, e.Cause, e.Remedy)
	}
}

// breakPath puts a link to itself at a path, which not even root can look through.
func breakPath(t *testing.T, dir, name string) {
	t.Helper()
	noError(t, os.RemoveAll(filepath.Join(dir, name)))
	symlink(t, filepath.Base(name), dir, name)
}

func TestAFolderThatCannotBeReadIsNotAMissingClient(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("PATH", "")
	breakPath(t, home, ".pi")

	checkContains(t, mustRun(t, Install, options(), "file-error", "file-error").Problems[0].Path, "mcp.json")
}

func TestSettingsThatCannotBeReadMayHoldOurEntries(t *testing.T) {
	home := testenv.Home(t)
	mustRun(t, Install, options("pi", "cursor"))
	breakPath(t, home, ".cursor")
	t.Setenv("XDG_STATE_HOME", testenv.Dir(t)) // There are no receipts that would tell.

	mustRun(t, Uninstall, options("cursor"), "file-error", "file-error")
	mustRun(t, Uninstall, options("pi"))
	checkFile(t, home, ".agents/skills/dbk-pickup/SKILL.md", "pick up\n")
}

func TestHooksThatCannotBeUpdatedAreReported(t *testing.T) {
	home := testenv.Home(t)
	opts := options("claude")
	opts.Hooks = true
	mustRun(t, Install, opts)
	editFile(t, home, ".claude/settings.json", "{", "{{")

	mustRun(t, Install, options("claude"), "settings-unreadable")
}

func TestASkillThatCannotBeReadIsNotAnothers(t *testing.T) {
	home := testenv.Home(t)
	mustRun(t, Install, options("pi"))
	breakPath(t, home, ".agents/skills/dbk-pickup")

	mustRun(t, Uninstall, options("pi"), "file-error")
}

func TestABackupThatCannotBeReadIsNotForgotten(t *testing.T) {
	home := testenv.Home(t)
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	testenv.Write(t, home,
		".agents/skills/dbk-pickup/SKILL.md", "theirs",
		".pi/agent/mcp.json", `{"mcpServers": {"handoff": {"command": "theirs"}}}`)
	before := readTree(t, home)
	opts := options("pi")
	opts.Force = true
	mustRun(t, Install, opts)

	backups := filepath.Join(state, "handoff", backupsName)
	noError(t, os.Rename(backups, backups+".away"))
	breakPath(t, "", backups)
	mustRun(t, Uninstall, opts, "file-error", "file-error")

	noError(t, os.Remove(backups))
	noError(t, os.Rename(backups+".away", backups))
	mustRun(t, Uninstall, opts)
	checkTree(t, home, before)
}

func TestAFileInAFoldersPlaceHoldsNothingToUninstall(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, ".codex", "", ".kiro", "")

	if changes := mustRun(t, Uninstall, options()).Changes; len(changes) > 0 {
		t.Errorf("got %+v", changes)
	}
}
