package handoff_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestReceiveRefusesWithoutATrace(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.commit(tr.sender, "unpushed.txt", "unpushed")
	id := tr.handOff(tr.sender)
	path := tr.sendToFile(tr.sender, id)
	whole := string(got(os.ReadFile(path)))
	expectRefused := func(code, bundle string) {
		t.Helper()
		tr.must(os.WriteFile(path, []byte(bundle), 0o600))
		tr.expectCode(tr.receiveLeavingNoTrace(path, ""), code)
	}

	// The bundle is cut short, or has one byte flipped, at places all over its last four fifths.
	for fromEnd := 1; fromEnd < len(whole)*4/5; fromEnd += len(whole) / 12 {
		at := len(whole) - fromEnd
		expectRefused("bundle-damaged", whole[:at])

		flipped := []byte(whole)
		flipped[at] = ^flipped[at]
		expectRefused("bundle-damaged", string(flipped))
	}

	// The file is empty, is an ordinary bundle, or is one whose branch is named like a handoff.
	expectRefused("bundle-foreign", "")
	tr.git(tr.sender, "bundle", "create", "-q", path, "main")
	ordinary := string(got(os.ReadFile(path)))
	expectRefused("bundle-foreign", ordinary)
	expectRefused("bundle-foreign", strings.Replace(ordinary, "refs/heads/main", "refs/handoff/"+id, 1))

	// The handoff is of another project.
	other := testenv.Repo(t, "other", "project")
	otherBundle := tr.sendToFile(other, tr.handOff(other))
	expectRefused("bundle-foreign", string(got(os.ReadFile(otherBundle))))

	// The remote has an ordinary commit under a handoff's ref.
	tr.git(tr.sender, "push", "-q", "origin", "main:refs/handoff/"+id)
	tr.expectCode(tr.receiveLeavingNoTrace("", "origin"), "bundle-foreign")

	// The receiver has another snapshot of the same id.
	name := ".agent/handoff/" + id + ".md"
	testenv.Write(t, tr.receiver, name, testenv.Read(t, tr.sender, name)+"Other words.\n")
	expectRefused("id-taken", whole)
}

func TestReceiveIntoAShallowCloneThatStartsLater(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.commit(tr.receiver, "a.txt", "theirs")
	tr.git(tr.receiver, "push", "-q")
	tr.commit(tr.sender, "unpushed.txt", "unpushed")
	path := tr.sendToFile(tr.sender, tr.handOff(tr.sender))
	tr.sendToOrigin(tr.sender, "")

	// A remote brings the history that the clone lacks.
	tr.cloneReceiver("--depth=1", tr.origin)
	tr.followSteps(tr.receive("", "origin"))
	tr.expectSameFiles()

	// A file does not, and the git command that the refusal names mends that.
	tr.cloneReceiver("--depth=1", tr.origin)
	err := tr.receiveLeavingNoTrace(path, "")
	tr.expectCode(err, "base-missing")

	_, rest, _ := strings.Cut(err.Error(), "`git ")
	args, _, _ := strings.Cut(rest, "`")
	tr.git(tr.receiver, strings.Fields(strings.ReplaceAll(args, "'", ""))...)
	tr.followSteps(tr.receive(path, ""))
}

func TestReceiveKeepsItsFolderOutOfLinks(t *testing.T) {
	testenv.Need(t, testenv.Links)
	t.Parallel()
	tr := newTravelRepos(t)
	dir := filepath.Join(tr.sender, "apps/web")
	tr.must(os.MkdirAll(filepath.Join(dir, ".agent/handoff"), 0o755))
	path := tr.sendToFile(dir, tr.handOff(dir))
	tr.must(os.Symlink(".git", filepath.Join(tr.receiver, "apps")))

	tr.expectCode(tr.receiveLeavingNoTrace(path, ""), "folder-blocked")
}

func TestReceivedAncestorsAreHistory(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	testenv.Write(t, tr.sender, "early.txt", "early")
	parent := writeNotes(t, workspaceAt(tr.sender), "trip", travelNotes+"\n## Constraints\n- No flying.\n").ID
	child := tr.handOff(tr.sender)
	w := workspaceAt(tr.receiver)
	own := writeNotes(t, w, "own", travelNotes).ID
	expectStatuses := func(want map[string]handoff.Status) {
		t.Helper()
		statuses := map[string]handoff.Status{}
		for _, entry := range got(w.List(t.Context(), handoff.ListOptions{})).Entries {
			statuses[entry.ID] = entry.Status
		}
		if !maps.Equal(statuses, want) {
			t.Errorf("got %v, want %v", statuses, want)
		}
	}

	tr.receive(tr.sendToFile(tr.sender, child), "")
	expectStatuses(map[string]handoff.Status{
		parent: handoff.StatusArchived,
		child:  handoff.StatusOpen,
		own:    handoff.StatusOpen,
	})
	if inherited := pickUp(t, w, child).Inherited; len(inherited.Constraints) != 1 {
		t.Errorf("inherited %+v", inherited)
	}

	// Sent on its own, an ancestor is a task again, and brings its work.
	received := tr.receive(tr.sendToFile(tr.sender, parent), "")
	if len(received.Files) != 1 {
		t.Errorf("got %+v", received)
	}
	expectStatuses(map[string]handoff.Status{
		parent: handoff.StatusOpen,
		child:  handoff.StatusLoaded,
		own:    handoff.StatusOpen,
	})
}

