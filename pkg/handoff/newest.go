package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// NewestOptions are the choices for [Workspace.Newest].
type NewestOptions struct {
	// DryRun writes nothing. A recovery then has no id and no prompt.
	DryRun bool
	// Progress may be nil.
	Progress Progress
}

// Newest returns the newest state of this branch's task, for the next agent to start from. That is its handoff,
// with Existing set, if no conversation has come after it. Otherwise it recovers those that went on with the task,
// oldest first, and then the last one at work on this branch, if that is another. With no task, it recovers the
// last conversation.
func (w *Workspace) Newest(ctx context.Context, opts NewestOptions) (*Recovery, error) {
	return run(ctx, w, purpose{Enclosing: true, ReadOnly: opts.DryRun}, func(s *session) (*Recovery, error) {
		task, err := s.currentTask(ctx)
		if err != nil {
			return nil, err
		}
		options := RecoverOptions{DryRun: opts.DryRun, Progress: opts.Progress}
		unsaved := s.searchAfter(task).unsaved(ctx)
		if task == nil && len(unsaved) == 0 {
			return s.recover(ctx, options, nil)
		}

		var result *Recovery
		for _, c := range slices.Backward(unsaved) {
			options.Transcript = c.Log.Path
			var parent *store.Snapshot
			if c.continues {
				parent = task
			}
			if result, err = s.recover(ctx, options, parent); err != nil {
				return nil, err
			}
			if c.continues && !opts.DryRun {
				if task, err = s.Store.Refs.Resolve(ctx, result.ID); err != nil {
					return nil, err
				}
			}
		}
		if result == nil {
			return s.asItIs(ctx, task), nil
		}

		if task != nil && result.Parent == "" && result.ID != task.ID {
			s.Warnings.Add(codes.ParentPossible, "the last conversation neither picked up %s nor edited its files, "+
				"so it is a task of its own, and inherits no constraint", task.ID).
				WithRemedy("`handoff prompt %s --launch CLIENT` hands that task on", message.Arg(task.ID))
			result.Warnings = s.AllWarnings()
		}
		return result, nil
	})
}

// asItIs returns a handoff that nothing came after.
func (s *session) asItIs(ctx context.Context, snap *store.Snapshot) *Recovery {
	s.Store.Tasks.WarnOfChoice(snap)
	s.Store.Catalog.WarnOfAge(snap)
	if !s.call.ReadOnly {
		snap = s.Store.WithLastingPath(ctx, snap)
	}
	result := &Recovery{Prompt: *s.prompt(snap, ""), Body: snap.Body, Existing: true}
	result.Warnings = append(s.AllWarnings(), snap.Notices.List()...)
	return result
}

// unsaved returns the conversations that have something to hand on, the latest first. Unlike a pickup, it takes
// the caller's own and one that is still at work, as the user is leaving it.
func (l *laterSearch) unsaved(ctx context.Context) (unsaved []later) {
	isLast := true
	for _, c := range lists.Filter(l.find(ctx, ""), func(c later) bool { return c.Log.Path != "" }) {
		// Where a log has no times, its file's is all that tells.
		mayHaveGoneOn := c.isWriter && l.mayHaveGoneOn(c)
		isCutOff := l.death(c) != "" && (c.WentOn() || !c.Reached)
		// What a program has run is not what the user is leaving, and with no task recover chooses.
		isOtherWork := l.snap != nil && c.Worked() && !c.Log.Headless && c.Time.After(l.newest)
		switch {
		case c.continues, mayHaveGoneOn, isLast && (isCutOff || isOtherWork) && l.isOnThisBranch(ctx, c.Sequel):
			unsaved = append(unsaved, c)
			isLast = false
		case l.snap == nil && c.Worked():
			return nil
		}
	}
	return unsaved
}
