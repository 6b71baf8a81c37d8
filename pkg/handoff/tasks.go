package handoff

import (
	"cmp"
	"context"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Task is a live handoff: one that is neither archived nor superseded.
type Task struct {
	Entry
	// NextStep is the first open step of its notes. It may be empty.
	NextStep string `json:"next_step"`
	// Merged says that its branch has commits of its own, and that they and its saved work are in the default
	// branch. BranchGone says that its branch exists no longer.
	Merged     bool `json:"merged"`
	BranchGone bool `json:"branch_gone"`
}

// Overview says where a workspace's tasks stand.
type Overview struct {
	// Workspace is the one that is described, which inside a member may be the enclosing one.
	Workspace string `json:"workspace"`
	// Latest is what the REF "latest" stands for. It is nil if there is none.
	Latest *Entry `json:"latest"`
	// Tasks are those of all worktrees: this one's first, and each part newest first.
	Tasks []Task `json:"tasks"`
	// Unsaved says that a conversation has died, or has gone on with the current task, since the handoff. A
	// warning names it.
	Unsaved  bool               `json:"unsaved"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Overview lists the live tasks. It marks nothing.
func (w *Workspace) Overview(ctx context.Context) (*Overview, error) {
	return run(ctx, w, purpose{Enclosing: true}, func(s *session) (*Overview, error) {
		live, err := s.Store.Lineage.Live()
		if err != nil {
			return nil, err
		}
		latest, current, err := s.Store.Refs.LatestAndCurrent(ctx)
		if err != nil {
			return nil, err
		}

		steps, err := s.Store.Catalog.NextSteps(live, latest)
		if err != nil {
			return nil, err
		}

		overview := &Overview{Workspace: s.Location.Root, Tasks: s.tasksOf(ctx, live)}
		for i, step := range steps {
			overview.Tasks[i].NextStep = step
			overview.Tasks[i].Current = live[i].ID == current
		}
		if latest != nil {
			s.Warnings.Include(latest.Notices.List()...)
			s.Warnings.Include(latest.Faults()...)
			overview.Latest = new(s.inFull(latest).Entry)
		}
		var task *store.Snapshot
		if e := lists.Find(live, func(e *store.Entry) bool { return e.ID == current }); e != nil {
			task, _ = s.Store.Texts.Load(e) // its faults are named above
		}
		overview.Unsaved = s.searchAfter(task).warn(ctx, PickupOptions{})
		overview.Warnings = s.AllWarnings()
		return overview, nil
	})
}

// tasksOf describes live snapshots, with what has become of their branches. It runs no git for those of a
// trunk. If git fails, it warns, and the rest count as not merged.
func (s *session) tasksOf(ctx context.Context, live []*store.Entry) []Task {
	tasks := lists.Map(live, func(e *store.Entry) Task { return Task{Entry: s.entry(e)} })
	view := s.Checkout.View()
	if view.Err != nil {
		return tasks
	}
	readBranches := sync.OnceValues(func() (*drift.Branches, error) {
		return drift.ReadBranches(ctx, view, s.Store.Records.Object)
	})
	for i, e := range live {
		returnedOn := s.Store.Tasks.ReturnedOn(e.ID)
		if len(returnedOn) == 0 && (e.Branch == "" || e.Branch == git.Detached || git.IsTrunk(e.Branch)) {
			continue
		}
		branches, err := readBranches()
		if snap, loadErr := s.Store.Texts.Load(e); err == nil && loadErr == nil {
			// A task that came back on a branch of its own is merged with that.
			branch := cmp.Or(lists.Find(returnedOn, branches.IsHere), e.Branch)
			tasks[i].BranchGone = branches.IsGone(branch)
			tasks[i].Merged, err = branches.IsMerged(ctx, branch, snap.Meta, s.Store.Catalog.State(e.ID, snap.Meta))
		}
		if err != nil {
			s.Warnings.Add(codes.GitUnavailable, "git cannot tell which tasks are merged: %v", err)
			break
		}
	}
	return tasks
}

// Waiting returns the handoff to offer a new conversation: the newest live one of this branch that fits
// the folder, also if it was picked up before. It is nil if there is none. It writes nothing.
func (w *Workspace) Waiting(ctx context.Context) (*Entry, error) {
	return run(ctx, w, hookPurpose, func(s *session) (*Entry, error) {
		e, err := s.Store.Tasks.Waiting(ctx)
		if e == nil {
			return nil, err
		}
		return new(s.entry(e)), nil
	})
}

// Done finishes a task. It archives the task's handoffs, except ancestors that another
// live task needs, and returns those newest first. A task's name stands for all its live
// handoffs. The empty ref is refused unless exactly one task fits this branch. The work is kept
// for at least [KeptDays]. Beside a snapshot that git tracks, it writes ID.done for the user to commit.
func (w *Workspace) Done(ctx context.Context, ref string) (*Listing, error) {
	return w.DoneAll(ctx, ref)
}

// DoneAll is [Workspace.Done] for several tasks, which [Workspace.Reopen] brings back together. If one ref is
// refused, none is finished.
func (w *Workspace) DoneAll(ctx context.Context, refs ...string) (*Listing, error) {
	return run(ctx, w, purpose{Ref: cmp.Or(refs...)}, func(s *session) (*Listing, error) {
		if len(refs) == 1 {
			refs = []string{s.Ref}
		}
		return s.changed(s.Store.Finish(ctx, refs...))
	})
}

// DoneMerged finishes each task that is [Task.Merged].
func (w *Workspace) DoneMerged(ctx context.Context) (*Listing, error) {
	return run(ctx, w, purpose{}, func(s *session) (*Listing, error) {
		live, err := s.Store.Lineage.Live()
		if err != nil {
			return nil, err
		}
		merged := lists.Filter(s.tasksOf(ctx, live), func(task Task) bool { return task.Merged })
		return s.changed(s.Store.Finish(ctx, lists.Map(merged, func(task Task) string { return task.ID })...))
	})
}

// changed lists the handoffs that were changed, unless that has failed.
func (s *session) changed(entries []*store.Entry, err error) (*Listing, error) {
	if err != nil {
		return nil, err
	}
	return s.listing(entries), nil
}

// Reopen undoes the last [Workspace.Done] of a task or, for the empty ref, of any task.
func (w *Workspace) Reopen(ctx context.Context, ref string) (*Listing, error) {
	return run(ctx, w, purpose{Ref: ref}, func(s *session) (*Listing, error) {
		return s.changed(s.Store.Reopen(ctx, s.Ref))
	})
}

// KeptDays is for how many days, at least, the saved work and the commits of a handoff are kept once
// it is archived or its task is finished.
const KeptDays = store.KeptDays

// Confirm is shown the handoffs that a call is about to change. An error from
// it ends the call with nothing changed. A nil Confirm agrees.
type Confirm func(entries []Entry) error

func (c Confirm) ask(entries []Entry) error {
	if c == nil {
		return nil
	}
	return fromCallback(c(entries))
}

// Archive marks handoffs as done with, and moves latest.md past them. They
// stay loadable by id and searchable. [Workspace.Done] finishes a whole task.
func (w *Workspace) Archive(ctx context.Context, refs ...string) (*Listing, error) {
	return w.setArchived(ctx, refs, true)
}

// Unarchive undoes [Workspace.Archive].
func (w *Workspace) Unarchive(ctx context.Context, refs ...string) (*Listing, error) {
	return w.setArchived(ctx, refs, false)
}

func (w *Workspace) setArchived(ctx context.Context, refs []string, archived bool) (*Listing, error) {
	if len(refs) == 0 {
		return nil, publicError(ctx, message.Usage(codes.Usage, "no handoff is named").
			WithRemedy("give one or more ids, which `handoff list` shows"))
	}
	return run(ctx, w, purpose{Ref: refs[0]}, func(s *session) (*Listing, error) {
		entries, err := s.Store.Refs.ToArchive(ctx, refs, archived)
		if err != nil {
			return nil, err
		}
		if archived {
			return s.changed(entries, s.Store.Archive(ctx, entries))
		}
		return s.changed(entries, s.Store.Unarchive(ctx, entries))
	})
}

// Clear archives this workspace's open handoffs.
func (w *Workspace) Clear(ctx context.Context, confirm Confirm) (*Listing, error) {
	return run(ctx, w, purpose{Enclosing: true}, func(s *session) (*Listing, error) {
		open, err := s.Store.Select(store.Filter{Status: store.StatusOpen})
		if err != nil || len(open) == 0 {
			return s.changed(nil, err)
		}

		if err := confirm.ask(lists.Map(open, s.entry)); err != nil {
			return nil, err
		}
		return s.changed(open, s.Store.Archive(ctx, open))
	})
}

// DeleteOptions say what to delete: IDs or All.
type DeleteOptions struct {
	// IDs must be exact.
	IDs []string
	// All takes every handoff of this workspace.
	All     bool
	Confirm Confirm
}

// Delete removes handoffs for good, with their copies, saved work and marks.
// If an id is unknown or a record is out of reach, it removes nothing.
func (w *Workspace) Delete(ctx context.Context, opts DeleteOptions) (*Listing, error) {
	if opts.All == (len(opts.IDs) > 0) {
		return nil, publicError(ctx, message.Usage(codes.Usage, "give either the exact ids to delete or --all"))
	}
	return run(ctx, w, purpose{}, func(s *session) (*Listing, error) {
		deletion, err := s.Store.Catalog.PlanDeletion(opts.IDs)
		if err != nil {
			return nil, err
		}
		listing := s.listing(deletion.Entries)
		if len(deletion.Entries) == 0 {
			return listing, nil
		}
		if err := opts.Confirm.ask(listing.Entries); err != nil {
			return nil, err
		}

		err = s.Store.Delete(ctx, deletion)
		listing.Warnings = s.AllWarnings()
		return listing, err
	})
}
