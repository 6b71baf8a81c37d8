package handoff_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol/codes"
)

func TestSavedWorkIsKeptForOpenAndRecentHandoffs(t *testing.T) {
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	var ids []string
	for i := range 24 {
		testenv.Write(t, dir, "a", fmt.Sprint("version ", i), "shared", "the same each time")
		ids = append(ids, writeNotes(t, w, "task", "notes").ID)
		if i > 0 {
			pickUp(t, w, "")
		}
	}

	// The first is open, and so was the last when it was written. Of the 22 between, 2 are too old.
	const (
		keptVersions = 22
		sharedFiles  = 1
	)
	objects := got(os.ReadDir(filepath.Join(dir, ".git", "handoff", "objects")))
	if len(objects) != keptVersions+sharedFiles {
		t.Errorf("%d objects are kept", len(objects))
	}
	for i, want := range []string{"<nil>", "work-unsaved", "work-unsaved", "<nil>"} {
		testenv.Git(t, dir, "checkout", "-q", ".")
		if _, err := w.Restore(t.Context(), ids[i], handoff.RestoreOptions{}); errorCode(err) != want {
			t.Errorf("restore %d: %v, want %s", i, err, want)
		}
	}

	testenv.Write(t, dir, "a", "version 1")
	if drift := pickUp(t, w, ids[1]).Drift; drift.Verdict != handoff.Same {
		t.Errorf("the fingerprints went with the work: %+v", drift)
	}
}

func TestWorkPastTheLimits(t *testing.T) {
	const (
		maxSavedBytes  = 10 << 20
		maxHashedBytes = 256 << 20
	)
	dir := testenv.Repo(t, "a", "a")
	w := workspaceAt(dir)
	testenv.Write(t, dir, "small", "small", "large", "", "huge", "")
	must(t, os.Truncate(filepath.Join(dir, "large"), maxSavedBytes+1))
	must(t, os.Truncate(filepath.Join(dir, "huge"), maxHashedBytes+1))

	written := writeNotes(t, w, "task", "notes")
	if written.SavedFiles != 1 {
		t.Errorf("%d files were saved", written.SavedFiles)
	}
	warnings := fmt.Sprint(written.Warnings)
	for _, want := range []string{"fingerprints are kept of `large`", "`huge` is past the limit"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %q in %s", want, warnings)
		}
	}

	drift := pickUp(t, w, "").Drift
	onlyAboutHuge := len(drift.Findings) == 1 && drift.Findings[0].Path == "huge"
	if drift.Verdict != handoff.Unknown || !onlyAboutHuge {
		t.Errorf("%+v", drift)
	}

	testenv.Git(t, dir, "clean", "-qf")
	restored, err := w.Restore(t.Context(), "", handoff.RestoreOptions{})
	if errorCode(err) != "work-unsaved" || !slices.Equal(restored.Written, []string{"small"}) {
		t.Errorf("%+v, %v", restored, err)
	}
}

func TestRestoreDistrustsItsRecords(t *testing.T) {
	unsafePaths := []string{
		"../out", "/tmp/out", "a/../../out",
		".git/hooks/x", ".GIT/x", "sub/.git./x", "git~1/x",
		".agent/handoff/x",
	}
	for _, path := range unsafePaths {
		dir := testenv.Repo(t, "a", "a")
		w := workspaceAt(dir)
		testenv.Write(t, dir, "new", "content")
		record := ".git/handoff/saved/" + writeNotes(t, w, "task", "notes").ID + ".json"
		testenv.Write(t, dir, record, strings.Replace(testenv.Read(t, dir, record), `"new"`, `"`+path+`"`, 1))

		_, err := w.Restore(t.Context(), "", handoff.RestoreOptions{Force: true})
		if errorCode(err) != "records-unreadable" {
			t.Errorf("%s: %v", path, err)
		}
		if _, err := os.Lstat(filepath.Join(dir, path)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s was written: %v", path, err)
		}
		if drift := pickUp(t, w, "").Drift; drift.Verdict != handoff.Unknown {
			t.Errorf("%s: %+v", path, drift)
		}
	}
}

func TestDamagedContentIsNotRestoredAndHeals(t *testing.T) {
	const committed = "a"
	dir := testenv.Repo(t, "a", committed)
	w := workspaceAt(dir)
	testenv.Write(t, dir, "a", "work")
	first := writeNotes(t, w, "task", "notes")

	objects := filepath.Join(dir, ".git", "handoff", "objects")
	testenv.Write(t, objects, got(os.ReadDir(objects))[0].Name(), "rot")
	testenv.Write(t, dir, "a", committed)
	_, err := w.Restore(t.Context(), "", handoff.RestoreOptions{})
	if errorCode(err) != "work-unsaved" || testenv.Read(t, dir, "a") != committed {
		t.Errorf("restore: %v", err)
	}

	testenv.Write(t, dir, "a", "work")
	writeNotes(t, w, "task", "notes")
	testenv.Write(t, dir, "a", committed)
	got(w.Restore(t.Context(), first.ID, handoff.RestoreOptions{}))
	if testenv.Read(t, dir, "a") != "work" {
		t.Error("writing the same content again did not mend it")
	}
}

func TestRestoreMergesOrBacksUpNewerEditsOnlyOnRequest(t *testing.T) {
	t.Parallel()
	const middle = "2\n3\n4\n5\n"
	dir := testenv.Repo(t, "a.txt", "1\n"+middle+"6\n")
	testenv.Write(t, dir, "a.txt", "saved\n"+middle+"6\n")
	w := workspaceAt(dir)
	id := writeNotes(t, w, "task", "notes").ID
	restore := func(newer string, options handoff.RestoreOptions) (*handoff.Restored, string, error) {
		testenv.Write(t, dir, "a.txt", newer)
		restored, err := w.Restore(t.Context(), id, options)
		return restored, testenv.Read(t, dir, "a.txt"), err
	}

	apart := "1\n" + middle + "newer\n"
	_, text, err := restore(apart, handoff.RestoreOptions{})
	if !errors.Is(err, codes.RestoreConflict) || text != apart {
		t.Errorf("by default: %q, %v", text, err)
	}
	_, text, err = restore(apart, handoff.RestoreOptions{Merge: true, Paths: []string{"a.txt"}})
	if err != nil || text != "saved\n"+middle+"newer\n" {
		t.Errorf("merged: %q, %v", text, err)
	}

	clashing := "newer\n" + middle + "6\n"
	if _, text, err := restore(clashing, handoff.RestoreOptions{Merge: true}); err == nil || text != clashing {
		t.Errorf("in conflict: %q, %v", text, err)
	}
	restored, text, err := restore(clashing, handoff.RestoreOptions{Force: true})
	if err != nil || !strings.HasPrefix(text, "saved") || testenv.Read(t, restored.Backup, "a.txt") != clashing {
		t.Errorf("forced: %q, %v", text, err)
	}
}
