package install

import (
	"archive/zip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestWhatRelease3InstalledIsUpdatedAndUndone(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("XDG_STATE_HOME", filepath.Join(home, ".local", "state"))
	stored, err := zip.OpenReader("../../testdata/release-3/install/home.zip")
	noError(t, err)
	noError(t, os.CopyFS(home, stored))
	noError(t, stored.Close())

	// The receipts name their files by full paths, which must be this test's.
	const receiptsFile = ".local/state/handoff/receipts.json"
	oldPath := regexp.MustCompile(`"/home/dev(/[^"]*)"`)
	testenv.Write(t, home, receiptsFile, oldPath.ReplaceAllStringFunc(testenv.Read(t, home, receiptsFile),
		func(path string) string {
			return strconv.Quote(filepath.Join(home, oldPath.FindStringSubmatch(path)[1]))
		}))

	if notes := logs.LatestNotes("/srv/shop", 1); len(notes) != 1 || notes[0].Stop != logs.Limit {
		t.Errorf("the hooks' notes are %+v", notes)
	}

	result := mustRun(t, Install, options("claude-code"))
	if skill := changeOf(result.Changes, Skill); skill.Action != Updated {
		t.Errorf("the older skill is %+v", skill)
	}
	if hooks := testenv.Read(t, home, ".claude/settings.json"); !strings.Contains(hooks, "--auto 80") {
		t.Errorf("the hooks have lost their percentage:\n%s", hooks)
	}

	mustRun(t, Uninstall, Options{})
	checkFile(t, home, ".claude.json", "{\n  \"theme\": \"dark\"\n}\n")
	for _, name := range []string{".claude/settings.json", ".claude/skills", ".local"} {
		checkAbsent(t, home, name)
	}
}
