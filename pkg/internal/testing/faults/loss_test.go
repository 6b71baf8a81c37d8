package faults

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// TestNoWorkIsLost plays random commands, of git's and of ours, under a moving clock. Each edit adds a line that
// is like no other, so the model can look for any piece of work everywhere. It shares no code with the library.
//
// HANDOFF_TEST_SEQUENCES sets how many sequences it plays, and HANDOFF_TEST_SEED is the first seed.
func TestNoWorkIsLost(t *testing.T) {
	const steps = 36
	// Without the allowance for the newest handoffs, each write prunes all that the rule lets go.
	allowance := store.KeptOthers
	store.KeptOthers = 0
	counts := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		store.KeptOthers = allowance
		t.Log(counts.counts)
	})

	first := countFromEnv("HANDOFF_TEST_SEED", 0)
	// In this one, a task that was finished long ago is continued, and finished again.
	seeds := []int{3591}
	for seed := first; seed < first+countFromEnv("HANDOFF_TEST_SEQUENCES", 30); seed++ {
		seeds = append(seeds, seed)
	}
	slices.Sort(seeds)
	for _, seed := range slices.Compact(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newLossModel(t, seed, counts)
			for range steps {
				m.step()
			}
			m.write()
			m.collectGarbage()
			m.comeBack()
		})
	}
}

// tally counts what has happened in all sequences, to show that they reach what they are meant to.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(event string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[event]++
}

// modelHandoff is a snapshot, as the model remembers it.
type modelHandoff struct {
	id, branch, commit, dir string
	parent                  *modelHandoff
	// work holds the uncommitted files, of which a deleted one is empty, and base their text in the commit.
	work, base map[string]string
	// owed holds, by path, the lines of the work that no child has taken over. owesCommit is the same for the commit.
	owed       map[string][]string
	owesCommit bool
	// stashes lists those that there were.
	stashes string
	// archived is when it was set aside, or zero.
	archived time.Time
}

type lossModel struct {
	*testing.T
	random *rand.Rand
	counts *tally
	now    time.Time
	// main is the first worktree, and dir the one that the user is in.
	main, dir string
	handoffs  []*modelHandoff
	// madeFrom holds, by worktree, the branch that its current one was just made from.
	madeFrom map[string]string
	serial   int
}

var modelFiles = []string{"a", "b", "d/c", "new"}

func newLossModel(t *testing.T, seed int, counts *tally) *lossModel {
	main := testenv.Repo(t, "a", "base a\n", "b", "base b\n", "d/c", "base c\n")
	m := &lossModel{
		T:        t,
		random:   rand.New(rand.NewPCG(uint64(seed), 0)),
		counts:   counts,
		now:      time.Date(2020, time.March, 1, 12, 0, 0, 0, time.UTC),
		main:     main,
		dir:      main,
		madeFrom: map[string]string{},
	}
	remote := testenv.Dir(t)
	m.git("init", "-q", "--bare", "--template=", remote)
	m.git("remote", "add", "origin", remote)
	return m
}

// Now makes the model the workspace's clock.
func (m *lossModel) Now() time.Time { return m.now }

func oneOf[T any](m *lossModel, list ...T) T { return list[m.random.IntN(len(list))] }

func (m *lossModel) unique(prefix string) string {
	m.serial++
	return fmt.Sprintf("%s-%d-", prefix, m.serial)
}

// git runs a command that may well fail, as a user's would.
func (m *lossModel) git(args ...string) (out string, ok bool) {
	cmd := exec.Command("git", args...)
	cmd.Dir = m.dir
	text, err := cmd.Output()
	return strings.TrimSpace(string(text)), err == nil
}

func (m *lossModel) workspace() *handoff.Workspace { return m.workspaceAt(m.dir) }

func (m *lossModel) workspaceAt(dir string) *handoff.Workspace {
	w, err := handoff.Open(handoff.OpenOptions{Dir: dir, Clock: m})
	if err != nil {
		m.Fatal(err)
	}
	return w
}

func (m *lossModel) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.dir, name))
	return string(data)
}

