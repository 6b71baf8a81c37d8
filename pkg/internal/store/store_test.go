package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// project is a real repository with a clock of its own. Each use opens its store anew, as each call does.
type project struct {
	*testing.T
	dir string
	now time.Time
	// opened has the stores that were opened in any of its worktrees.
	opened *[]*store.Store
}

func newProject(t *testing.T) *project {
	dir := testenv.Repo(t, "a.txt", "a\n", "web/b.txt", "b\n")
	return &project{T: t, dir: dir, now: time.Now().Add(-time.Hour), opened: &[]*store.Store{}}
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) open() *store.Store {
	location, err := workspace.Find(workspace.Search{Dir: p.dir})
	p.must(err)
	engine, err := git.Engine()
	p.must(err)
	checkout, err := workspace.OpenCheckout(p.Context(), location, engine)
	p.must(err)
	p.Cleanup(checkout.Close)

	s, err := store.Open(p.Context(), &store.Config{
		Location: location,
		Checkout: checkout,
		Warnings: &message.Warnings{},
		Now:      func() time.Time { return p.now },
		SettleAt: func(ctx context.Context, root string) { p.at(root).open().Settle(ctx) },
	})
	p.must(err)
	p.Cleanup(s.Close)
	*p.opened = append(*p.opened, s)
	return s
}

func (p *project) at(dir string) *project {
	return &project{T: p.T, dir: dir, now: p.now, opened: p.opened}
}

func (p *project) worktree(branch string) *project {
	dir := filepath.Join(testenv.Dir(p), branch)
	testenv.Git(p, p.dir, "worktree", "add", "-b", branch, dir)
	return p.at(dir)
}

// add stores a snapshot of a task, with the work, a minute after the last. It returns its id.
func (p *project) add(task, parent, body string) string {
	p.now = p.now.Add(time.Minute)
	s := p.open()
	state, err := s.Checkout.Describe(p.Context())
	p.must(err)
	capture, err := s.Checkout.Capture(p.Context(), changes.Options{Save: true, Rank: workspace.SaveOrder(nil)})
	p.must(err)
	for _, key := range protocol.ParseOutline(body).KeyFiles {
		capture.Keys = append(capture.Keys, changes.Path(key.Path))
	}

	tx, err := s.Begin(p.Context())
	p.must(err)
	defer tx.End()
	meta := protocol.Meta{Task: task, Title: task, Parent: parent, Git: state, Workspace: p.dir, SourceAgent: "codex"}
	snap, recorded, err := tx.Add(p.Context(), "", func() store.NewSnapshot {
		return store.NewSnapshot{Meta: meta, Body: body + "\n", Capture: capture}
	})
	if err != nil || !recorded {
		p.Fatal(recorded, err)
	}
	return snap.ID
}

func (p *project) resolve(ref string) *store.Snapshot {
	p.Helper()
	snap, err := p.open().Refs.Resolve(p.Context(), ref)
	p.must(err)
	return snap
}

func (p *project) pickUp(id, conversation string) {
	s := p.open()
	snap, err := s.Refs.Resolve(p.Context(), id)
	p.must(err)
	s.MarkLoaded(p.Context(), snap, vault.Pickup{Agent: "pi"}, conversation)
}

func (p *project) archive(ref string) *store.Store {
	s := p.open()
	entries, err := s.Refs.ToArchive(p.Context(), []string{ref}, true)
	p.must(err)
	p.must(s.Archive(p.Context(), entries))
	return s
}

// file returns the path, in the project, of a snapshot or of "latest".
func file(id string) string { return protocol.StoreDir + "/" + id + ".md" }

func (p *project) read(id string) string { return testenv.Read(p, p.dir, file(id)) }

func (p *project) edit(id, from, to string) {
	testenv.Write(p, p.dir, file(id), strings.Replace(p.read(id), from, to, 1))
}

// remove closes the stores first, as Windows removes no folder that is open.
func (p *project) remove(name string) {
	for _, s := range *p.opened {
		s.Close()
	}
	p.must(os.RemoveAll(filepath.Join(p.dir, name)))
}

func (p *project) wantIDs(got []*store.Entry, err error, want ...string) {
	p.Helper()
	if err != nil || !slices.Equal(store.IDs(got), want) {
		p.Errorf("got %q and %v, want %q", store.IDs(got), err, want)
	}
}

