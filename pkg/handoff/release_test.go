//go:build unix

package handoff_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// TestRelease1 opens a store and its records as the first release wrote them.
func TestRelease1(t *testing.T) {
	// With these dates the commit is the one that the records name.
	t.Setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
	dir := testenv.Repo(t, "edited", "base\n", "deleted", "base\n", "key.go", "key\n")
	must(t, os.CopyFS(filepath.Join(dir, ".agent/handoff"), os.DirFS("../../testdata/release-1/store")))
	must(t, os.CopyFS(filepath.Join(dir, ".git/handoff"), os.DirFS("../../testdata/release-1/vault")))
	w := workspaceAt(dir)

	expectPrinted(t, "verify", got(w.Verify(t.Context(), handoff.VerifyOptions{})), "&{true 3 []}")

	thread := got(w.Thread(t.Context(), "", handoff.Both)).Entries
	var rows []string
	for _, entry := range thread {
		row := fmt.Sprint(entry.Title, ": ", entry.SourceAgent, " ", entry.Status, entry.Tags)
		for _, pickup := range entry.PickedUpBy {
			row += " " + pickup.Agent + "/" + pickup.Model
		}
		rows = append(rows, row)
	}
	wantRows := []string{
		"Start the importer: claude-code archived[orders] codex/m2",
		"Import in batches: codex loaded[] pi/",
		"Written in a sandbox: pi open[]",
	}
	if !slices.Equal(rows, wantRows) {
		t.Fatalf("thread: got %q, want %q", rows, wantRows)
	}
	withOnlyFingerprints := thread[0].ID
	withRecordsInVault := thread[1].ID
	withRecordsInState := thread[2].ID

	tasks := got(w.Overview(t.Context())).Tasks
	if len(tasks) != 1 || tasks[0].ID != withRecordsInState || thread[1].SupersededBy != withRecordsInState {
		t.Errorf("the tasks are %+v, and the thread is %+v", tasks, thread)
	}

	checkRelease1Work(t, dir, w, withRecordsInState, "sandboxed\n")
	checkRelease1Work(t, dir, w, withRecordsInVault, "as on disk\n")

	testenv.Write(t, dir, "edited", "early\n")
	drift := pickUp(t, w, withOnlyFingerprints).Drift
	expectPrinted(t, "fingerprints alone", findingCodes(drift.Findings), "[workspace-moved]")
}

// checkRelease1Work restores a snapshot's work into a clean tree, checks it, and
// cleans the tree again. The snapshots differ only in the content of the file "edited".
func checkRelease1Work(t *testing.T, dir string, w *handoff.Workspace, id, edited string) {
	expectPrinted(t, "lost work", len(pickUp(t, w, id).Drift.Findings), "6")

	restored := got(w.Restore(t.Context(), id, handoff.RestoreOptions{}))
	want := map[string]fileOnDisk{
		"edited": {kind: plainFile, content: edited},
		"key.go": {kind: plainFile, content: "key\n"},
		"数据.bin": {kind: plainFile, content: "\x00\x01\xff"},
		"run.sh": {kind: executableFile, content: "#!/bin/sh\n"},
		"link":   {kind: symbolicLink, content: "key.go"},
	}
	if files := readFiles(dir); !maps.Equal(files, want) {
		t.Errorf("%s restored %q", id, files)
	}
	expectPrinted(t, "the staged version", testenv.Read(t, "", restored.Staged[0]), "as staged\n")

	delivery := pickUp(t, w, id)
	expectPrinted(t, "drift", findingCodes(delivery.Drift.Findings), "[workspace-moved]")
	expectPrinted(t, "inherited", delivery.Inherited.DeadEnds[0].Text, "One large query.")

	testenv.Git(t, dir, "reset", "-q", "--hard")
	testenv.Git(t, dir, "clean", "-qfdx")
}

// expectPrinted compares a value, as [fmt.Sprint] prints it, with a text.
func expectPrinted(t *testing.T, what string, value any, want string) {
	t.Helper()
	if fmt.Sprint(value) != want {
		t.Errorf("%s: got %v, want %s", what, value, want)
	}
}
