package drift

import (
	"context"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// compareWithoutRecords says what can be told of the work and the key files from a
// snapshot's own fields, which record only whether there was any work.
func (c *comparison) compareWithoutRecords(ctx context.Context) {
	if c.saysWhetherDirty() && *c.Meta.Git.Dirty {
		c.add(codes.WorkUnverified, Unknown,
			"There was uncommitted work at the handoff, and there are no records of it to compare with.").
			WithRemedy("Check `git status` and `git diff` against the notes.")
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
		c.add(codes.WorkUnverified, Unknown,
			"The snapshot does not say whether there was uncommitted work, and it has no records.").
			WithRemedy("Check `git status` against the notes.")
		return
	}
	c.reportIgnoredKeyFiles()
}

// saysWhetherDirty reports whether the snapshot has the field git.dirty.
func (c *comparison) saysWhetherDirty() bool { return c.Meta.Git != nil && c.Meta.Git.Dirty != nil }

// mayHaveBeenDirty reports whether the snapshot leaves it possible that there was uncommitted work.
func (c *comparison) mayHaveBeenDirty() bool { return !c.saysWhetherDirty() || *c.Meta.Git.Dirty }

// hasWorkVanished reports whether the files are now just as in the base, so that
// no work can be among them. In another clone, which never had the work, it is false.
func (c *comparison) hasWorkVanished() bool {
	if !c.baseKnown || len(c.committed) > 0 || c.MovedTo != "" {
		return false
	}

	// Changes below .agent do not count for git.dirty either.
	for _, entry := range c.Status.Entries {
		if !strings.HasPrefix(entry.Path, ".agent/") {
			return false
		}
	}
	return true
}

// reportVanishedWork points to the newest stash that was made on the base, or else reports the work as lost.
func (c *comparison) reportVanishedWork(ctx context.Context) {
	stashes, err := c.Git.Stashes(ctx)
	c.reportGitError(err)

	for n, stash := range stashes {
		if len(stash.Parents) == 0 || stash.Parents[stashBaseParent] != c.report.Base {
			continue
		}
		name := stashName(n)
		c.add(codes.WorkStashed, Diverged,
			"The tree is now clean, and %s was made on the recorded commit, so the work is probably there.", name).
			WithRemedy("See `git stash show -p '%s'`.", name)
		return
	}
	c.add(codes.WorkLost, Diverged, "The tree is now clean, and no commit or stash holds the work. %s", noCopySaved)
}

// reportIgnoredKeyFiles reports the key files that git neither tracks nor lists, and so cannot compare.
func (c *comparison) reportIgnoredKeyFiles() {
	for _, path := range c.report.Keys {
		if c.isUncommitted(path) || c.Tree.Look(path).Kind != work.Regular || c.isClean(path) {
			continue
		}
		c.add(codes.WorkUnverified, Unknown,
			"Key file %s is not tracked by git and has no records, so it cannot be compared.", prose.Code(path)).
			In(path)
	}
}
