package install

import (
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// moveClients points each variable that moves a client's set-up below dir, or clears it if dir is empty.
func moveClients(t *testing.T, dir string) {
	for _, c := range client.All() {
		for _, name := range c.SetupVars() {
			t.Setenv(name, "")
			if dir != "" {
				t.Setenv(name, filepath.Join(dir, name))
			}
		}
	}
}

func TestUninstallFindsWhatOtherVariablesHadMoved(t *testing.T) {
	for _, movedAtInstall := range []bool{true, false} {
		home := testenv.Home(t)
		symlink(t, "../dotfile", home, "CODEX_HOME/config.toml")
		before := readTree(t, home)
		atInstall, atUninstall := home, ""
		if !movedAtInstall {
			atInstall, atUninstall = "", home
		}
		opts := options("all")
		opts.Hooks = true

		moveClients(t, atInstall)
		mustRun(t, Install, opts)
		moveClients(t, atUninstall)
		mustRun(t, Uninstall, opts)
		checkTree(t, home, before)
	}
}

func TestUninstallWorksOutTheVariablesOfAnEarlierRelease(t *testing.T) {
	home := testenv.Home(t)
	state := testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	before := readTree(t, home)
	opts := options("claude", "codex", "gemini", "opencode")
	opts.Hooks = true
	project := projectOptions(testenv.Dir(t), opts.Clients...)
	mustRun(t, Install, project)
	inProject := readTree(t, project.Dir)

	moveClients(t, home)
	mustRun(t, Install, opts)
	editFile(t, state, "handoff/"+receiptsName, `"variables"`, `"unknown"`)
	moveClients(t, "")

	mustRun(t, Uninstall, opts)
	checkTree(t, home, before)
	checkTree(t, project.Dir, inProject)
}
