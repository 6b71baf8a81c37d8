package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
)

// This file tells which commits are the task's, and which of the new ones build on them.

// taskStart returns the commit after which the task's own begin, or the base if it is known to have none.
// They are those that no trunk had at the handoff. On a trunk, or where none is known, those since the task's
// first handoff count too.
func (c *comparison) taskStart(ctx context.Context) string {
	if c.start != "" || c.base == "" {
		return c.start
	}

	var tips []string
	if c.state != nil && c.state.Git != nil {
		tips = c.state.Git.Trunks
	}
	isOnTrunk := git.IsTrunk(c.recordedHead().branch)
	if len(tips) == 0 && c.otherBranch != nil && !isOnTrunk {
		tips = []string{c.tipBeforeMerge(ctx)}
	}
	for _, tip := range tips {
		fork := c.forkFrom(ctx, tip)
		if fork != "" && (c.start == "" || c.holds(ctx, fork, c.start)) {
			c.start = fork
		}
	}

	if c.start == "" || isOnTrunk {
		fork := c.forkFrom(ctx, c.firstHandoffCommit(ctx))
		if fork != "" && (c.start == "" || c.holds(ctx, c.start, fork)) {
			c.start = fork
		}
	}
	c.start = cmp.Or(c.start, c.base)
	return c.start
}

// firstHandoffCommit returns the commit of the oldest ancestor, or "" if there is none or this clone lacks it.
func (c *comparison) firstHandoffCommit(ctx context.Context) string {
	revision := Described(c.Task().First, c.view).Revision()
	if revision == "" || git.IsID(revision) {
		return revision
	}
	commit, err := c.view.Resolve(ctx, revision)
	if !errors.Is(err, git.ErrUnknownCommit) {
		c.reportGitError(err)
	}
	return commit
}

// forkFrom returns the newest commit that the base shares with another, or "" if this clone has none.
func (c *comparison) forkFrom(ctx context.Context, commit string) string {
	if commit == "" || c.base == "" {
		return ""
	}
	if commit == c.base {
		return commit
	}
	fork, err := c.view.MergeBase(ctx, c.base, commit)
	if err != nil && !c.view.Lacks(ctx, commit) {
		c.reportGitError(err)
	}
	return fork
}

// buildsOnBase reports whether a commit is known to be the base, or a new one that descends from it.
func (c *comparison) buildsOnBase(commit string) bool {
	if c.onBase != nil {
		return c.onBase[commit]
	}

	// Commits of one second have no order, so the list may have to be gone through again.
	c.onBase = map[string]bool{c.base: true}
	isOnBase := func(id string) bool { return c.onBase[id] }
	for known := 0; known < len(c.onBase); {
		known = len(c.onBase)
		for _, newer := range slices.Backward(c.newCommits) {
			if slices.ContainsFunc(newer.Parents, isOnBase) {
				c.onBase[newer.ID] = true
			}
		}
	}
	return c.onBase[commit]
}
