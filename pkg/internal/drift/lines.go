package drift

import (
	"bytes"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/work"
)

// maxWeighed bounds the files whose lines are compared, as each asks git for a blob.
const maxWeighed = 50

// lineSet holds a text's lines that are not blank, without their outer space.
type lineSet map[string]bool

func linesOf(data []byte) lineSet {
	set := lineSet{}
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			set[string(line)] = true
		}
	}
	return set
}

func (s lineSet) without(other lineSet) lineSet {
	rest := lineSet{}
	for line := range s {
		if !other[line] {
			rest[line] = true
		}
	}
	return rest
}

// edits returns the lines that a file's work added and removed. It fails if it
// added none, or if that cannot be told.
func (c *comparison) edits(f work.File) (added, removed lineSet, ok bool) {
	if c.weighed++; !f.Saved || f.Size > maxSimilarBytes || c.weighed > maxWeighed {
		return nil, nil, false
	}
	var base []byte
	if f.Base.ID != "" {
		if base = c.contentOf(Before{}, []string{f.Base.ID}); base == nil {
			return nil, nil, false
		}
	}
	before, after := linesOf(base), linesOf(c.contentOf(Before{Content: &f.Content}, nil))
	added = after.without(before)
	return added, before.without(after), len(added) > 0
}

// replaced reports whether a file's committed version came in place of the work,
// as after a reset to someone else's commit. It has none of the added lines, and
// either has the removed ones again or was not committed in this worktree.
func (c *comparison) replaced(f work.File) bool {
	added, removed, ok := c.edits(f)
	if !ok {
		return false
	}
	data, err := c.Tree.Read(string(f.Path))
	now := linesOf(data)
	if err != nil || len(added.without(now)) < len(added) {
		return false
	}
	if c.madeHere == nil {
		c.madeHere = c.Repo.MadeHere()
	}
	committedHere := c.madeHere == nil || slices.ContainsFunc(c.commits, func(commit git.Commit) bool {
		return c.madeHere[commit.ID] && slices.ContainsFunc(commit.Changes, func(change git.Change) bool { return change.Path == string(f.Path) })
	})
	return !committedHere || (len(removed) > 0 && len(removed.without(now)) == 0)
}

// stashedWithMore finds a stash whose version of a file has every line that the
// work added. It looks only if wanted.
func (c *comparison) stashedWithMore(f work.File, wanted bool) (stash string, ok bool) {
	versions := c.stashed()[string(f.Path)]
	if !wanted || len(versions) == 0 {
		return "", false
	}
	added, _, ok := c.edits(f)
	for _, seen := range versions[:min(len(versions), 3)] {
		if ok && seen.object.ID != "" && len(added.without(linesOf(c.contentOf(Before{}, []string{seen.object.ID})))) == 0 {
			return seen.place, true
		}
	}
	return "", false
}
