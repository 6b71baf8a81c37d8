package handoff_test

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

const travelNotes = "# Trip\n\n## Goal\nArrive.\n"

// trip is a sender and a receiver, both clones of a bare hub.
type trip struct {
	*testing.T
	hub, from, to string
}

func newTrip(t *testing.T, initFlags ...string) *trip {
	dir := testenv.Dir(t)
	tr := &trip{t, filepath.Join(dir, "hub.git"), filepath.Join(dir, "from"), filepath.Join(dir, "it's here")}
	tr.git(dir, append([]string{"init", "-q", "-b", "main", "--template=", "from"}, initFlags...)...)
	tr.commit(tr.from, "a.txt", "a\n", "gone.txt", "gone\n", "run.sh", "true\n")
	tr.commit(tr.from, "b.txt", "b\n")
	tr.git(dir, "clone", "-q", "--bare", "--template=", tr.from, tr.hub)
	tr.git(tr.from, "remote", "add", "-f", "origin", tr.hub)
	tr.clone(tr.hub)
	return tr
}

func (tr *trip) git(dir string, args ...string) string {
	tr.Helper()
	return testenv.Git(tr.T, dir, args...)
}

func (tr *trip) must(err error) {
	tr.Helper()
	if err != nil {
		tr.Fatal(err)
	}
}

// clone makes the receiver anew.
func (tr *trip) clone(args ...string) {
	tr.must(os.RemoveAll(tr.to))
	tr.git(tr.from, slices.Concat([]string{"clone", "-q", "--no-local", "--template="}, args, []string{tr.to})...)
}

func (tr *trip) commit(dir string, files ...string) {
	testenv.Write(tr.T, dir, files...)
	tr.git(dir, "add", "-A")
	tr.git(dir, "commit", "-qm", "change "+files[0])
}

// handOff leaves every kind of uncommitted work in a workspace, and writes a handoff.
func (tr *trip) handOff(dir string) string {
	testenv.Write(tr.T, dir, "a.txt", "edited\r\n", "新/ü ñ.bin", "\x00\xff\x01", "empty", "", "-dash", "x")
	_ = os.Remove(filepath.Join(dir, "gone.txt"))
	_ = os.Chmod(filepath.Join(dir, "run.sh"), 0o755)
	_ = os.Symlink("a.txt", filepath.Join(dir, "link"))
	return writeNotes(tr.T, workspaceAt(dir), "trip", travelNotes).ID
}

func (tr *trip) bundle(dir, ref string) string {
	tr.Helper()
	path := filepath.Join(tr.TempDir(), "h.bundle")
	_, err := workspaceAt(dir).Send(tr.Context(), ref, handoff.SendOptions{Output: path})
	tr.must(err)
	return path
}

// receive fails unless the working tree, the index and the branches stay as they were.
func (tr *trip) receive(from, remote string) *handoff.Received {
	tr.Helper()
	visible := func() string {
		return tr.git(tr.to, "status", "--porcelain=v2", "--branch") + tr.git(tr.to, "for-each-ref", "refs/heads", "refs/tags", "refs/remotes", "refs/handoff/")
	}
	before := visible()
	r, err := workspaceAt(tr.to).Receive(tr.Context(), from, handoff.ReceiveOptions{Remote: remote})
	tr.must(err)
	if after := visible(); after != before {
		tr.Fatalf("receiving changed\n%s\nto\n%s", before, after)
	}
	return r
}

// follow collects garbage, does the steps as they are typed, and expects a
// workspace that is compatible with the handoff.
func (tr *trip) follow(r *handoff.Received) {
	tr.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		tr.Skip("the steps need a POSIX shell")
	}
	tr.git(tr.to, "gc", "-q", "--prune=now")
	w := workspaceAt(r.Workspace)
	for _, step := range r.Steps {
		if strings.HasPrefix(step, "handoff ") {
			got(w.Restore(tr.Context(), r.ID, handoff.RestoreOptions{}))
		} else if out, err := exec.Command("sh", "-c", step).CombinedOutput(); err != nil {
			tr.Fatalf("%s: %v\n%s", step, err, out)
		}
	}
	if d := pickUp(tr.T, w, r.ID).Drift; d.Verdict != handoff.Compatible {
		tr.Fatalf("after %q the drift is %+v", r.Steps, d)
	}
	tr.git(tr.to, "fsck", "--connectivity-only")
}

// filesBelow describes all that is below a folder, but for the names to skip.
func filesBelow(dir string, skip ...string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if skipped := err != nil || slices.Contains(skip, d.Name()); skipped && (err != nil || d.IsDir()) {
			return fs.SkipDir
		} else if !skipped {
			data, _ := os.ReadFile(path)
			target, _ := os.Readlink(path)
			files[path[len(dir):]] = fmt.Sprint(got(d.Info()).Mode()&(fs.ModeType|0o100), target, string(data))
		}
		return nil
	})
	return files
}

func (tr *trip) expectSameTrees(from string) {
	tr.Helper()
	if a, b := filesBelow(from, ".git", ".agent"), filesBelow(tr.to, ".git", ".agent"); !maps.Equal(a, b) {
		tr.Fatalf("the trees differ:\n%q\n%q", a, b)
	}
}

// leavesNoTrace expects an error code from an action, and a folder left as it was.
func (tr *trip) leavesNoTrace(dir, code string, action func() error) (message string) {
	tr.Helper()
	before := filesBelow(dir, ".state")
	err := action()
	if errorCode(err) != code {
		tr.Fatalf("got %s (%v), want %s", errorCode(err), err, code)
	} else if !maps.Equal(before, filesBelow(dir, ".state")) {
		tr.Fatalf("%v, yet %s has changed", err, dir)
	}
	return fmt.Sprint(err)
}

