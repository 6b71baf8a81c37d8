package handoff_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestReceivePrintsAGitStepThatWorks(t *testing.T) {
	// The sender is on topic, one commit ahead of main.
	fetch := func(tr *trip) { tr.git(tr.to, "fetch", "-q", tr.from, "topic:topic") }
	later := func(file string) func(*trip) {
		return func(tr *trip) { fetch(tr); tr.git(tr.to, "switch", "-q", "topic"); tr.commit(tr.to, file, "later") }
	}
	cases := map[string]struct {
		arrange func(*trip)
		want    string
	}{
		"missing":           {func(*trip) {}, "switch -c topic H"},
		"behind":            {func(tr *trip) { tr.git(tr.to, "switch", "-qc", "topic") }, "merge --ff-only H"},
		"behind elsewhere":  {func(tr *trip) { tr.git(tr.to, "branch", "topic") }, "switch topic;merge --ff-only H"},
		"not checked out":   {fetch, "switch topic"},
		"already there":     {func(tr *trip) { fetch(tr); tr.git(tr.to, "switch", "-q", "topic") }, ""},
		"ahead":             {later("other.txt"), ""},
		"ahead in the work": {later("a.txt"), "switch -c handoff-ID H"},
		"diverged":          {func(tr *trip) { tr.git(tr.to, "switch", "-qc", "topic"); tr.commit(tr.to, "x", "x") }, "switch -c handoff-ID H"},
		"detached here":     {func(tr *trip) { tr.git(tr.to, "switch", "-q", "--detach") }, "switch -c topic H"},
		"detached there":    {func(tr *trip) { tr.git(tr.from, "switch", "-q", "--detach") }, "switch --detach H"},
		"name in the way":   {func(tr *trip) { tr.git(tr.to, "branch", "topic/x") }, "switch -c handoff-ID H"},
		"in a worktree":     {func(tr *trip) { tr.git(tr.to, "worktree", "add", "-qb", "topic", tr.to+"2") }, "switch -c handoff-ID H"},
		"like an option": {func(tr *trip) {
			tr.git(tr.from, "update-ref", "refs/heads/--force", "HEAD")
			tr.git(tr.from, "symbolic-ref", "HEAD", "refs/heads/--force")
		}, "switch -c handoff-ID H"},
		"a new repository": {func(tr *trip) {
			tr.to = testenv.Repo(tr.T)
			tr.git(tr.from, "branch", "-M", "main")
			tr.git(tr.from, "remote", "remove", "origin")
		}, "switch -c main H"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := newTrip(t)
			tr.git(tr.from, "switch", "-qc", "topic")
			tr.commit(tr.from, "a.txt", "unpushed")
			c.arrange(tr)
			id := tr.handOff(tr.from)
			r := tr.receive(tr.bundle(tr.from, id), "")
			steps := regexp.MustCompile(`git -C ('.*?here'|\S+) `).ReplaceAllString(strings.Join(r.Steps[:len(r.Steps)-1], ";"), "")
			if steps = strings.NewReplacer(id, "ID", tr.git(tr.from, "rev-parse", "HEAD")[:12], "H").Replace(steps); steps != c.want {
				t.Errorf("the steps are %q", r.Steps)
			}
			tr.follow(r)
		})
	}
}

func TestReceiveRefusesWithoutATrace(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	tr.commit(tr.from, "unpushed.txt", "unpushed")
	id := tr.handOff(tr.from)
	path := tr.bundle(tr.from, id)
	whole := string(got(os.ReadFile(path)))
	refused := func(code, data string) {
		t.Helper()
		tr.must(os.WriteFile(path, []byte(data), 0o600))
		tr.leavesNoTrace(tr.to, code, func() error {
			_, err := workspaceAt(tr.to).Receive(t.Context(), path, handoff.ReceiveOptions{})
			return err
		})
	}
	for cut := 1; cut < len(whole)*4/5; cut += len(whole) / 12 {
		refused("bundle-damaged", whole[:len(whole)-cut])
		refused("bundle-damaged", whole[:len(whole)-cut]+string([]byte{^whole[len(whole)-cut]})+whole[len(whole)-cut+1:])
	}
	refused("bundle-foreign", "")
	tr.git(tr.from, "bundle", "create", "-q", path, "main")
	plain := string(got(os.ReadFile(path)))
	refused("bundle-foreign", plain)
	refused("bundle-foreign", strings.Replace(plain, "refs/heads/main", "refs/handoff/"+id, 1))
	other := testenv.Repo(t, "other", "project")
	refused("bundle-foreign", string(got(os.ReadFile(tr.bundle(other, tr.handOff(other))))))

	tr.git(tr.from, "push", "-q", "origin", "main:refs/handoff/"+id)
	tr.leavesNoTrace(tr.to, "bundle-foreign", func() error {
		_, err := workspaceAt(tr.to).Receive(t.Context(), "", handoff.ReceiveOptions{Remote: "origin"})
		return err
	})

	name := ".agent/handoff/" + id + ".md"
	testenv.Write(t, tr.to, name, testenv.Read(t, tr.from, name)+"Other words.\n")
	refused("id-taken", whole)
}

