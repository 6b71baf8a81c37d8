package drift

import (
	"context"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// This file compares the changes that only git's index shows: a mode, and a removal by `git rm --cached`.

// compareStagedMode reports a change of mode that only the index held, and holds no longer.
func (c *comparison) compareStagedMode(ctx context.Context, file changes.File) {
	if file.StagedMode == 0 || c.gitErr != nil {
		return
	}
	entry, isUncommitted := c.status.Find(file.Name())
	if !isUncommitted {
		entry.Index = c.headVersion(ctx, file)
	}
	if entry.Index.Mode != file.StagedMode {
		stage := c.view.Suggest("update-index %s -- %s", file.ChmodFlag(), message.Arg(c.view.Local(file.Name())))
		c.addForWork(file, codes.WorkLost, Diverged, "had a change of mode only in the index, which has lost it.").
			WithRemedy("%s stages it again.", stage)
	}
}

// compareStagedRemoval reports what has become of a file's removal from the index, unless that is still staged.
func (c *comparison) compareStagedRemoval(ctx context.Context, file changes.File) {
	path := file.Name()
	if !file.WasUnindexed() || c.gitErr != nil {
		return
	}

	tracked, err := c.view.Tracked(ctx)
	c.reportGitError(err)
	_, isIndexed := slices.BinarySearch(tracked, path)
	entry, _ := c.status.Find(path)
	switch {
	case isIndexed:
		remove := c.view.Suggest("rm --cached -- %s", message.Arg(c.view.Local(path)))
		c.addForWork(file, codes.WorkLost, Diverged, "was removed from git's index at the handoff, and is back in it.").
			WithRemedy("%s stages the removal again.", remove)
	case err == nil && !entry.IsRemoved() && c.workOutcomes[path] == "":
		c.addForWork(file, codes.WorkCommitted, Compatible, "was removed from git's index, and HEAD now lacks it too.")
	}
}

// compareIndex reports the files that were removed from the index since the handoff, and are still on the disk.
func (c *comparison) compareIndex() {
	for _, entry := range c.status.Entries {
		if entry.IsRemoved() && !c.isAbsent(entry.Path) && c.wasIndexed(entry.Path) {
			c.add(codes.RemovalStaged, Compatible, "%s was removed from git's index, so a commit would delete it.",
				message.Code(entry.Path)).
				In(entry.Path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.committed)) {
		isKept := c.committed[path].To.ID == "" && c.keys.Covers(path) && !c.isAbsent(path)
		if isKept && c.workOutcomes[path] == "" && c.wasIndexed(path) {
			c.add(codes.RemovalStaged, Compatible, "Key file %s is on the disk, but HEAD no longer has it.",
				message.Code(path)).
				In(path)
		}
	}
}

// wasIndexed reports whether a file that HEAD has is known not to have been removed from the index at the handoff.
func (c *comparison) wasIndexed(path string) bool {
	if c.state == nil {
		return !c.mayHaveBeenDirty()
	}
	file := c.state.Find(path)
	if file == nil {
		return c.state.Git != nil
	}
	return file.Base.ID == "" || (file.Indexed != nil && *file.Indexed)
}
