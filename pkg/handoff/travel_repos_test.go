package handoff_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const travelNotes = "# Trip\n\n## Goal\nArrive.\n"

// travelRepos holds the folders of the repositories in a test of sending and receiving.
type travelRepos struct {
	*testing.T
	// origin is bare, and is the remote of the other two.
	origin   string
	sender   string
	receiver string
}

// newTravelRepos makes three repositories that have the same two commits on main.
// The flags go to `git init`. The receiver's path needs quoting in a shell.
func newTravelRepos(t *testing.T, initFlags ...string) *travelRepos {
	dir := testenv.Dir(t)
	tr := &travelRepos{
		T:        t,
		origin:   filepath.Join(dir, "origin.git"),
		sender:   filepath.Join(dir, "sender"),
		receiver: filepath.Join(dir, "it's here"),
	}

	tr.git(dir, append([]string{"init", "-q", "-b", "main", "--template=", "sender"}, initFlags...)...)
	tr.commit(tr.sender, "a.txt", "a\n", "gone.txt", "gone\n", "run.sh", "true\n")
	tr.commit(tr.sender, "b.txt", "b\n")

	tr.git(dir, "clone", "-q", "--bare", "--template=", tr.sender, tr.origin)
	tr.git(tr.sender, "remote", "add", "-f", "origin", tr.origin)
	tr.cloneReceiver(tr.origin)
	return tr
}

func (tr *travelRepos) git(dir string, args ...string) string {
	tr.Helper()
	return testenv.Git(tr.T, dir, args...)
}

func (tr *travelRepos) must(err error) {
	tr.Helper()
	if err != nil {
		tr.Fatal(err)
	}
}

// cloneReceiver replaces the receiver by a new clone. The arguments are any flags, and then the source.
func (tr *travelRepos) cloneReceiver(args ...string) {
	tr.must(os.RemoveAll(tr.receiver))
	clone := []string{"clone", "-q", "--no-local", "--template="}
	tr.git(tr.sender, slices.Concat(clone, args, []string{tr.receiver})...)
}

// commit writes files, given as name and content in turn, and commits all changes.
func (tr *travelRepos) commit(dir string, files ...string) {
	testenv.Write(tr.T, dir, files...)
	tr.git(dir, "add", "-A")
	tr.git(dir, "commit", "-qm", "change "+files[0])
}

// handOff leaves every kind of uncommitted work in a workspace, writes a handoff, and returns its id.
func (tr *travelRepos) handOff(dir string) string {
	testenv.Write(tr.T, dir,
		"a.txt", "edited\r\n",
		"新/ü ñ.bin", "\x00\xff\x01",
		"empty", "",
		"-dash", "x",
	)
	// Not every workspace has these files, and not every system has modes and links.
	_ = os.Remove(filepath.Join(dir, "gone.txt"))
	_ = os.Chmod(filepath.Join(dir, "run.sh"), 0o755)
	_ = os.Symlink("a.txt", filepath.Join(dir, "link"))

	return writeNotes(tr.T, workspaceAt(dir), "trip", travelNotes).ID
}

// sendToFile sends a handoff of the workspace at dir, and returns the bundle's path.
func (tr *travelRepos) sendToFile(dir, ref string) string {
	tr.Helper()
	path := filepath.Join(tr.TempDir(), "h.bundle")
	_, err := workspaceAt(dir).Send(tr.Context(), ref, handoff.SendOptions{Output: path})
	tr.must(err)
	return path
}

// sendToOrigin sends a handoff of the workspace at dir to its remote.
func (tr *travelRepos) sendToOrigin(dir, ref string) *handoff.Shipment {
	tr.Helper()
	shipment, err := workspaceAt(dir).Send(tr.Context(), ref, handoff.SendOptions{Remote: "origin"})
	tr.must(err)
	return shipment
}

