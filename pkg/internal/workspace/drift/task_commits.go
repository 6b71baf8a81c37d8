package drift

import (
	"cmp"
	"context"
	"errors"
	"maps"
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
	own, err := c.view.Commits(ctx, commit, c.base)
	if err != nil {
		if !c.view.Lacks(ctx, commit) {
			c.reportGitError(err)
		}
		return ""
	}

	// A straight line of commits tells the fork and the edits too. That spares a pickup two runs of git,
	// which it needs to stay within the bound of BenchmarkAgainstGitStatus.
	isBent := func(commit git.Commit) bool { return len(commit.Parents) != 1 }
	if len(own) == git.MaxCommits || slices.ContainsFunc(own, isBent) {
		fork, err := c.view.MergeBase(ctx, c.base, commit)
		c.reportGitError(err)
		return fork
	}
	if len(own) == 0 {
		return c.base
	}
	fork := own[len(own)-1].Parents[0]
	c.straightFrom[fork] = own
	return fork
}

// taskEdits returns, sorted by path, what the commits from start to the base have changed in all.
func (c *comparison) taskEdits(ctx context.Context, start string) (edits []git.Change) {
	own, isStraight := c.straightFrom[start]
	if !isStraight {
		return c.diff(ctx, start, c.base)
	}

	byPath := map[string]git.Change{}
	for _, commit := range own {
		for _, change := range commit.Changes {
			if newer, isKnown := byPath[change.Path]; isKnown {
				change.To = newer.To
			}
			byPath[change.Path] = change
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if edit := byPath[path]; edit.From != edit.To {
			edits = append(edits, edit)
		}
	}
	return edits
}

// taskCommits returns the commits from the task's start to the base, newest first.
func (c *comparison) taskCommits(ctx context.Context) []git.Commit {
	if own, isStraight := c.straightFrom[c.taskStart(ctx)]; isStraight {
		return own
	}
	own, err := c.view.Commits(ctx, c.start, c.base)
	c.reportGitError(err)
	return own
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