func (m *lossModel) step() {
	m.now = m.now.Add(time.Minute)
	oneOf(m, m.edit, m.edit, m.edit, m.edit, m.edit, m.write, m.write, m.write, m.write, m.useGit, m.useGit, m.useGit,
		m.moveAround, m.moveClock, m.setAside, m.setAside, m.otherCommand, m.send, m.send)()
	m.endLapsedDebts()
}

func (m *lossModel) edit() {
	name := oneOf(m, modelFiles...)
	m.Log("edit", name)
	testenv.Write(m, m.dir, name, m.read(name)+m.unique("line")+"\n")
}

func (m *lossModel) useGit() {
	for command := range strings.SplitSeq(oneOf(m,
		"add -A; commit -qm more", "commit -qam more", "commit -qa --amend -m amended", "add -A", "rm -qf b",
		"checkout -q .", "reset -q --hard", "reset -q --hard HEAD~", "reset -q HEAD~", "clean -qfdx",
		"stash -qu", "stash -q; stash drop -q", "stash clear",
	), "; ") {
		m.Log("git", command)
		m.git(strings.Fields(command)...)
	}
}

func (m *lossModel) branch() string {
	name, _ := m.git("branch", "--show-current")
	return name
}

// moveAround changes the branch or the worktree, and at times throws the one that it leaves away.
func (m *lossModel) moveAround() {
	left := m.branch()
	switch choice := m.random.IntN(6); {
	case choice == 0:
		m.git("switch", "-qc", m.unique("topic"))
		m.madeFrom[m.dir] = left
	case choice == 1:
		if _, ok := m.git("switch", "-qf", "main"); ok && left != "main" {
			delete(m.madeFrom, m.dir)
			m.git("branch", oneOf(m, "-D", "--list"), left)
		}
	case choice == 2:
		m.collectGarbage()
	case m.dir == m.main:
		side := filepath.Join(testenv.Dir(m), "side")
		m.git("worktree", "add", "-q", side, "-b", m.unique("side"))
		m.dir = side
	case choice == 3:
		m.dir = m.main
	default:
		side := m.dir
		m.dir = m.main
		m.git("worktree", "remove", "--force", side)
		m.git("branch", "-D", left)
	}
	m.Log("now on", m.branch(), "in", m.dir)
}

func (m *lossModel) moveClock() {
	const day = 24 * time.Hour
	m.now = m.now.Add(oneOf(m, time.Hour, -2*day, 14*day, 29*day, 31*day))
	m.Log("now", m.now)
}

// uncommitted returns the text of each file that differs from HEAD, and HEAD's.
func (m *lossModel) uncommitted() (work, base map[string]string) {
	work, base = map[string]string{}, map[string]string{}
	listed, _ := m.git("grep", "--no-color", "-e", "", "HEAD")
	for line := range strings.Lines(listed) {
		name, text, _ := strings.Cut(strings.TrimPrefix(line, "HEAD:"), ":")
		base[name] += strings.TrimSpace(text) + "\n"
	}
	for _, name := range modelFiles {
		if text := m.read(name); text != base[name] {
			work[name] = text
		}
	}
	return work, base
}

func (m *lossModel) find(id string) *modelHandoff {
	at := slices.IndexFunc(m.handoffs, func(h *modelHandoff) bool { return h.id == id })
	if at < 0 {
		return nil
	}
	return m.handoffs[at]
}

// anyRef returns an id, a task's name or no REF.
func (m *lossModel) anyRef() string {
	if len(m.handoffs) == 0 {
		return ""
	}
	return oneOf(m, "", "api", oneOf(m, m.handoffs...).id, m.handoffs[len(m.handoffs)-1].id)
}

func (m *lossModel) write() {
	w := m.workspace()
	opts := handoff.WriteOptions{Task: oneOf(m, "api", "api", "web"), Body: strings.NewReader("## Goal\nGo on.")}
	if m.random.IntN(8) == 0 {
		opts.Parent = m.anyRef()
	}
	written, err := w.Write(m.Context(), opts)
	if err != nil {
		m.Fatal(err)
	}
	m.remember(written)
	if m.random.IntN(5) > 0 {
		if _, err := w.Pickup(m.Context(), written.ID, handoff.PickupOptions{}); err != nil {
			m.Fatal(err)
		}
	}
}

