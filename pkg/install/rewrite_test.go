package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestTheNextRunUndoesAWriteInPlaceThatStopped(t *testing.T) {
	const old = `{"a": 1, "z": "mine"}`
	const updated = `{"a": 1, "added": [], "z": "mine"}`
	const edited = `{"a": 2, "added": [], "z": "mine"}`
	for left, want := range map[string]string{
		old + "   ":                    old,
		updated[:14] + old[14:] + "  ": old,
		old + "\x00\x00":               old,
		updated:                        updated,
		edited:                         edited,
	} {
		home := testenv.Home(t)
		state := testenv.Dir(t)
		t.Setenv("XDG_STATE_HOME", state)
		record, err := json.Marshal(rewrite{
			Path: filepath.Join(home, "dotfile.json"),
			Old:  []byte(old),
			New:  []byte(updated),
		})
		noError(t, err)
		testenv.Write(t, state, "handoff/"+rewriteName, string(record))
		testenv.Write(t, home, "dotfile.json", left)

		mustRun(t, Uninstall, options("pi"))
		checkFile(t, home, "dotfile.json", want)
		checkAbsent(t, state, "handoff/"+rewriteName)
	}
}

func TestAHardLinkStays(t *testing.T) {
	home := testenv.Home(t)
	testenv.Write(t, home, "dotfiles/claude.json", "{}\n")
	noError(t, os.Link(filepath.Join(home, "dotfiles/claude.json"), filepath.Join(home, ".claude.json")))
	before := readTree(t, home)

	mustRun(t, Install, options("claude"))
	checkContains(t, testenv.Read(t, home, "dotfiles/claude.json"), "serve")
	mustRun(t, Uninstall, options("claude"))
	checkTree(t, home, before)
}
