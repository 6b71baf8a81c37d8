package drift

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file tells whether the task has been merged or squashed into the current branch.

// reportMerged rewords the finding on another branch, given how far it is proved that the task was merged.
func (c *comparison) reportMerged(merged proof) {
	now := message.Code(c.status.Branch)
	was := message.Code(c.recordedHead().branch)
	if merged == proved {
		*c.otherBranch = *c.forRepo(codes.BranchChanged, Compatible,
			"Branch %s is checked out, and holds the commits and the work of %s: the task looks merged.", now, was).
			WithRemedy("If it is finished, run %s.", c.command("done"))
	}
	if merged == untried && c.ancestry == headLacksBase {
		*c.otherBranch = *c.forRepo(codes.BranchChanged, Unknown,
			"Branch %s is checked out, and lacks the recorded commit. Whether it has the edits of %s %s.",
			now, was, whyUntried)
	}
}

// looksMerged proves that HEAD has the task's edits, and got them by a merge or a squash. A branch that
// was only made from the task's holds all of it too, and does not count.
func (c *comparison) looksMerged(ctx context.Context) proof {
	if c.otherBranch == nil || c.ancestry == ancestryUnknown {
		return failed
	}
	hadWork, merged := c.workIsCommitted()
	if merged == failed || slices.Contains(c.Task().SentBranches, c.status.Branch) {
		return failed
	}

	var start string
	switch {
	case c.ancestry == headLacksBase:
		start = c.forkFrom(ctx, c.status.Commit)
		if start == "" {
			return failed
		}
	case c.wasMergedInto(ctx, hadWork):
		start = c.taskStart(ctx)
	default:
		return failed
	}

	edits := c.taskEdits(ctx, start)
	if c.gitFailed || (len(edits) == 0 && !hadWork) {
		return failed
	}
	for i := 0; i < len(edits) && merged != failed; i++ {
		merged = min(merged, c.headHoldsEdit(ctx, edits[i]))
	}
	return merged
}

// wasMergedInto reports whether the current branch, which holds the base, is one that the task was merged into.
func (c *comparison) wasMergedInto(ctx context.Context, hadWork bool) bool {
	isTrunk := git.IsTrunk(c.status.Branch)
	// Whoever takes up a handoff that came on a branch may pull that into a branch of their own.
	if git.IsTrunk(c.recordedHead().branch) || (c.Meta.Workspace == protocol.SentWorkspace && !isTrunk) {
		return false
	}
	if (hadWork && isTrunk) || c.tipBeforeMerge(ctx) != "" {
		return true
	}

	isWork := func(change git.Change) bool { return c.state.Find(change.Path) != nil }
	return hadWork && slices.ContainsFunc(c.mergesSince(), func(merge git.Move) bool {
		return !c.view.Lacks(ctx, merge.From) && !c.view.Lacks(ctx, merge.To) &&
			slices.ContainsFunc(c.diff(ctx, merge.From, merge.To), isWork)
	})
}

// mergesSince returns the first merges and pulls into the current branch since the handoff.
func (c *comparison) mergesSince() []git.Move {
	merges, err := c.view.Repo.MergesInto(c.status.Branch, c.Meta.Created)
	c.reportGitError(err)
	return merges[:min(len(merges), maxMergesAsked)]
}

// tipBeforeMerge returns where the current branch was before a merge brought it the base, or "" if none did.
func (c *comparison) tipBeforeMerge(ctx context.Context) string {
	for _, merge := range c.mergesSince() {
		if c.holds(ctx, merge.To, c.base) && !c.holds(ctx, merge.From, c.base) {
			return merge.From
		}
	}
	return ""
}

// workIsCommitted proves that HEAD holds all of the task's uncommitted work.
func (c *comparison) workIsCommitted() (hadWork bool, committed proof) {
	if c.state == nil {
		return false, provedIf(!c.mayHaveBeenDirty())
	}
	committed = proved
	for _, file := range c.state.Work {
		path := file.Name()
		if c.isOutside(path) || file.Hidden {
			continue
		}
		hadWork = true
		switch {
		case c.isUncommitted(path):
			return true, failed
		case c.workOutcomes[path] != codes.WorkCommitted:
			committed = min(committed, c.intact[path])
		}
	}
	return hadWork, committed
}

// headHoldsEdit proves that HEAD has an edit of the task's commits, as it was or as a commit that builds
// on the base has changed it further. A file that was committed with its work has it.
func (c *comparison) headHoldsEdit(ctx context.Context, edit git.Change) proof {
	since, differs := c.committed[edit.Path]
	if !differs || c.workOutcomes[edit.Path] == codes.WorkCommitted {
		return proved
	}
	isOnBase := func(v version) bool { return c.buildsOnBase(v.commit) }
	if since.To.ID != "" && slices.ContainsFunc(c.versionsInNewCommits()[edit.Path], isOnBase) {
		return proved
	}
	return c.leadsTo(ctx, edit, since.To, since.To)
}
