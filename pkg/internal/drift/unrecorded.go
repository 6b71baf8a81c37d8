package drift

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
)

// compareUnrecorded gets what it can from a snapshot's own fields.
func (c *comparison) compareUnrecorded() {
	switch meta := c.Meta.Git; {
	case meta != nil && meta.Dirty != nil && *meta.Dirty:
		c.add(workUnverified, Unknown, "", "There was uncommitted work at the handoff, and there are no records of it to compare with. Check `git status` and `git diff` against the notes.")
		c.workVanished()
	case c.anchored && c.mayHaveBeenDirty():
		c.add(workUnverified, Unknown, "", "The snapshot does not say whether there was uncommitted work, and it has no records. Check `git status` against the notes.")
	case c.anchored:
		c.ignoredKeyFiles()
	}
}

func (c *comparison) mayHaveBeenDirty() bool {
	return c.Meta.Git == nil || c.Meta.Git.Dirty == nil || *c.Meta.Git.Dirty
}

// workVanished reports a tree that was dirty and is clean on the same commit.
// Another clone never had the work, so there that proves nothing.
func (c *comparison) workVanished() {
	dirty := slices.ContainsFunc(c.Status.Entries, func(e git.Entry) bool { return !strings.HasPrefix(e.Path, ".agent/") })
	if !c.anchored || dirty || len(c.committed) > 0 || c.MovedTo != "" {
		return
	}
	stashes, err := c.Git.Stashes(c.ctx)
	c.gitFailed(err)
	if n := slices.IndexFunc(stashes, func(s git.Stash) bool { return len(s.Parents) > 0 && s.Parents[0] == c.Base }); n >= 0 {
		c.add(workStashed, Diverged, "", "The tree is now clean, and %s was made on the recorded commit, so the work is probably there. See `git stash show -p '%s'`.",
			stashName(n), stashName(n))
	} else {
		c.add(workLost, Diverged, "", "The tree is now clean, and no commit or stash holds the work. No copy was saved, so `handoff restore` cannot bring it back.")
	}
}

// ignoredKeyFiles reports the key files that git cannot vouch for.
func (c *comparison) ignoredKeyFiles() {
	for _, path := range c.Report.Keys {
		if _, uncommitted := c.Status.Find(path); !uncommitted && c.Tree.Look(path).Kind == work.Regular && !c.isClean(path) {
			c.add(workUnverified, Unknown, path, "Key file %s is not tracked by git and has no records, so it cannot be compared.", prose.Code(path))
		}
	}
}