// receive has the receiver take a file or, if remote is set, an id. It fails the test
// unless the working tree, the index and the refs that a user sees stay as they were.
func (tr *travelRepos) receive(from, remote string) *handoff.Received {
	tr.Helper()
	visibleState := func() string {
		status := tr.git(tr.receiver, "status", "--porcelain=v2", "--branch")
		refs := tr.git(tr.receiver, "for-each-ref", "refs/heads", "refs/tags", "refs/remotes", "refs/handoff/")
		return status + refs
	}
	before := visibleState()

	received, err := workspaceAt(tr.receiver).Receive(tr.Context(), from, handoff.ReceiveOptions{Remote: remote})
	tr.must(err)

	if after := visibleState(); after != before {
		tr.Fatalf("receiving changed\n%s\nto\n%s", before, after)
	}
	return received
}

// receiveLeavingNoTrace receives like [travelRepos.receive], and returns the error, which
// may be nil. It fails the test if any file of the receiver changes, even in .git.
func (tr *travelRepos) receiveLeavingNoTrace(from, remote string) error {
	tr.Helper()
	return tr.leavingNoTrace(tr.receiver, func() error {
		_, err := workspaceAt(tr.receiver).Receive(tr.Context(), from, handoff.ReceiveOptions{Remote: remote})
		return err
	})
}

// leavingNoTrace returns an action's error. It fails the test if the action changes anything below dir but .state.
func (tr *travelRepos) leavingNoTrace(dir string, action func() error) error {
	tr.Helper()
	before := filesBelow(dir, ".state")
	err := action()
	if !maps.Equal(before, filesBelow(dir, ".state")) {
		tr.Fatalf("%s has changed, and the error is %v", dir, err)
	}
	return err
}

func (tr *travelRepos) expectCode(err error, want string) {
	tr.Helper()
	if errorCode(err) != want {
		tr.Fatalf("got %s (%v), want %s", errorCode(err), err, want)
	}
}

// followSteps does what a user is told to after receiving, and expects a workspace that
// is compatible with the handoff. Git collects garbage first, which must lose nothing.
func (tr *travelRepos) followSteps(received *handoff.Received) {
	tr.Helper()
	tr.git(tr.receiver, "gc", "-q", "--prune=now")

	w := workspaceAt(received.Workspace)
	for _, step := range received.Steps {
		if strings.HasPrefix(step, "handoff restore ") {
			got(w.Restore(tr.Context(), received.ID, handoff.RestoreOptions{}))
			continue
		}
		if arguments, ok := strings.CutPrefix(step, "handoff "); ok {
			step = message.Arg(testenv.Binary(tr)) + " " + arguments
		}
		var out strings.Builder
		if err := (testenv.Shell{Env: os.Environ(), Stdout: &out, Stderr: &out}).Run(tr.Context(), step); err != nil {
			tr.Fatalf("%s: %v\n%s", step, err, &out)
		}
	}

	if drift := pickUp(tr.T, w, received.ID).Drift; drift.Verdict != handoff.Compatible {
		tr.Fatalf("after %q the drift is %+v", received.Steps, drift)
	}
	tr.git(tr.receiver, "fsck", "--connectivity-only")
}

// expectSameFiles fails the test unless the sender's and the receiver's working trees are alike.
func (tr *travelRepos) expectSameFiles() {
	tr.Helper()
	sent := filesBelow(tr.sender, ".git", ".agent")
	received := filesBelow(tr.receiver, ".git", ".agent")
	if !maps.Equal(sent, received) {
		tr.Fatalf("the trees differ:\n%q\n%q", sent, received)
	}
}

// filesBelow returns, by path, the kind, the executable bit and the content of all
// that is below a folder. It leaves out the files and folders that have a name in skip.
func filesBelow(dir string, skip ...string) map[string]string {
	const executableBit = 0o100
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir
		}
		if slices.Contains(skip, entry.Name()) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}

		mode := got(entry.Info()).Mode() & (fs.ModeType | executableBit)
		linkTarget, _ := os.Readlink(path)
		data, _ := os.ReadFile(path)
		files[strings.TrimPrefix(path, dir)] = fmt.Sprint(mode, linkTarget, string(data))
		return nil
	})
	return files
}
