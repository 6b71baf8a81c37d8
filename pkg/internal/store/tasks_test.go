package store_test

import (
	"path/filepath"
	"testing"

	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func TestEachKindOfREF(t *testing.T) {
	p := newProject(t)
	first := p.add("fix-login", "", "notes")
	second := p.add("fix-login", first, "notes")
	other := p.add("other", "", "notes")
	testenv.Write(t, p.dir, "copy.md", p.read(first))

	for ref, want := range map[string]string{
		"": other, "latest": other, first: first, first + ".md": first, "copy.md": first,
		"fix-login": second, "Fix login": second, other[:len(other)-1]: other,
	} {
		if snap := p.resolve(ref); snap.ID != want {
			t.Errorf("%q gives %s, want %s", ref, snap.ID, want)
		}
	}
	for ref, want := range map[string]codes.Code{first[:1]: codes.AmbiguousRef, "unknown": codes.NotFound} {
		_, err := p.open().Refs.Resolve(t.Context(), ref)
		p.wantError(err, want)
	}
}

func TestTheEmptyREFGoesByBranchAndThenByFolder(t *testing.T) {
	p := newProject(t)
	web := p.add("web", "", "## Key Files\n- `web/b.txt`")
	top := p.add("top", "", "## Key Files\n- `a.txt`")
	testenv.Git(t, p.dir, "switch", "-c", "side")
	testenv.Git(t, p.dir, "commit", "--allow-empty", "-m", "side")
	p.add("side", "", "notes")
	testenv.Git(t, p.dir, "switch", "-")

	if snap := p.resolve(""); snap.ID != top || snap.Choice.Why == "" {
		t.Errorf("at the top, %s is taken: %v", snap.ID, snap.Choice)
	}
	if snap := p.at(filepath.Join(p.dir, "web")).resolve(""); snap.ID != web {
		t.Errorf("in the folder, %s is taken", snap.ID)
	}
	p.wantWarnings(&p.resolve("latest").Notices, codes.TaskFitsBetter)
	_, err := p.open().Refs.ResolveOne(t.Context(), "")
	p.wantError(err, codes.SeveralTasks)
}

func TestNoTaskOfAnotherBranchIsTakenWithoutAREF(t *testing.T) {
	p := newProject(t)
	_, err := p.open().Refs.ResolveOne(t.Context(), "")
	p.wantError(err, codes.NoHandoff)

	testenv.Git(t, p.dir, "switch", "-c", "side")
	id := p.add("task", "", "notes")
	if snap, err := p.open().Refs.ResolveOne(t.Context(), ""); err != nil || snap.ID != id {
		t.Errorf("on its branch: %v", err)
	}
	testenv.Git(t, p.dir, "switch", "-")
	_, err = p.open().Finish(t.Context(), "")
	p.wantError(err, codes.OtherBranch)
}

func TestASnapshotIsLiveUntilItIsArchivedOrContinuedInAnyWorktree(t *testing.T) {
	p := newProject(t)
	parent := p.add("task", "", "notes")
	side := p.worktree("side")
	child := side.add("task", parent, "notes")
	p.wantLive(child)
	s := p.open()
	s.Lineage.WarnOfStanding(p.resolve(parent))
	p.wantWarnings(s.Warnings, codes.Superseded)

	p.wantWarnings(side.archive("task").Warnings, codes.TaskUnfinished)
	p.wantLive(parent)
	s = p.open()
	s.Lineage.WarnOfStanding(p.resolve(parent))
	p.wantWarnings(s.Warnings, codes.SuccessorArchived)
}

func TestFinishSparesWhatAForkNeedsAndIsUndone(t *testing.T) {
	p := newProject(t)
	root := p.add("one", "", "notes")
	step := p.add("one", root, "notes")
	head := p.add("one", step, "notes")
	fork := p.add("two", root, "notes")

	_, err := p.open().Finish(t.Context(), root)
	p.wantError(err, codes.SeveralTasks)
	finished, err := p.open().Finish(t.Context(), "one")
	p.wantIDs(finished, err, head, step)
	p.wantLive(fork)

	reopened, err := p.open().Reopen(t.Context(), "one")
	p.wantIDs(reopened, err, head, step)
	p.wantLive(fork, head)

	thread, err := p.open().Lineage.Thread(p.resolve(step), true, true)
	p.must(err)
	if len(thread) != 4 || thread[2].ID != head || thread[3].ID != fork || thread[3].Depth != 1 {
		t.Errorf("the thread is %v", thread)
	}
}

func TestACircleOfParentsHasOneLiveSnapshot(t *testing.T) {
	p := newProject(t)
	first := p.add("task", "250101-0000-none", "notes")
	second := p.add("task", first, "notes")
	p.edit(first, "250101-0000-none", second)

	p.wantLive(second)
	s := p.open()
	p.wantIDs(s.Lineage.Ancestors(p.resolve(second)), nil, first)
	p.wantWarnings(s.Warnings, codes.ParentCircular)
}

func TestRulesAreInheritedUntilTheyAreLifted(t *testing.T) {
	p := newProject(t)
	first := p.add("task", "", "## Goal\nShip it.\n## Constraints\n- Do not push\n- Keep the API")
	snap := p.resolve(p.add("task", first, "## Constraints\n- Lifted: \"Do not push\"\n- Lifted: \"Unheard of\""))
	outline := protocol.ParseOutline(snap.Body)

	s := p.open()
	rules := s.Lineage.Inherited(snap, outline).Constraints
	if len(rules) != 1 || rules[0].Text != "Keep the API" || s.Lineage.Goal(snap, outline) != "Ship it." {
		t.Errorf("got %v", rules)
	}
	p.wantWarnings(s.Warnings, codes.LiftedUnmatched)
	if unread := s.Lineage.Unread(snap, outline); len(unread) == 0 || unread[0].ID != snap.ID {
		t.Errorf("notes with one section pass as understood: %v", unread)
	}
}

func TestAConversationContinuesWhatItPickedUp(t *testing.T) {
	p := newProject(t)
	held := p.add("held", "", "notes")
	titled := p.add("titled", "", "notes")
	p.pickUp(held, "talk")

	tasks := p.open().Tasks
	waiting, err := tasks.Waiting(t.Context())
	p.wantIDs([]*store.Entry{
		tasks.ParentByDefault(t.Context(), store.Holder{ID: "talk"}, "A new title"),
		tasks.ParentByDefault(t.Context(), store.Holder{}, "Titled"),
		tasks.ParentInTask(t.Context(), "titled"),
		tasks.PossibleParent(t.Context(), "new"),
		waiting,
	}, err, held, titled, titled, held, titled)
	if parent := tasks.ParentByDefault(t.Context(), store.Holder{ID: "another"}, "A new title"); parent != nil {
		t.Errorf("a new task continues %s", parent.ID)
	}
}