// remember adds a new snapshot, which takes over what it has of its parent's work, as it was or edited further.
func (m *lossModel) remember(written *handoff.Prompt) {
	h := &modelHandoff{id: written.ID, branch: m.branch(), dir: m.dir, parent: m.find(written.Parent), owesCommit: true}
	m.Log("wrote", h.id, "after", written.Parent)
	h.commit, _ = m.git("rev-parse", "HEAD")
	h.stashes, _ = m.git("stash", "list", "--format=%H")
	h.work, h.base = m.uncommitted()
	h.owed = map[string][]string{}
	for name, text := range h.work {
		h.owed[name] = linesBeyond(text, h.base[name])
	}
	m.handoffs = append(m.handoffs, h)

	if parent := h.parent; parent != nil {
		_, holdsCommit := m.git("merge-base", "--is-ancestor", parent.commit, "HEAD")
		parent.owesCommit = parent.owesCommit && !holdsCommit
		maps.DeleteFunc(parent.owed, func(name string, _ []string) bool {
			wasCommitted := h.base[name] != parent.base[name] && (holdsCommit || h.branch == parent.branch)
			isGone := m.read(name) == "" || m.read(name) == parent.base[name]
			return !isGone && (h.work[name] != "" || wasCommitted)
		})
		if len(parent.owed) > 0 {
			m.counts.add("children without their parent's work")
		}
	}
	m.endLapsedDebts()
	m.expectNothingLost()
}