func TestTravelByFileAndRemote(t *testing.T) {
	setups := map[string]func(*trip) (workspace string){
		"sha256": func(tr *trip) string { return tr.from },
		"into a shallow clone": func(tr *trip) string {
			tr.clone("--depth=1", tr.hub)
			return tr.from
		},
		"from a shallow clone": func(tr *trip) string {
			tr.from += "-shallow"
			tr.git(tr.hub, "clone", "-q", "--no-local", "--depth=1", tr.hub, tr.from)
			return tr.from
		},
		"smart HTTP, into a partial clone": func(tr *trip) string {
			server := httptest.NewServer(&cgi.Handler{Path: got(exec.LookPath("git")), Args: []string{"http-backend"},
				Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(tr.hub), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "REMOTE_USER=test"}})
			tr.Cleanup(server.Close)
			tr.git(tr.hub, "config", "uploadpack.allowFilter", "true")
			tr.git(tr.from, "remote", "set-url", "origin", server.URL+"/hub.git")
			tr.clone("--filter=blob:none", server.URL+"/hub.git")
			return tr.from
		},
		"linked worktrees": func(tr *trip) string {
			tr.git(tr.from, "worktree", "add", "-q", "-b", "side", tr.from+"-linked")
			tr.git(tr.to, "worktree", "add", "-q", "-b", "other", tr.to+"-linked")
			tr.from, tr.to = tr.from+"-linked", tr.to+"-linked"
			return tr.from
		},
		"a new folder below the top": func(tr *trip) string {
			tr.commit(tr.from, "apps/web/a.txt", "web\n")
			tr.must(os.MkdirAll(filepath.Join(tr.from, "apps/web/.agent/handoff"), 0o755))
			return filepath.Join(tr.from, "apps/web")
		},
	}
	for name, setup := range setups {
		for _, remote := range []string{"", "origin"} {
			t.Run(name+"/"+remote, func(t *testing.T) {
				t.Parallel()
				tr := newTrip(t, map[bool][]string{true: {"--object-format=sha256"}}[name == "sha256"]...)
				dir := setup(tr)
				tr.commit(tr.from, "unpushed.txt", "unpushed\n")
				from, before := tr.handOff(dir), filesBelow(tr.from, ".state")
				if remote == "" {
					from = tr.bundle(dir, "")
				} else {
					got(workspaceAt(dir).Send(t.Context(), "", handoff.SendOptions{Remote: remote}))
				}
				if !maps.Equal(before, filesBelow(tr.from, ".state")) {
					t.Error("sending changed the sender")
				}
				r := tr.receive(from, remote)
				tr.leavesNoTrace(tr.to, "<nil>", func() error {
					_, err := workspaceAt(tr.to).Receive(t.Context(), from, handoff.ReceiveOptions{Remote: remote})
					return err
				})
				tr.follow(r)
				tr.expectSameTrees(tr.from)
			})
		}
	}
}

func TestTravelBeforeTheFirstCommit(t *testing.T) {
	tr := &trip{T: t, from: testenv.Repo(t), to: testenv.Repo(t)}
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		t.Setenv(name, "")
	}
	testenv.Write(t, tr.from, ".gitattributes", "* text eol=lf\n")
	tr.handOff(tr.from)
	path := tr.bundle(tr.from, "")
	if mode := got(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the bundle has mode %v", mode)
	}
	tr.follow(tr.receive(path, ""))
	tr.expectSameTrees(tr.from)
}

func TestTravelWithoutRecordsAndWithOddIDs(t *testing.T) {
	tr := newTrip(t)
	tr.commit(tr.from, "unpushed.txt", "unpushed\n")
	// By name the first is the older; it was written further west.
	ids := map[string]string{"260309-1642-a b~[%@{.lock": "2026-03-09T16:42:00-08:00", "260310-0100-east": "2026-03-10T01:00:00+09:00"}
	for id, created := range ids {
		testenv.Write(t, tr.from, ".agent/handoff/"+id+".md", fmt.Sprintf(
			"\ufeff---\r\nhandoff_version: 1\r\ncreated: %q\r\nsnapshot: %q\r\nworkspace: /w\r\nsource_agent: pi\r\ntask: a\r\ngit: {branch: main, head: %q, dirty: false}\r\n---\r\n%s",
			created, id+".md", tr.git(tr.from, "rev-parse", "--short", "HEAD"), travelNotes))
		s := got(workspaceAt(tr.from).Send(t.Context(), id, handoff.SendOptions{Remote: "origin"}))
		if !slices.Contains(findingCodes(s.Warnings), "no-records") {
			t.Errorf("the warnings are %v", s.Warnings)
		}
	}
	r := tr.receive("", "origin")
	if name := ".agent/handoff/260309-1642-a b~[%@{.lock.md"; testenv.Read(t, tr.to, name) != testenv.Read(t, tr.from, name) {
		t.Error("the snapshot's bytes have changed")
	}
	tr.follow(r)
}

func TestTravelNeedsGit(t *testing.T) {
	w := workspaceAt(testenv.Repo(t, "a", "a"))
	id := writeNotes(t, w, "trip", travelNotes).ID
	t.Setenv("PATH", t.TempDir())
	_, sendErr := w.Send(t.Context(), id, handoff.SendOptions{Output: "h.bundle"})
	_, receiveErr := w.Receive(t.Context(), "h.bundle", handoff.ReceiveOptions{})
	if errorCode(sendErr) != "git-missing" || errorCode(receiveErr) != "git-missing" {
		t.Errorf("got %v and %v", sendErr, receiveErr)
	}
	got(w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
}