func (p *project) wantLive(want ...string) {
	p.Helper()
	live, err := p.open().Lineage.Live()
	p.wantIDs(live, err, want...)
}

func (p *project) wantListed(filter store.Filter, want ...string) {
	p.Helper()
	entries, err := p.open().Select(filter)
	p.wantIDs(entries, err, want...)
}

func (p *project) wantWarnings(warnings *message.Warnings, want ...codes.Code) {
	p.Helper()
	if !slices.EqualFunc(warnings.List(), want, protocol.Finding.Is) {
		p.Errorf("got the warnings %v, want %q", warnings.List(), want)
	}
}

func (p *project) wantError(err error, want codes.Code) {
	p.Helper()
	if !errors.Is(err, want) {
		p.Errorf("got the error %v, want %s", err, want)
	}
}

func TestSnapshotsStayInTheOrderOfWritingWhateverTheClockDoes(t *testing.T) {
	p := newProject(t)
	var want []string
	for _, step := range []time.Duration{0, -time.Minute, -time.Minute, -time.Hour, 0} {
		p.now = p.now.Add(step)
		want = slices.Insert(want, 0, p.add("task", "", "notes"))
	}

	p.wantListed(store.Filter{}, want...)
	if latest := p.resolve("latest"); latest.ID != want[0] {
		t.Errorf("the latest is %s", latest.ID)
	}
}

func TestTheIndexNeverHidesAnEditAndMayBeDamaged(t *testing.T) {
	p := newProject(t)
	var ids []string
	for range 12 {
		ids = append(ids, p.add("task", "", "## Next Steps\n- [ ] Ship it"))
	}
	const index = store.StatePath + "/index"
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(30 * time.Millisecond) {
		s := p.open()
		entries, err := s.Select(store.Filter{})
		p.must(err)
		_, err = s.Catalog.NextSteps(entries, nil)
		p.must(err)
		if data, _ := os.ReadFile(filepath.Join(p.dir, index)); strings.Contains(string(data), "Ship it") {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("no index has the next steps")
		}
	}

	p.edit(ids[0], "task: task", "task: mine")
	p.wantListed(store.Filter{Task: "mine"}, ids[0])
	testenv.Write(t, p.dir, index, strings.ReplaceAll(testenv.Read(t, p.dir, index), "task", "fake"))
	p.wantListed(store.Filter{Task: "fake"})
}

func TestAListWarnsOfWhatItLeavesOut(t *testing.T) {
	p := newProject(t)
	id := p.add("task", "", "notes")
	p.worktree("side").add("other", "", "notes")
	testenv.Write(t, p.dir, file("250101-0000-broken"), "---\n[", file("stray"), "text")

	s := p.open()
	entries, err := s.Select(store.Filter{})
	p.wantIDs(entries, err, id)
	s.WarnOfUnseen(store.Filter{Task: "other"}, slices.Clone)
	p.wantWarnings(s.Warnings, codes.SnapshotDamaged, codes.StrayFile, codes.FilteredOut, codes.FoundElsewhere)
}

func TestSearchNeedsEveryWordAndPutsTitlesFirst(t *testing.T) {
	p := newProject(t)
	titled := p.add("retry", "", "ΟΔΟΣ is slow")
	plain := p.add("other", "", "# Retry\nWe RETRY as it is slow.")
	p.add("third", "", "retry alone")
	entries, err := p.open().Select(store.Filter{})
	p.must(err)

	query := store.NewQuery("Retry slow")
	found := query.Search(entries)
	p.wantIDs(found, nil, titled, plain)
	p.wantIDs(store.NewQuery("οδος").Search(entries), nil, titled)
	if snippet := query.Snippet(found[1]); snippet != "We RETRY as it is slow." {
		t.Errorf("the snippet is %q", snippet)
	}
}

func TestARemovedStoreIsListedFromTheVaultAndPutBack(t *testing.T) {
	p := newProject(t)
	first := p.add("one", "", "first notes")
	second := p.add("two", "", "second notes")
	p.edit(first, "first", "edited")
	p.pickUp(first, "")
	want := p.read(first)
	p.remove(".agent")

	p.wantListed(store.Filter{}, second, first)
	s := p.open()
	p.must(s.EnsureStore())
	warnings := s.Catalog.StoreWarnings()
	if p.read(first) != want || p.read("latest") != p.read(second) || !warnings[0].Is(codes.StoreRestored) {
		t.Errorf("%q came back, with %v", p.read(first), warnings)
	}
}

