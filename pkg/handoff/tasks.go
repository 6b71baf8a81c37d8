package handoff

import (
	"context"

	"github.com/handoff/handoff/protocol"
)

// Task is a live handoff: one that is neither archived nor superseded.
type Task struct {
	Entry
	// NextStep is the first open step of its notes. It may be empty.
	NextStep string `json:"next_step"`
}

// Overview says where a workspace's tasks stand.
type Overview struct {
	// Workspace is the one that is described, which inside a member may be the enclosing one.
	Workspace string `json:"workspace"`
	// Latest is what the REF "latest" stands for. It is nil if there is none.
	Latest *Entry `json:"latest"`
	// Tasks are those of all worktrees: this one's first, and each part newest first.
	Tasks    []Task             `json:"tasks"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Overview lists the live tasks. It compares nothing and marks nothing.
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

		overview := &Overview{Workspace: s.Location.Root, Tasks: make([]Task, len(live))}
		for i, step := range steps {
			overview.Tasks[i] = Task{Entry: s.entry(live[i]), NextStep: step}
			overview.Tasks[i].Current = live[i].ID == current
		}
		if latest != nil {
			s.Warnings.Include(latest.Notices.List()...)
			s.Warnings.Include(latest.Faults()...)
			overview.Latest = new(s.inFull(latest).Entry)
		}
		overview.Warnings = s.AllWarnings()
		return overview, nil
	})
}

// Waiting returns the handoff to offer a new conversation: of the live ones that fit
// this branch and folder best, the newest that is still open. It is nil if there is none.
func (w *Workspace) Waiting(ctx context.Context) (*Entry, error) {
	return run(ctx, w, purpose{Enclosing: true}, func(s *session) (*Entry, error) {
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
// for at least [KeptDays].
func (w *Workspace) Done(ctx context.Context, ref string) (*Listing, error) {
	return w.setDone(ctx, ref, true)
}

// Reopen undoes the last [Workspace.Done] of a task or, for the empty ref, of any task.
func (w *Workspace) Reopen(ctx context.Context, ref string) (*Listing, error) {
	return w.setDone(ctx, ref, false)
}

func (w *Workspace) setDone(ctx context.Context, ref string, done bool) (*Listing, error) {
	return run(ctx, w, purpose{Ref: ref}, func(s *session) (*Listing, error) {
		change := s.Store.Reopen
		if done {
			change = s.Store.Finish
		}
		changed, err := change(ctx, s.Ref)
		if err != nil {
			return nil, err
		}
		return s.listing(changed), nil
	})
}
