//go:build unix

package handoff_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

// TestRelease1 opens a store and its records as the first release wrote them.
func TestRelease1(t *testing.T) {
	// With these dates the commit is the one that the records name.
	t.Setenv("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z")
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z")
	dir := testenv.Repo(t, "edited", "base\n", "deleted", "base\n", "key.go", "key\n")
	check(os.CopyFS(filepath.Join(dir, ".agent/handoff"), os.DirFS("../../testdata/release-1/store")))
	check(os.CopyFS(filepath.Join(dir, ".git/handoff"), os.DirFS("../../testdata/release-1/vault")))
	w := workspaceAt(dir)
	expect := func(what string, have any, want string) {
		t.Helper()
		if fmt.Sprint(have) != want {
			t.Errorf("%s: got %v, want %s", what, have, want)
		}
	}

	expect("verify", got(w.Verify(t.Context(), handoff.VerifyOptions{})), "&{true 3 []}")
	thread := got(w.Thread(t.Context(), "", handoff.Both)).Entries
	var rows []string
	for _, e := range thread {
		row := fmt.Sprint(e.Title, ": ", e.SourceAgent, " ", e.Status, e.Tags)
		for _, p := range e.PickedUpBy {
			row += " " + p.Agent + "/" + p.Model
		}
		rows = append(rows, row)
	}
	expect("thread", fmt.Sprintf("%q", rows),
		`["Start the importer: claude-code archived[orders] codex/m2" "Import in batches: codex loaded[] pi/" "Written in a sandbox: pi open[]"]`)

	// The newest has its records in .state, and the one before it in the vault.
	work := map[string]string{"key.go": "f:key\n", "数据.bin": "f:\x00\x01\xff", "run.sh": "x:#!/bin/sh\n", "link": "l:key.go"}
	for i, edited := range []string{"f:sandboxed\n", "f:as on disk\n"} {
		id := thread[2-i].ID
		expect("lost work", len(pickUp(t, w, id).Drift.Findings), "6")
		r := got(w.Restore(t.Context(), id, handoff.RestoreOptions{}))
		if work["edited"] = edited; !maps.Equal(readFiles(dir), work) {
			t.Errorf("%s restored %q", id, readFiles(dir))
		}
		expect("the staged version", string(got(os.ReadFile(r.Staged[0]))), "as staged\n")
		d := pickUp(t, w, id)
		expect("drift", findingCodes(d.Drift.Findings), "[workspace-moved]")
		expect("inherited", d.Inherited.DeadEnds[0].Text, "One large query.")
		testenv.Git(t, dir, "reset", "-q", "--hard")
		testenv.Git(t, dir, "clean", "-qfdx")
	}

	testenv.Write(t, dir, "edited", "early\n")
	expect("fingerprints alone", findingCodes(pickUp(t, w, thread[0].ID).Drift.Findings), "[workspace-moved]")
}