func TestDeleteLeavesNothingToComeBack(t *testing.T) {
	p := newProject(t)
	kept := p.add("kept", "", "notes")
	gone := p.add("gone", "", "notes")
	elsewhere := p.worktree("side").add("other", "", "notes")

	s := p.open()
	_, err := s.Catalog.PlanDeletion([]string{gone, "250101-0000-unknown"})
	p.wantError(err, codes.NotFound)
	_, err = s.Catalog.PlanDeletion([]string{elsewhere})
	p.wantError(err, codes.OtherWorktree)
	deletion, err := s.Catalog.PlanDeletion([]string{gone})
	p.must(err)
	p.must(s.Delete(t.Context(), deletion))

	if p.read("latest") != p.read(kept) {
		t.Error("latest.md still holds the deleted snapshot")
	}
	p.remove(".agent")
	p.wantListed(store.Filter{}, kept)
}

func TestWorkIsKeptUntilAMonthAfterItsTaskIsFinished(t *testing.T) {
	defer func(kept int) { store.KeptOthers = kept }(store.KeptOthers)
	store.KeptOthers = 0
	p := newProject(t)
	p.now = p.now.AddDate(0, 0, -2*store.KeptDays)
	for _, task := range []string{"live", "finished"} {
		testenv.Write(t, p.dir, "a.txt", task)
		p.pickUp(p.add(task, "", "notes"), "")
	}
	testenv.Write(t, p.dir, "a.txt", "later")
	_, err := p.open().Finish(t.Context(), "finished")
	p.must(err)

	for _, isKept := range []bool{true, false} {
		p.now = p.now.AddDate(0, 0, store.KeptDays-1)
		p.add("later", "", "notes")
		records := p.open().Records
		_, liveErr := records.Object(fsutil.Sum([]byte("live")))
		_, finishedErr := records.Object(fsutil.Sum([]byte("finished")))
		if liveErr != nil || (finishedErr == nil) != isKept {
			t.Errorf("kept should be %t: %v, %v", isKept, liveErr, finishedErr)
		}
	}
}

func TestAnArrivalIsAdmittedOnceWithItsAncestorsAsHistory(t *testing.T) {
	sender := newProject(t)
	testenv.Write(t, sender.dir, "a.txt", "work")
	parent := sender.add("task", "", "first")
	id := sender.add("task", parent, "second")
	arrival := store.Arrival{
		ID:        id,
		Ancestors: []string{parent},
		Snapshots: map[string][]byte{id: []byte(sender.read(id)), parent: []byte(sender.read(parent))},
		State:     sender.open().Catalog.State(id, sender.resolve(id).Meta),
		Data:      map[string][]byte{fsutil.Sum([]byte("work")): []byte("work")},
	}

	p := newProject(t)
	for _, isNew := range []bool{true, false} {
		tx, err := p.open().BeginWithRecords(t.Context())
		p.must(err)
		added, err := tx.Admit(arrival)
		tx.End()
		if added != isNew || err != nil {
			t.Errorf("added is %t: %v", added, err)
		}
	}
	p.wantLive(id)
	p.wantListed(store.Filter{Status: store.StatusArchived}, parent)

	texts := p.open().Texts
	otherNotes := []byte(strings.Replace(sender.read(id), "second", "forged", 1))
	if texts.Clashes(id, arrival.Snapshots[id]) || !texts.Clashes(id, otherNotes) {
		t.Error("only other notes under the same id clash")
	}
	another := store.Relabel(arrival.Snapshots[parent], parent, id)
	if free, err := texts.IDOfArrival(id, another); free != "" || err != nil {
		t.Errorf("another handoff was given the id %q: %v", free, err)
	}
}

func TestAnImportIsFoundByItsFormerID(t *testing.T) {
	p := newProject(t)
	meta := protocol.Meta{Task: "old", Created: p.now.Truncate(time.Second), Workspace: p.dir, SourceAgent: "codex"}
	in := store.Import{FormerID: logs.PassoffIDPrefix + "abc", Meta: meta, Body: "notes\n", Archived: true}
	p.must(p.open().Importing(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Import(in)
		return err
	}))

	p.wantListed(store.Filter{Status: store.StatusArchived}, p.resolve(in.FormerID).ID)
}
