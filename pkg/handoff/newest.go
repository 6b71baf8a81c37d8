package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/client/logs"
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
// with Existing set, if no conversation has come after it. Otherwise it recovers those that did, oldest first, and
// returns the last recovery. With no task, it recovers the last conversation.
func (w *Workspace) Newest(ctx context.Context, opts NewestOptions) (*Recovery, error) {
	return run(ctx, w, purpose{Enclosing: true, ReadOnly: opts.DryRun}, func(s *session) (*Recovery, error) {
		task, err := s.currentTask(ctx)
		if err != nil {
			return nil, err
		}
		options := RecoverOptions{DryRun: opts.DryRun, Progress: opts.Progress}
		search := s.searchAfter(task)
		found := lists.Filter(search.find(ctx, ""), func(c later) bool { return c.Log.Path != "" })
		if task == nil {
			return s.recoverLast(ctx, options, found)
		}

		unsaved := search.unsaved(ctx, found)
		if len(unsaved) == 0 {
			search.warn(ctx, PickupOptions{})
			return s.asItIs(ctx, task), nil
		}
		return s.recoverEach(ctx, options, unsaved, task)
	})
}

// recoverLast is for a branch with no task. found are the conversations since the newest handoff.
func (s *session) recoverLast(ctx context.Context, options RecoverOptions, found []later) (*Recovery, error) {
	if last := lists.Find(found, later.WentOn); last.Log.Running() && (last.Worked() || last.Stop == logs.Limit) {
		options.Transcript = last.Log.Path
	}

	// The last conversation may be that of a task that was finished since.
	listing, err := s.Store.Catalog.List()
	if err != nil {
		return nil, err
	}
	branch, _ := s.Checkout.Branch(ctx)
	if newest := lists.First(listing.Entries, 1); len(newest) > 0 && len(found) == 0 && newest[0].Branch == branch &&
		s.Store.Records.IsArchived(newest[0]) && s.Store.Now().Sub(newest[0].Dated) < maxDeathAge {
		return nil, message.NotFound(codes.NothingToRecover,
			"this branch's task, %s, is finished, and no conversation has come after it", newest[0].ID).
			WithRemedy("`handoff done --undo` makes it live again")
	}
	return s.recover(ctx, options, nil)
}

// recoverEach takes the conversations that came after a task's handoff, the latest first.
func (s *session) recoverEach(
	ctx context.Context, options RecoverOptions, unsaved []later, task *store.Snapshot,
) (result *Recovery, err error) {
	// head is where the task stands, and last what was recovered last.
	head, last := task, task
	for _, c := range slices.Backward(unsaved) {
		options.Transcript = c.Log.Path
		var parent *store.Snapshot
		if c.continues && c.elsewhere == "" {
			parent = head
		} else if !c.Worked() && c.Reached && c.elsewhere == "" {
			parent = last // as nothing shows that it began other work
		}
		if result, err = s.recover(ctx, options, parent); err != nil {
			return nil, err
		}

		if result.Parent == "" && result.ID != head.ID {
			s.Warnings.Add(codes.ParentPossible, "a conversation neither picked up %s nor edited its files, "+
				"so it is a task of its own, and inherits no constraint", head.ID).
				WithRemedy("`handoff prompt %s --launch CLIENT` hands the other task on", message.Arg(head.ID))
			result.Warnings = s.AllWarnings()
		}
		if options.DryRun {
			continue
		}
		if last, err = s.Store.Refs.Resolve(ctx, result.ID); err != nil {
			return nil, err
		}
		if result.Parent == head.ID {
			head = last
		}
	}
	return result, nil
}

// asItIs returns a handoff that nothing came after.
func (s *session) asItIs(ctx context.Context, snap *store.Snapshot) *Recovery {
	if fitting, _ := s.Store.Tasks.ThatFit(ctx); len(fitting) > 1 {
		s.Warnings.Add(codes.TaskChosen, "%s is taken, of the tasks that fit here: %s",
			snap.ID, message.Codes(store.IDs(fitting))).
			WithRemedy("`handoff prompt TASK --launch CLIENT` hands another on")
	}
	s.Store.Catalog.WarnOfAge(snap)
	if !s.call.ReadOnly {
		snap = s.Store.WithLastingPath(ctx, snap)
	}
	result := &Recovery{Prompt: *s.prompt(snap, ""), Body: snap.Body, Existing: true}
	result.Warnings = append(s.AllWarnings(), snap.Notices.List()...)
	return result
}

// unsaved keeps those of some conversations that went on with the task, and any later one on this branch: the last
// at work, and those after it that a limit cut off. Unlike a pickup, it takes the caller's own and one that is still
// at work, as the user is leaving it.
func (l *laterSearch) unsaved(ctx context.Context, found []later) (unsaved []later) {
	isLast := true
	for _, c := range found {
		isCutOff := l.death(c) != "" && (c.WentOn() || !c.Reached)
		// A program's run counts only if it has edited something.
		isAtWork := c.Time.After(l.newest) && (c.HasEdits() || (c.Worked() && !c.Log.Headless))
		isLater := isLast && (isCutOff || isAtWork) && l.isOnThisBranch(ctx, c.Sequel)
		wentOn := c.continues || (c.isWriter && l.mayHaveGoneOn(c))
		if (wentOn && c.elsewhere == "") || isLater {
			unsaved = append(unsaved, c)
			isLast = isLast && !c.Worked() && !c.continues
		}
	}
	return unsaved
}