func linesBeyond(text, base string) (lines []string) {
	for line := range strings.Lines(text) {
		if !strings.Contains(base, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (m *lossModel) setAside() {
	w := m.workspace()
	ref := m.anyRef()
	var changed *handoff.Listing
	at := m.now
	choice := oneOf(m, "done", "done", "archive", "clear", "done --undo", "archive --undo")
	switch choice {
	case "done":
		fitting := m.fitting()
		changed, _ = w.Done(m.Context(), ref)
		if ref == "" && (changed != nil) != (len(fitting) == 1) {
			m.Fatalf("done gives %v where %d tasks fit", changed, len(fitting))
		}
	case "archive":
		changed, _ = w.Archive(m.Context(), ref)
	case "clear":
		changed, _ = w.Clear(m.Context(), nil)
	case "done --undo":
		changed, _ = w.Reopen(m.Context(), ref)
		at = time.Time{}
	default:
		changed, _ = w.Unarchive(m.Context(), ref)
		at = time.Time{}
	}
	if changed == nil {
		return
	}
	for _, e := range changed.Entries {
		m.Log(choice, e.ID)
		m.find(e.ID).archived = at
	}
}

// otherCommand runs one that may be refused, and must then lose nothing either.
func (m *lossModel) otherCommand() {
	ctx, w, ref := m.Context(), m.workspace(), m.anyRef()
	choice := oneOf(m, "restore", "restore", "recover", "recover", "read", "remote", "delete")
	m.Log(choice, ref)
	switch choice {
	case "restore":
		_, _ = w.Restore(ctx, ref, oneOf(m, handoff.RestoreOptions{}, handoff.RestoreOptions{Merge: true},
			handoff.RestoreOptions{Force: true}))
	case "recover":
		if recovered, err := w.Recover(ctx, handoff.RecoverOptions{}); err == nil && !recovered.Existing {
			m.remember(&recovered.Prompt)
		}
	case "read":
		_, _ = w.Prompt(ctx, ref, "")
		_, _ = w.Diff(ctx, ref, handoff.DiffOptions{})
		_, _ = w.Overview(ctx)
		_, _ = w.List(ctx, handoff.ListOptions{Worktrees: true})
		_, _ = w.Verify(ctx, handoff.VerifyOptions{Drift: true})
	case "remote":
		_, _ = w.Send(ctx, ref, handoff.SendOptions{Remote: "origin", AsSaved: true})
		_, _ = w.Withdraw(ctx, m.anyRef(), "origin")
	case "delete":
		m.delete(ref)
	}
}

// delete also takes the notes from any other worktree that has received them.
func (m *lossModel) delete(id string) {
	opts := handoff.DeleteOptions{IDs: []string{id}}
	if _, err := m.workspace().Delete(m.Context(), opts); err != nil {
		return
	}
	m.forget(m.find(id))

	worktrees, _ := m.git("worktree", "list", "--porcelain")
	for line := range strings.Lines(worktrees) {
		if dir, ok := strings.CutPrefix(strings.TrimSpace(line), "worktree "); ok {
			_, _ = m.workspaceAt(dir).Delete(m.Context(), opts)
		}
	}
}

// forget takes a deleted snapshot out. Its ancestors may have relied on it for their work.
func (m *lossModel) forget(deleted *modelHandoff) {
	for h := deleted; h != nil; h = h.parent {
		h.owed, h.owesCommit = nil, false
	}
	m.handoffs = slices.DeleteFunc(m.handoffs, func(h *modelHandoff) bool { return h == deleted })
	for _, h := range m.handoffs {
		if h.parent == deleted {
			h.parent = nil
		}
	}
}

// hasDescendant reports whether accept accepts any descendant of a snapshot.
func (m *lossModel) hasDescendant(h *modelHandoff, accept func(*modelHandoff) bool) bool {
	return slices.ContainsFunc(m.handoffs, func(child *modelHandoff) bool {
		return child.parent == h && (accept(child) || m.hasDescendant(child, accept))
	})
}

func (m *lossModel) isLive(h *modelHandoff) bool {
	return h.archived.IsZero() && !m.hasDescendant(h, func(d *modelHandoff) bool { return d.archived.IsZero() })
}

// endLapsedDebts ends what is owed for the tasks that were finished 30 days ago or more.
func (m *lossModel) endLapsedDebts() {
	stands := func(h *modelHandoff) bool { return h.archived.IsZero() || m.now.Sub(h.archived) < 30*24*time.Hour }
	for _, h := range m.handoffs {
		before := h
		for before != nil && !before.archived.IsZero() {
			before = before.parent
		}
		if !stands(h) && !m.hasDescendant(h, stands) && (before == nil || !m.isLive(before)) {
			h.owed, h.owesCommit = nil, false
		}
	}
}

func (m *lossModel) collectGarbage() {
	m.Log("git gc")
	m.git("reflog", "expire", "--expire=now", "--all")
	clear(m.madeFrom)
	if _, ok := m.git("gc", "-q", "--prune=now"); !ok {
		m.Fatal("git gc fails")
	}
	m.expectNothingLost()
}

// expectNothingLost looks for what is owed only where a user who throws everything away still has it: in the
// vault, and in the objects of git.
func (m *lossModel) expectNothingLost() {
	everything, _ := m.git("cat-file", "--batch-all-objects", "--batch")
	everything += "\n"
	vault := filepath.Join(m.main, ".git", "handoff")
	_ = fs.WalkDir(os.DirFS(vault), "objects", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(filepath.Join(vault, name))
		everything += string(data)
		return nil
	})

	for _, h := range m.handoffs {
		if h.owesCommit && !strings.Contains(everything, h.commit+" commit") {
			m.Fatalf("the commit of %s exists nowhere", h.id)
		}
		for name, lines := range h.owed {
			for _, line := range lines {
				m.counts.add("lines looked for")
				if !strings.Contains(everything, line) {
					m.Fatalf("%q, which %s had in %s, exists nowhere", line, h.id, name)
				}
			}
		}
	}
	if saved, _ := filepath.Glob(filepath.Join(vault, "saved", "*")); len(saved) < m.countWithWork() {
		m.counts.add("checks after work was pruned")
	}
}

func (m *lossModel) countWithWork() (count int) {
	for _, h := range m.handoffs {
		if slices.ContainsFunc(slices.Collect(maps.Values(h.work)), func(text string) bool { return text != "" }) {
			count++
		}
	}
	return count
}
