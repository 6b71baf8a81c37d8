package handoff_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestAClonedBranchIsAsTheSenderLeftIt(t *testing.T) {
	for name, c := range map[string]struct {
		format, folder string
		cloneFlags     []string
	}{
		"full":          {format: "sha1"},
		"shallow":       {format: "sha1", cloneFlags: []string{"--depth=1"}},
		"sha256":        {format: "sha256", cloneFlags: []string{"--depth=1"}},
		"below the top": {format: "sha1", folder: "web"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t, "--object-format="+c.format)
			tr.commit(tr.sender, "web/a.txt", "unpushed\n")
			dir := filepath.Join(tr.sender, c.folder)
			tr.must(os.MkdirAll(filepath.Join(dir, ".agent/handoff"), 0o755))
			id := tr.handOff(dir)

			index := testenv.Read(t, tr.sender, ".git/index")
			files := filesBelow(tr.sender, ".git", ".state")
			got(workspaceAt(dir).Send(t.Context(), "", handoff.SendOptions{Remote: "origin", Branch: "cloud/trip"}))
			keptIndex := testenv.Read(t, tr.sender, ".git/index") == index
			if !keptIndex || !maps.Equal(files, filesBelow(tr.sender, ".git", ".state")) {
				t.Error("the sender's index or files have changed")
			}
			tr.git(tr.sender, "fsck", "--connectivity-only")

			tr.cloneReceiver(append(c.cloneFlags, "--branch=cloud/trip", tr.origin)...)
			tr.expectSameFiles()
			clone := workspaceAt(filepath.Join(tr.receiver, c.folder))
			if drift := pickUp(t, clone, id).Drift; drift.Verdict != handoff.Compatible {
				t.Errorf("the drift is %+v", drift)
			}
			found := findingCodes(got(clone.Verify(t.Context(), handoff.VerifyOptions{})).Findings)
			if !slices.Equal(slices.Compact(slices.Clone(found)), []string{"section-missing", "latest-missing"}) {
				t.Errorf("verify finds %q", found)
			}
		})
	}
}

// The bundle is a fixture of the fingerprints' format 1. Never write it anew.
func TestPickUpAReleasedBranch(t *testing.T) {
	dir := testenv.Dir(t)
	bundle := got(filepath.Abs("../../testdata/release-2/branch/v1.bundle"))
	testenv.Git(t, dir, "clone", "-q", "--branch=cloud", bundle, ".")

	delivery := pickUp(t, workspaceAt(dir), "")
	wantFiles := []string{"cache.go", "old.txt"}
	if delivery.Drift.Verdict != handoff.Compatible || !slices.Equal(delivery.Work.Files, wantFiles) {
		t.Errorf("got %+v and %+v", delivery.Drift, delivery.Work)
	}
}
