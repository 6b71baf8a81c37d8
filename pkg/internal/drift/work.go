package drift

import (
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
)

// compareWork follows each file that was uncommitted at the handoff.
func (c *comparison) compareWork() {
	for i, f := range c.State.Work {
		path := string(f.Path)
		c.fates[path] = ""
		switch now := c.current(path, f.Size); {
		case f.Equal(now):
			c.workIntact(f)
		case differs(f.Content, now):
			c.Before[path] = Before{Content: &c.State.Work[i].Content}
			c.workChanged(f, now)
		case f.Kind == work.Nested && f.Perm != 0 && !c.Tree.IsFolder(path):
			c.fate(f, workLost, Diverged, "was a submodule or nested repository with changes, and is gone. %s", c.remedy(f, f.Content))
		case f.Kind == work.Nested:
			c.fate(f, workUnverified, Unknown, "is a submodule or nested repository that had changes; they were not recorded. Check it with `git status` there.")
		default:
			c.fate(f, workUnverified, Unknown, "cannot be compared: it is too large to hash, unreadable, or named like git's own folder.")
		}
	}
}

func (c *comparison) fate(f work.File, code string, verdict Verdict, format string, args ...any) {
	c.fates[string(f.Path)] = code
	c.add(code, verdict, string(f.Path), "%s "+format, append([]any{prose.Code(string(f.Path))}, args...)...)
}

// workIntact handles a file whose content on disk is as it was.
func (c *comparison) workIntact(f work.File) {
	path := string(f.Path)
	entry, uncommitted := c.Status.Find(path)
	change, inCommits := c.committed[path]
	switch {
	case c.GitErr != nil:
	case f.OnlyStaged() && !f.Staged.In(entry.Index) && !c.SetAside(f):
		c.stagedGone(f)
	case inCommits && !uncommitted && f.In(change.To):
		c.fate(f, workCommitted, Compatible, "was committed as it was, in %s.", c.commitOf(path, f.Content))
	case !c.anchored && !uncommitted && c.State.Git != nil && !f.In(f.Base):
		c.fate(f, workCommitted, Compatible, "was committed as it was, in %s or earlier.", git.Short(c.Status.Commit))
	}
}

// stagedGone handles work that only the index held, and holds no longer.
func (c *comparison) stagedGone(f work.File) {
	path := string(f.Path)
	if commit, ok := c.gained().find(path, *f.Staged); ok {
		c.fate(f, workCommitted, Compatible, "was committed as it was staged, in %s.", commit)
	} else if stash, ok := c.stashed().find(path, *f.Staged); ok {
		c.fate(f, workStashed, Diverged, "had edits only in the index; they are in %s. `git stash apply --index '%s'` brings them back.", stash, stash)
	} else {
		c.fate(f, workLost, Diverged, "had edits only in the index; they are in no commit or stash. %s", c.remedy(f, *f.Staged))
	}
}

// workChanged finds out where a file's work went.
func (c *comparison) workChanged(f work.File, now work.Content) {
	path := string(f.Path)
	entry, uncommitted := c.Status.Find(path)
	reverted := c.reverted(f, now)
	state := describeNow(f, now, reverted)
	if c.GitErr != nil {
		c.editedOrLost(f, reverted, state, "")
		return
	}
	if commit, ok := c.gained().find(path, f.Content); ok {
		c.fate(f, workCommitted, Compatible, "was committed as it was, in %s.", commit)
		c.fate(f, workEdited, Diverged, "was changed again after that commit. See %s.", c.command("diff"))
	} else if uncommitted && entry.Index != f.Base && f.Kind != work.Absent && f.In(entry.Index) && reverted {
		c.fate(f, workLost, Diverged, "%s; its edits are only in the index. %s", state, c.remedy(f, f.Content))
	} else if stash, ok := c.stashed().find(path, f.Content); ok {
		if !reverted && uncommitted {
			c.fate(f, workEdited, Diverged, "%s. See %s.", state, c.command("diff"))
		}
		c.fate(f, workStashed, Diverged, "was stashed: its edits are in %s. %s", stash, unstash(stash))
	} else if moved := c.renamedTo(path); moved != "" {
		c.fate(f, workEdited, Diverged, "was moved to %s. See %s.", prose.Code(moved), c.command("diff"))
	} else if commit, ok := c.onBranches(reverted).find(path, f.Content); ok {
		c.fate(f, workLost, Diverged, "%s; its edits are in %s, which HEAD lacks. %s", state, commit, c.remedy(f, f.Content))
	} else if stash, ok := c.stashedWithMore(f, reverted); ok {
		c.fate(f, workStashed, Diverged, "was edited further and stashed: its edits are in %s. %s", stash, unstash(stash))
	} else {
		c.editedOrLost(f, reverted, state, "; its edits are in no commit or stash")
	}
}