func TestDeleteLeavesNothingOfAReceivedHandoff(t *testing.T) {
	t.Parallel()
	tr := newTravelRepos(t)
	tr.commit(tr.sender, "unpushed.txt", "unpushed")
	id := tr.handOff(tr.sender)
	tr.receive(tr.sendToFile(tr.sender, id), "")

	objects := tr.git(tr.receiver, "cat-file", "--batch-all-objects", "--batch")
	if strings.Contains(objects, "Arrive.") || strings.Contains(objects, "edited") {
		t.Error("git holds the notes or the work")
	}

	tr.git(tr.receiver, "pack-refs", "--all")
	got(workspaceAt(tr.receiver).Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
	for name, content := range filesBelow(tr.receiver) {
		if strings.Contains(name+content, id) {
			t.Errorf("%s is left", name)
		}
	}
}

func TestReceiveCompletesWhatWasCutShort(t *testing.T) {
	// These are the files that a receive writes, in order. Each case removes those
	// from one point on, which gives the state that a kill at that point leaves.
	writes := []string{
		".git/refs/handoff-kept/*",
		".git/handoff/objects/*",
		".git/handoff/saved/*",
		".git/handoff/copies/*/*",
		".agent/handoff/[0-9]*",
		".agent/handoff/latest.md",
	}
	for done, next := range writes {
		t.Run(next, func(t *testing.T) {
			t.Parallel()
			tr := newTravelRepos(t)
			tr.commit(tr.sender, "unpushed.txt", "unpushed")
			id := tr.handOff(tr.sender)
			path := tr.sendToFile(tr.sender, id)
			tr.receive(path, "")
			complete := filesBelow(tr.receiver, ".state", "pack")

			for _, pattern := range writes[done:] {
				for _, file := range got(filepath.Glob(filepath.Join(tr.receiver, pattern))) {
					tr.must(os.Remove(file))
				}
			}
			// A killed git also leaves its lock.
			testenv.Write(t, tr.receiver, ".git/refs/handoff-kept/"+id+".lock", "")

			tr.receive(path, "")
			if !maps.Equal(complete, filesBelow(tr.receiver, ".state", "pack")) {
				t.Error("it differs from a receive that ran through")
			}
		})
	}
}

// The bundle is as the first release wrote it. Never write it anew.
func TestReceiveABundleOfTheFirstRelease(t *testing.T) {
	tr := &travelRepos{T: t, receiver: testenv.Repo(t)}

	received := tr.receive(got(filepath.Abs("../../testdata/release-1/travel/v1.bundle")), "")
	tr.followSteps(received)

	wantContent := map[string]string{
		"cache.go": "package cache // edited\n",
		"数据.bin":   "\x00\xff",
		"run.sh":   "true\n",
	}
	for name, want := range wantContent {
		if text := testenv.Read(t, tr.receiver, name); text != want {
			t.Errorf("%s holds %q", name, text)
		}
	}

	wantFiles := []string{"cache.go", "old.txt", "run.sh", "数据.bin"}
	if len(received.Ancestors) != 1 || received.NewCommits != 2 || !slices.Equal(received.Files, wantFiles) {
		t.Errorf("got %+v", received)
	}
}

// The bundle is a fixture of format 2. Never write it anew.
func TestReceiveABundleWithAMember(t *testing.T) {
	tr := &travelRepos{T: t, receiver: testenv.Repo(t)}

	received := tr.receive(got(filepath.Abs("../../testdata/release-2/travel/v2.bundle")), "")
	tr.followSteps(received)

	for name, want := range map[string]string{"lib/lib.txt": "edited\n", "local.conf": "mine\n"} {
		if text := testenv.Read(t, tr.receiver, name); text != want {
			t.Errorf("%s holds %q", name, text)
		}
	}
	if log := testenv.Git(t, filepath.Join(tr.receiver, "lib"), "log", "--format=%s"); strings.TrimSpace(log) != "lib" {
		t.Errorf("the member's history is %q", log)
	}
}
