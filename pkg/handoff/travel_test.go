package handoff_test

import (
	"fmt"
	"maps"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestTravelByFileAndRemote(t *testing.T) {
	cases := map[string]struct {
		initFlags []string
		arrange   func(tr *travelRepos)
		// folder is the sending workspace's path below the repository's top.
		folder string
	}{
		"sha256": {
			initFlags: []string{"--object-format=sha256"},
			arrange:   func(*travelRepos) {},
		},
		"into a shallow clone": {
			arrange: func(tr *travelRepos) { tr.cloneReceiver("--depth=1", tr.origin) },
		},
		"from a shallow clone": {
			arrange: func(tr *travelRepos) {
				tr.sender += "-shallow"
				tr.git(tr.origin, "clone", "-q", "--no-local", "--depth=1", tr.origin, tr.sender)
			},
		},
		"smart HTTP, into a partial clone": {
			arrange: func(tr *travelRepos) {
				url := tr.serveOrigin()
				tr.git(tr.origin, "config", "uploadpack.allowFilter", "true")
				tr.git(tr.sender, "remote", "set-url", "origin", url)
				tr.cloneReceiver("--filter=blob:none", url)
			},
		},
		"linked worktrees": {
			arrange: func(tr *travelRepos) {
				tr.git(tr.sender, "worktree", "add", "-q", "-b", "side", tr.sender+"-linked")
				tr.git(tr.receiver, "worktree", "add", "-q", "-b", "other", tr.receiver+"-linked")
				tr.sender += "-linked"
				tr.receiver += "-linked"
			},
		},
		"a new folder below the top": {
			arrange: func(tr *travelRepos) {
				tr.commit(tr.sender, "apps/web/a.txt", "web\n")
				tr.must(os.MkdirAll(filepath.Join(tr.sender, "apps/web/.agent/handoff"), 0o755))
			},
			folder: "apps/web",
		},
	}
	for name, c := range cases {
		for _, remote := range []string{"", "origin"} {
			t.Run(name+"/"+remote, func(t *testing.T) {
				t.Parallel()
				tr := newTravelRepos(t, c.initFlags...)
				c.arrange(tr)
				tr.expectRoundTrip(filepath.Join(tr.sender, c.folder), remote)
			})
		}
	}
}

// expectRoundTrip moves a new commit and a handoff from the workspace at dir to the
// receiver: through the remote or, if that is empty, in a file.
func (tr *travelRepos) expectRoundTrip(dir, remote string) {
	tr.commit(tr.sender, "unpushed.txt", "unpushed\n")
	from := tr.handOff(dir)

	before := filesBelow(tr.sender, ".state", "sent")
	if remote == "" {
		from = tr.sendToFile(dir, "")
	} else {
		tr.sendToOrigin(dir, "")
	}
	if !maps.Equal(before, filesBelow(tr.sender, ".state", "sent")) {
		tr.Error("sending changed the sender")
	}

	received := tr.receive(from, remote)
	// Receiving it a second time succeeds, and adds nothing.
	tr.must(tr.receiveLeavingNoTrace(from, remote))

	tr.followSteps(received)
	tr.expectSameFiles()
}

// serveOrigin serves the origin on loopback by git's smart HTTP until the test ends, and returns its URL.
func (tr *travelRepos) serveOrigin() string {
	testenv.Need(tr, testenv.GitOverHTTP)
	server := httptest.NewServer(&cgi.Handler{
		Path: got(exec.LookPath("git")),
		Args: []string{"http-backend"},
		Env: []string{
			"GIT_PROJECT_ROOT=" + filepath.Dir(tr.origin),
			"GIT_HTTP_EXPORT_ALL=1",
			"GIT_CONFIG_NOSYSTEM=1",
			"REMOTE_USER=test",
		},
	})
	tr.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(tr.origin)
}

func TestTravelBeforeTheFirstCommit(t *testing.T) {
	tr := &travelRepos{T: t, sender: testenv.Repo(t), receiver: testenv.Repo(t)}
	// Sending must need no identity, and must not let git convert line ends.
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		t.Setenv(name, "")
	}
	testenv.Write(t, tr.sender, ".gitattributes", "* text eol=lf\n")
	tr.handOff(tr.sender)

	path := tr.sendToFile(tr.sender, "")
	if mode := got(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the bundle has mode %v", mode)
	}

	tr.followSteps(tr.receive(path, ""))
	tr.expectSameFiles()
}

func TestTravelWithoutRecordsAndWithOddIDs(t *testing.T) {
	// This is a snapshot as it may be written by hand on Windows, with a byte order mark and CRLF.
	const frontmatter = "\ufeff---\r\n" +
		"handoff_version: 1\r\n" +
		"created: %q\r\n" +
		"snapshot: %q\r\n" +
		"workspace: /w\r\n" +
		"source_agent: pi\r\n" +
		"task: a\r\n" +
		"git: {branch: main, head: %q, dirty: false}\r\n" +
		"---\r\n"
	// The odd id sorts first, yet it is the newer one, as it was written further west.
	const oddID = "260309-1642-a b~[%@{.lock"
	createdByID := map[string]string{
		oddID:              "2026-03-09T16:42:00-08:00",
		"260310-0100-east": "2026-03-10T01:00:00+09:00",
	}

	tr := newTravelRepos(t)
	tr.commit(tr.sender, "unpushed.txt", "unpushed\n")
	head := tr.git(tr.sender, "rev-parse", "--short", "HEAD")
	for id, created := range createdByID {
		snapshot := fmt.Sprintf(frontmatter, created, id+".md", head) + travelNotes
		testenv.Write(t, tr.sender, ".agent/handoff/"+id+".md", snapshot)

		shipment := tr.sendToOrigin(tr.sender, id)
		if !slices.Contains(findingCodes(shipment.Warnings), "no-records") {
			t.Errorf("the warnings are %v", shipment.Warnings)
		}
	}

	received := tr.receive("", "origin")
	name := ".agent/handoff/" + oddID + ".md"
	if testenv.Read(t, tr.receiver, name) != testenv.Read(t, tr.sender, name) {
		t.Error("the snapshot's bytes have changed")
	}
	tr.followSteps(received)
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

	// Deleting looks for a received handoff's ref, but works without git.
	got(w.Delete(t.Context(), handoff.DeleteOptions{IDs: []string{id}}))
}
