package drift

import (
	"bytes"
	"context"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Work that was changed further has another hash, so it is recognised by its lines.
// These bound that search, as each file in it costs a call of git.
const (
	// maxComparedBytes is the size of the largest file whose lines are compared.
	maxComparedBytes = 256 << 10
	// maxLineComparisons is how often the lines of some file's work are looked at.
	maxLineComparisons = 50
	// maxSearchedVersions is how many versions of one file are looked at, in stashes or on branches.
	maxSearchedVersions = 3
)

// lineSet holds the lines of a text that are not blank, without their outer space.
type lineSet map[string]bool

func linesOf(data []byte) lineSet {
	set := lineSet{}
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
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

func (s lineSet) hasAll(other lineSet) bool { return len(other.without(s)) == 0 }

func (s lineSet) hasAny(other lineSet) bool { return len(other.without(s)) < len(other) }

// lineEdits is what a file's work did to the base's version.
type lineEdits struct {
	base, saved    []byte
	added, removed lineSet
}

// lineEditsOf returns the lines that a file's work added and removed. It reports
// false if the work added none, or if that cannot be told within the bounds.
func (c *comparison) lineEditsOf(ctx context.Context, file changes.File) (lineEdits, bool) {
	c.lineComparisons++
	if !file.Saved || file.Conversion != "" || c.isPastLineBounds(file) {
		return lineEdits{}, false
	}

	var base []byte
	if file.Base.ID != "" {
		base = c.readBlob(ctx, file.Base.ID)
		if base == nil {
			return lineEdits{}, false
		}
	}
	// A copy that cannot be loaded counts as empty, and so as adding no line.
	saved, _ := c.Load(file.SHA256)

	before := linesOf(base)
	after := linesOf(saved)
	edits := lineEdits{base: base, saved: saved, added: after.without(before), removed: before.without(after)}
	return edits, len(edits.added) > 0
}

// isPastLineBounds reports whether the last call of lineEditsOf, which was for this file, has met a bound.
func (c *comparison) isPastLineBounds(file changes.File) bool {
	return file.Size > maxComparedBytes || c.lineComparisons > maxLineComparisons
}

// wasReplacedByCommit proves that a file's newly committed version has come in
// place of the work, as after a reset to someone else's commit. Such a version has
// none of the lines that the work added. Since the user may have rewritten those,
// it must also come from elsewhere, have all the removed lines again, or change only other places.
func (c *comparison) wasReplacedByCommit(ctx context.Context, file changes.File) proof {
	path := file.Name()
	edits, ok := c.lineEditsOf(ctx, file)
	if c.isPastLineBounds(file) {
		return untried
	}
	if !ok {
		return failed
	}
	data, err := c.Tree.Read(path)
	if err != nil {
		return untried
	}

	now := linesOf(data)
	if now.hasAny(edits.added) {
		return failed
	}
	removedAreBack := len(edits.removed) > 0 && now.hasAll(edits.removed)
	_, changesOtherPlaces := patch.Merge(patch.AsCheckedOut(edits.base, edits.saved), data, edits.saved)
	return provedIf(removedAreBack || changesOtherPlaces || !c.mayHaveBeenCommittedHere(path))
}

// mayHaveBeenCommittedHere reports whether a new commit that changes path was made
// in this worktree. Without a reflog that cannot be ruled out.
func (c *comparison) mayHaveBeenCommittedHere(path string) bool {
	madeHere := c.view.Repo.MadeHere()
	if madeHere == nil {
		return true
	}

	for _, commit := range c.newCommits {
		if !madeHere[commit.ID] {
			continue
		}
		for _, change := range commit.Changes {
			if change.Path == path {
				return true
			}
		}
	}
	return false
}

// findWithAddedLines finds, among the newest versions of a file, one that has every line that the work added.
func (c *comparison) findWithAddedLines(ctx context.Context, file changes.File, index versionIndex) (version, bool) {
	versions := index[file.Name()]
	if len(versions) == 0 {
		return version{}, false
	}
	edits, ok := c.lineEditsOf(ctx, file)
	c.searchWasCut = c.searchWasCut || c.isPastLineBounds(file)
	if !ok {
		return version{}, false
	}

	for _, v := range versions[:min(len(versions), maxSearchedVersions)] {
		if v.object.ID != "" && linesOf(c.readBlob(ctx, v.object.ID)).hasAll(edits.added) {
			return v, true
		}
	}
	return version{}, false
}

// differsOnlyInSpace reports whether a file is known to differ from the handoff in white space
// and in nothing else. The report's Before must already have the path.
func (c *comparison) differsOnlyInSpace(ctx context.Context, path string) bool {
	before := c.report.Before[path]
	mode := before.Object.Mode
	if before.Content != nil {
		mode = before.Content.Mode()
	}
	now := c.Tree.Look(path)
	if now.Kind != changes.Regular || now.Size > maxComparedBytes || now.Mode() != mode {
		return false
	}
	c.spaceComparisons++
	if c.spaceComparisons > maxLineComparisons {
		return false
	}

	old := c.readBefore(ctx, before)
	current, err := c.Tree.Read(path)
	return err == nil && old != nil && !bytes.Equal(old, current) && patch.SameButForSpace(old, current)
}
