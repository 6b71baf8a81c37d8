package handoff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

const notesOnZ = "# Notes\n\n## Key Files\n- `z-key.txt`: the work\n"

func TestMembersPastTheLimitAreNamed(t *testing.T) {
	dir := testenv.Dir(t)
	original := testenv.Repo(t, "a.txt", "a\n")
	for i := range changes.MaxMembers + 1 {
		must(t, os.CopyFS(filepath.Join(dir, fmt.Sprintf("m%02d", i)), os.DirFS(original)))
	}
	w := workspaceAt(dir)

	written := writeNotes(t, w, "task", notesOnZ)
	if warnings := fmt.Sprint(written.Warnings); !strings.Contains(warnings, "`m64` is a repository past the limit") {
		t.Errorf("the warnings are %s", warnings)
	}
	drift := pickUp(t, w, written.ID).Drift
	if drift.Verdict != handoff.Unknown || len(drift.Findings) != 1 || drift.Findings[0].Path != "m64" {
		t.Errorf("the drift is %+v", drift)
	}
}

func TestKeyFilesAndTrackedFilesAreSavedBeforeTheRest(t *testing.T) {
	const long = "longer than each of the forgotten files\n"
	dir := testenv.Repo(t, "z-tracked.txt", "base\n")
	for i := range changes.MaxSavedFiles {
		testenv.Write(t, dir, fmt.Sprintf("node_modules/%d.js", i), "x")
	}
	testenv.Write(t, dir, "z-key.txt", long, "z-tracked.txt", long, "z-new.txt", long)
	w := workspaceAt(dir)
	id := writeNotes(t, w, "task", notesOnZ).ID

	testenv.Git(t, dir, "reset", "-q", "--hard")
	testenv.Git(t, dir, "clean", "-qf", "z-key.txt", "z-new.txt")
	got(w.Restore(t.Context(), id, handoff.RestoreOptions{}))
	for _, name := range []string{"z-key.txt", "z-tracked.txt", "z-new.txt"} {
		if text := testenv.Read(t, dir, name); text != long {
			t.Errorf("%s holds %q", name, text)
		}
	}
}

func TestAFileTooLargeToHashIsABlindSpot(t *testing.T) {
	dir := testenv.Repo(t, "a.txt", "a\n")
	testenv.Write(t, dir, "dump.bin", "")
	must(t, os.Truncate(filepath.Join(dir, "dump.bin"), changes.MaxHashedBytes+1))
	w := workspaceAt(dir)
	id := writeNotes(t, w, "task", notesOnZ).ID

	drift := pickUp(t, w, id).Drift
	if drift.Verdict != handoff.Unknown || len(drift.Findings) != 1 || drift.Findings[0].Path != "dump.bin" {
		t.Errorf("the drift is %+v", drift)
	}
	if _, err := w.Restore(t.Context(), id, handoff.RestoreOptions{}); err == nil {
		t.Error("restore gave an all-clear")
	}
}
