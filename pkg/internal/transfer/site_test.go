package transfer

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// token returns a fake GitHub token. It is built at run time, so that none is committed.
func token() string { return "gh" + "p_" + strings.Repeat("a1B2c3D4e", 4) }

// clones are two clones of one remote, whose only commit has a.txt.
type clones struct {
	*testing.T
	origin, sender, receiver string
	// warnings are those of the last site that was opened.
	warnings *message.Warnings
}

func newClones(t *testing.T) *clones {
	t.Parallel()
	dir := testenv.Dir(t)
	c := &clones{T: t, sender: testenv.Repo(t, "a.txt", "one\n")}
	c.origin = filepath.Join(dir, "origin.git")
	c.receiver = filepath.Join(dir, "receiver")
	c.git(dir, "clone", "-q", "--bare", c.sender, c.origin)
	c.git(c.sender, "remote", "add", "-f", "origin", c.origin)
	c.git(dir, "clone", "-q", c.origin, c.receiver)
	return c
}

func (c *clones) git(dir string, args ...string) string { return testenv.Git(c, dir, args...) }

// commit commits files, given as name and content in turn, and returns the commit's id.
func (c *clones) commit(dir string, files ...string) string {
	testenv.Write(c, dir, files...)
	c.git(dir, "add", ".")
	c.git(dir, "commit", "-q", "-m", "Change "+files[0])
	return c.git(dir, "rev-parse", "HEAD")
}

// addMember makes a repository at lib in the sender, with one commit and an edit of l.txt.
func (c *clones) addMember() {
	c.git(c.sender, "init", "-q", "-b", "main", "lib")
	c.commit(filepath.Join(c.sender, "lib"), "l.txt", "lib\n")
	testenv.Write(c, c.sender, "lib/l.txt", "lib\nmore\n")
}

// open opens the workspace at dir for one call.
func (c *clones) open(dir string) *Site {
	location := must(workspace.Find(workspace.Search{Dir: dir, Project: dir}))
	checkout := must(workspace.OpenCheckout(c.Context(), location, git.System))
	c.warnings = &message.Warnings{}
	handoffs := must(store.Open(c.Context(), &store.Config{
		Location: location,
		Checkout: checkout,
		Warnings: c.warnings,
		Now:      time.Now,
		SettleAt: func(context.Context, string) {},
	}))
	c.Cleanup(checkout.Close)
	c.Cleanup(handoffs.Close)

	return &Site{Location: location, Checkout: checkout, Store: handoffs, Warnings: c.warnings}
}

// handOff writes files, and then stores the handoff testID with the work of the workspace at dir.
func (c *clones) handOff(dir string, files ...string) {
	testenv.Write(c, dir, files...)
	site := c.open(dir)
	work := must(site.Checkout.Capture(c.Context(), changes.Options{Save: true}))
	work.Created = time.Date(2026, 3, 9, 16, 42, 0, 0, time.UTC)
	text := strings.Replace(testSnapshot, "/w", strconv.Quote(dir), 1) + "Edit " + filepath.Join(dir, "a.txt") + "\n"

	tx := must(site.Store.BeginWithRecords(c.Context()))
	defer tx.End()
	snapshots := map[string][]byte{testID: []byte(text)}
	must(tx.Admit(store.Arrival{ID: testID, Snapshots: snapshots, State: &work.State, Data: work.Data}))
}

// unchanged is the comparison of a workspace in which nothing has happened.
func unchanged(context.Context) (*drift.Report, error) { return &drift.Report{}, nil }

// send sends the handoff testID of the workspace at dir.
func (c *clones) send(dir string, options SendOptions) (*Sending, error) {
	site := c.open(dir)
	snap := must(site.Store.Refs.Resolve(c.Context(), testID))
	sending, err := PrepareSend(c.Context(), site, snap, unchanged, options)
	if err != nil {
		return nil, err
	}
	defer sending.Close()
	return sending, sending.Dispatch(c.Context())
}

// bundle sends the sender's handoff to a new file, and returns its path.
func (c *clones) bundle() string {
	return must(c.send(c.sender, SendOptions{Output: filepath.Join(c.TempDir(), "h.bundle")})).Output
}

func (c *clones) export(options SendOptions) (*Exported, error) {
	site := c.open(c.sender)
	return Export(c.Context(), site, must(site.Store.Refs.Resolve(c.Context(), testID)), unchanged, options)
}

func (c *clones) receive(from, remote string) (*Received, error) {
	open := func(_ context.Context, root string) (*Site, error) { return c.open(root), nil }
	return Receive(c.Context(), c.open(c.receiver), open, Source{From: from, Remote: remote})
}

func (c *clones) expectWarning(code codes.Code) {
	c.Helper()
	if !slices.ContainsFunc(c.warnings.List(), func(f protocol.Finding) bool { return f.Is(code) }) {
		c.Errorf("the warnings %v lack %s", c.warnings.List(), code)
	}
}

func (c *clones) expectList(got []string, want ...string) {
	c.Helper()
	if !slices.Equal(got, want) {
		c.Errorf("got %q, want %q", got, want)
	}
}

func (c *clones) expectIn(text string, parts ...string) {
	c.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			c.Errorf("%q is not in\n%s", part, text)
		}
	}
}

// expectSteps compares the steps of a receive, without the folders that they name.
func (c *clones) expectSteps(received *Received, want ...string) {
	c.Helper()
	folder := regexp.MustCompile(` -C ('[^']*'|\S+)`)
	withoutFolder := func(step string) string { return folder.ReplaceAllString(step, "") }
	c.expectList(lists.Map(lists.Map(received.Steps, Step.Line), withoutFolder), want...)
}