// reverted reports whether what is at a path now has not grown out of the work.
func (c *comparison) reverted(f work.File, now work.Content) bool {
	path := string(f.Path)
	_, uncommitted := c.Status.Find(path)
	change, inCommits := c.committed[path]
	switch {
	case now.Kind == work.Absent, now.Is(f.Base):
		return true
	case uncommitted:
		return false
	case !inCommits:
		return now.In(f.Base)
	}
	// HEAD has another version. Only a commit on this line of history can hold
	// the work, and not if it is just what had been staged.
	onThisLine := len(c.gained()[path]) > 0 && (c.Status.Branch == c.State.Git.Branch || c.holdsBase)
	return !onThisLine || (f.Staged != nil && f.Staged.In(change.To)) || c.replaced(f)
}

func (c *comparison) editedOrLost(f work.File, reverted bool, state, where string) {
	switch {
	case !reverted:
		c.fate(f, workEdited, Diverged, "%s. See %s.", state, c.command("diff"))
	case f.Kind == work.Absent:
		c.fate(f, workLost, Diverged, "was deleted at the handoff and is back. %s", c.remedy(f, work.Content{Saved: true}))
	case c.MovedTo != "":
		c.fate(f, workLost, Diverged, "had uncommitted edits that this workspace lacks. %s", c.remedy(f, f.Content))
	case !f.Known():
		c.fate(f, workLost, Diverged, "%s. %s", state, c.remedy(f, f.Content))
	default:
		c.fate(f, workLost, Diverged, "%s%s. %s", state, where, c.remedy(f, f.Content))
	}
}

func describeNow(f work.File, now work.Content, reverted bool) string {
	switch {
	case now.Kind == work.Absent:
		return "is gone"
	case reverted:
		return "is back at HEAD"
	case f.Kind == work.Absent:
		return "was deleted at the handoff and has been written anew"
	case f.SHA256 == now.SHA256 && f.Kind == now.Kind:
		return "has changed its mode"
	case sameButLineEnds(f.Content, now):
		return "has other line ends, and is otherwise as it was"
	}
	return "was edited after the handoff"
}

// remedy names the command that brings a version of a file back.
func (c *comparison) remedy(f work.File, version work.Content) string {
	if !version.Saved {
		return "No copy was saved, so `handoff restore` cannot bring it back."
	}
	if _, baseChanged := c.committed[string(f.Path)]; baseChanged && !f.OnlyStaged() {
		return "HEAD's version has changed too, so see " + c.command("diff") + "; " + c.command("restore --force") + " puts the saved one in its place."
	}
	return "Run " + c.command("restore") + "."
}

// commitOf names the commit that brought content in. A merge's changes are not
// listed, and neither are those of very old commits, so HEAD stands in for them.
func (c *comparison) commitOf(path string, content work.Content) string {
	if commit, ok := c.gained().find(path, content); ok {
		return commit
	}
	return git.Short(c.Status.Commit) + " or earlier"
}
