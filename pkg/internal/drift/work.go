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
		case f.Kind == work.Nested:
			c.fate(f, workUnverified, Unknown, "is a submodule or nested repository that had changes; they were not recorded. Check it with `git status` there.")
		default:
			c.fate(f, workUnverified, Unknown, "was too large to hash or could not be read, so it cannot be compared.")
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
		c.fate(f, workLost, Diverged, "had edits only in the index; they are in no commit or stash. %s", c.remedy(*f.Staged))
	}
}

// workChanged finds out where a file's work went.
func (c *comparison) workChanged(f work.File, now work.Content) {
	path := string(f.Path)
	entry, uncommitted := c.Status.Find(path)
	_, inCommits := c.committed[path]
	// Reverted: what is there now holds nobody's new edits.
	reverted := now.Kind == work.Absent || now.Is(f.Base) || (!uncommitted && now.In(f.Base)) ||
		(!uncommitted && inCommits && !c.touchedBy(path))
	state := c.describeNow(f, now, reverted)
	if c.GitErr != nil {
		c.editedOrLost(f, reverted, state, "")
		return
	}
	if commit, ok := c.gained().find(path, f.Content); ok {
		c.fate(f, workCommitted, Compatible, "was committed as it was, in %s.", commit)
		c.fate(f, workEdited, Diverged, "was changed again after that commit. See %s.", c.command("diff"))
	} else if uncommitted && entry.Index != f.Base && f.Kind != work.Absent && f.In(entry.Index) && reverted {
		c.fate(f, workLost, Diverged, "%s; its edits are only in the index. %s", state, c.remedy(f.Content))
	} else if stash, ok := c.stashed().find(path, f.Content); ok {
		if !reverted {
			c.fate(f, workEdited, Diverged, "%s. See %s.", state, c.command("diff"))
		}
		c.fate(f, workStashed, Diverged, "was stashed: its edits are in %s. `git stash apply '%s'` brings them back.", stash, stash)
	} else if moved := c.renamedTo(path); moved != "" {
		c.fate(f, workEdited, Diverged, "was moved to %s. See %s.", prose.Code(moved), c.command("diff"))
	} else if commit, ok := c.onBranches(reverted).find(path, f.Content); ok {
		c.fate(f, workLost, Diverged, "%s; its edits are in %s, which HEAD lacks. %s", state, commit, c.remedy(f.Content))
	} else {
		c.editedOrLost(f, reverted, state, "; its edits are in no commit or stash")
	}
}

func (c *comparison) editedOrLost(f work.File, reverted bool, state, where string) {
	switch {
	case !reverted:
		c.fate(f, workEdited, Diverged, "%s. See %s.", state, c.command("diff"))
	case f.Kind == work.Absent:
		c.fate(f, workLost, Diverged, "was deleted at the handoff and is back. Run %s.", c.command("restore"))
	case c.MovedTo != "":
		c.fate(f, workLost, Diverged, "had uncommitted edits that this workspace lacks. %s", c.remedy(f.Content))
	case !f.Known():
		c.fate(f, workLost, Diverged, "%s. %s", state, c.remedy(f.Content))
	default:
		c.fate(f, workLost, Diverged, "%s%s. %s", state, where, c.remedy(f.Content))
	}
}

func (c *comparison) describeNow(f work.File, now work.Content, reverted bool) string {
	switch {
	case now.Kind == work.Absent:
		return "is gone"
	case reverted:
		return "is back at HEAD"
	case f.Kind == work.Absent:
		return "was deleted at the handoff and has been written anew"
	case f.SHA256 == now.SHA256 && f.Kind == now.Kind:
		return "has changed its mode"
	}
	return "was edited after the handoff"
}

func (c *comparison) remedy(content work.Content) string {
	if content.Saved {
		return "Run " + c.command("restore") + "."
	}
	return "No copy was saved, so `handoff restore` cannot bring it back."
}

// touchedBy reports whether a commit made on this line of history since the
// handoff changed the path, and so may hold the work with further edits.
func (c *comparison) touchedBy(path string) bool {
	return len(c.gained()[path]) > 0 && (c.Status.Branch == c.State.Git.Branch || c.holdsBase)
}

// commitOf names the commit that brought content in. A merge's changes are not
// listed, and neither are those of very old commits, so HEAD stands in for them.
func (c *comparison) commitOf(path string, content work.Content) string {
	if commit, ok := c.gained().find(path, content); ok {
		return commit
	}
	return git.Short(c.Status.Commit) + " or earlier"
}
