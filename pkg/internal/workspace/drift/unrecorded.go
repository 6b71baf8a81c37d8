package drift

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// compareWithoutRecords says what can be told of the work and the key files from a
// snapshot's own fields, which record only whether there was any work.
func (c *comparison) compareWithoutRecords(ctx context.Context) {
	if c.RecordsUnread && c.mayHaveBeenDirty() {
		c.addForRepo(codes.WorkUnverified, Unknown,
			"The records cannot be read, so any uncommitted work can be neither compared nor restored until they can.")
		return
	}
	if c.saysWhetherDirty() && *c.described.Dirty {
		c.addForRepo(codes.WorkUnverified, Unknown,
			"There was uncommitted work at the handoff, and there are no records of it to compare with.").
			WithRemedy("Check %s and %s against the notes.", c.view.Suggest("status"), c.view.Suggest("diff"))
		if c.hasWorkVanished() {
			c.reportVanishedWork(ctx)
		}
		return
	}

	// Without the base, an earlier finding has already made the verdict unknown.
	if !c.baseKnown {
		return
	}

	if !c.saysWhetherDirty() {
		c.addForRepo(codes.WorkUnverified, Unknown,
			"The snapshot does not say whether there was uncommitted work, and it has no records.").
			WithRemedy("Check %s against the notes.", c.view.Suggest("status"))
		return
	}
	c.reportIgnoredKeyFiles(ctx)
}

// saysWhetherDirty reports whether the snapshot has the field git.dirty.
func (c *comparison) saysWhetherDirty() bool { return c.described != nil && c.described.Dirty != nil }

// mayHaveBeenDirty reports whether the snapshot leaves it possible that there was uncommitted work.
func (c *comparison) mayHaveBeenDirty() bool { return !c.saysWhetherDirty() || *c.described.Dirty }

// hasWorkVanished reports whether the files are now just as in the base, so that
// no work can be among them. In another clone, which never had the work, it is false.
func (c *comparison) hasWorkVanished() bool {
	return c.baseKnown && len(c.committed) == 0 && c.MovedTo == "" && !c.Survey.IsDirty(c.view)
}

// reportVanishedWork points to the newest stash that was made on the base, or else reports the work as lost.
func (c *comparison) reportVanishedWork(ctx context.Context) {
	stashes, err := c.view.Stashes(ctx)
	c.reportGitError(err)

	for n, stash := range stashes {
		if len(stash.Parents) == 0 || stash.Parents[stashBaseParent] != c.base {
			continue
		}
		name := stashName(n)
		c.addForRepo(codes.WorkStashed, Diverged,
			"The tree is now clean, and %s was made on the recorded commit, so the work is probably there.", name).
			WithRemedy("See %s.", c.view.Suggest("stash show -p '%s'", name))
		return
	}
	c.addForRepo(codes.WorkLost, Diverged,
		"The tree is now clean, with no new edit in HEAD and no stash made on the recorded commit. %s", noCopySaved)
}

// reportIgnoredKeyFiles reports the key files that git neither tracks nor lists, and so cannot compare.
func (c *comparison) reportIgnoredKeyFiles(ctx context.Context) {
	for _, path := range c.report.Keys {
		isFileHere := c.repoOf(path) == c.view.Path && c.Tree.Look(path).Kind == changes.Regular
		if !isFileHere || c.isUncommitted(path) || c.isClean(ctx, path) {
			continue
		}
		c.add(codes.WorkUnverified, Unknown,
			"Key file %s is not tracked by git and has no records, so it cannot be compared.", message.Code(path)).
			In(path)
	}
}