func TestReceiveIntoAShallowCloneThatStartsLater(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	tr.commit(tr.to, "a.txt", "theirs")
	tr.git(tr.to, "push", "-q")
	tr.commit(tr.from, "unpushed.txt", "unpushed")
	path := tr.bundle(tr.from, tr.handOff(tr.from))
	got(workspaceAt(tr.from).Send(t.Context(), "", handoff.SendOptions{Remote: "origin"}))
	tr.clone("--depth=1", tr.hub)
	tr.follow(tr.receive("", "origin"))
	tr.expectSameTrees(tr.from)

	tr.clone("--depth=1", tr.hub)
	message := tr.leavesNoTrace(tr.to, "base-missing", func() error {
		_, err := workspaceAt(tr.to).Receive(t.Context(), path, handoff.ReceiveOptions{})
		return err
	})
	remedy := strings.Fields(strings.ReplaceAll(strings.Split(message, "`")[1], "'", ""))
	tr.git(tr.to, remedy[1:]...)
	tr.follow(tr.receive(path, ""))
}

func TestReceiveKeepsItsFolderOutOfLinks(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	dir := filepath.Join(tr.from, "apps/web")
	tr.must(os.MkdirAll(filepath.Join(dir, ".agent/handoff"), 0o755))
	path := tr.bundle(dir, tr.handOff(dir))
	if err := os.Symlink(".git", filepath.Join(tr.to, "apps")); err != nil {
		t.Skip(err)
	}
	tr.leavesNoTrace(tr.to, "folder-blocked", func() error {
		_, err := workspaceAt(tr.to).Receive(t.Context(), path, handoff.ReceiveOptions{})
		return err
	})
}

func TestReceivedAncestorsAreHistory(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	testenv.Write(t, tr.from, "early.txt", "early")
	first := writeNotes(t, workspaceAt(tr.from), "trip", travelNotes+"\n## Constraints\n- No flying.\n").ID
	second := tr.handOff(tr.from)
	w := workspaceAt(tr.to)
	own := writeNotes(t, w, "own", travelNotes).ID
	tr.receive(tr.bundle(tr.from, second), "")
	expect := func(want map[string]handoff.Status) {
		t.Helper()
		statuses := map[string]handoff.Status{}
		for _, e := range got(w.List(t.Context(), handoff.ListOptions{})).Entries {
			statuses[e.ID] = e.Status
		}
		if !maps.Equal(statuses, want) {
			t.Errorf("got %v, want %v", statuses, want)
		}
	}
	expect(map[string]handoff.Status{first: handoff.StatusArchived, second: handoff.StatusOpen, own: handoff.StatusOpen})
	if inherited := pickUp(t, w, second).Inherited; len(inherited.Constraints) != 1 {
		t.Errorf("inherited %+v", inherited)
	}
	// Sent on its own, an ancestor is a task again, and brings its work.
	if r := tr.receive(tr.bundle(tr.from, first), ""); len(r.Files) != 1 {
		t.Errorf("got %+v", r)
	}
	expect(map[string]handoff.Status{first: handoff.StatusOpen, second: handoff.StatusLoaded, own: handoff.StatusOpen})
}

func TestDeleteLeavesNothingOfAReceivedHandoff(t *testing.T) {
	t.Parallel()
	tr := newTrip(t)
	tr.commit(tr.from, "unpushed.txt", "unpushed")
	id := tr.handOff(tr.from)
	tr.receive(tr.bundle(tr.from, id), "")
	if objects := tr.git(tr.to, "cat-file", "--batch-all-objects", "--batch"); strings.Contains(objects, "Arrive.") || strings.Contains(objects, "edited") {
		t.Error("git holds the notes or the work")
	}
	tr.git(tr.to, "pack-refs", "--all")
	got(workspaceAt(tr.to).Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
	for name, content := range filesBelow(tr.to) {
		if strings.Contains(name+content, id) {
			t.Errorf("%s is left", name)
		}
	}
}

// Each state is what a kill between two of its writes leaves.
func TestReceiveCompletesWhatWasCutShort(t *testing.T) {
	writes := []string{".git/refs/handoff-kept/*", ".git/handoff/objects/*", ".git/handoff/saved/*", ".git/handoff/copies/*/*", ".agent/handoff/[0-9]*", ".agent/handoff/latest.md"}
	for done, next := range writes {
		t.Run(next, func(t *testing.T) {
			t.Parallel()
			tr := newTrip(t)
			tr.commit(tr.from, "unpushed.txt", "unpushed")
			id := tr.handOff(tr.from)
			path := tr.bundle(tr.from, id)
			tr.receive(path, "")
			whole := filesBelow(tr.to, ".state", "pack")
			for _, pattern := range writes[done:] {
				for _, file := range got(filepath.Glob(filepath.Join(tr.to, pattern))) {
					tr.must(os.Remove(file))
				}
			}
			testenv.Write(t, tr.to, ".git/refs/handoff-kept/"+id+".lock", "")
			tr.receive(path, "")
			if !maps.Equal(whole, filesBelow(tr.to, ".state", "pack")) {
				t.Error("it differs from a receive that ran through")
			}
		})
	}
}

// The bundle is as the first release wrote it. Never write it anew.
func TestReceiveABundleOfTheFirstRelease(t *testing.T) {
	tr := &trip{T: t, to: testenv.Repo(t)}
	r := tr.receive(got(filepath.Abs("../../testdata/release-1/travel/v1.bundle")), "")
	tr.follow(r)
	for name, want := range map[string]string{"cache.go": "package cache // edited\n", "数据.bin": "\x00\xff", "run.sh": "true\n"} {
		if text := testenv.Read(t, tr.to, name); text != want {
			t.Errorf("%s holds %q", name, text)
		}
	}
	if len(r.Ancestors) != 1 || r.NewCommits != 2 || strings.Join(r.Files, " ") != "cache.go old.txt run.sh 数据.bin" {
		t.Errorf("got %+v", r)
	}
}
