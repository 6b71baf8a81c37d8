package drift

import (
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// maxStashes bounds how many of the newest stashes are searched for missing work.
const maxStashes = 30

// autostashName is how messages name the stash that a rebase or a merge makes for itself.
const autostashName = "the autostash"

// The positions of a stash's parents. The last is there only if untracked files were stashed.
const (
	stashBaseParent = iota
	stashIndexParent
	stashUntrackedParent
)

// stashName returns git's name for a stash, counting from the newest at 0.
func stashName(n int) string { return fmt.Sprintf("stash@{%d}", n) }

// versionIndex holds, by path, the versions of files that some commits or stashes
// have, newest first. Missing work is looked for in it.
type versionIndex map[string][]version

// version is a file as one commit or stash has it.
type version struct {
	// object is zero if the file was deleted there.
	object git.Object
	// place names the commit or the stash in a message.
	place string
	// commit is the commit's id. It is empty for a stash.
	commit string
}

// indexCommits returns the versions that the commits have brought in.
func indexCommits(commits []git.Commit) versionIndex {
	index := versionIndex{}
	for _, commit := range commits {
		index.add(commit.Changes, version{place: "commit " + describeCommit(commit), commit: commit.ID})
	}
	return index
}

// add adds the version that each change has led to, with the place of source.
func (index versionIndex) add(changes []git.Change, source version) {
	for _, change := range changes {
		source.object = change.To
		index[change.Path] = append(index[change.Path], source)
	}
}

// find returns the first version that has the content at path with the same mode or,
// failing that, the first that has it with another.
func (index versionIndex) find(path string, content changes.Content) (found version, ok bool) {
	for _, v := range index[path] {
		if content.Is(v.object) {
			return v, true
		}
	}
	for _, v := range index[path] {
		if content.In(v.object) {
			return v, true
		}
	}
	return version{}, false
}

// versionsInNewCommits covers the commits that HEAD has gained since the handoff.
func (c *comparison) versionsInNewCommits() versionIndex {
	if c.inNewCommits == nil {
		c.inNewCommits = indexCommits(c.newCommits)
		c.searchWasCut = c.searchWasCut || len(c.newCommits) == git.MaxCommits
	}
	return c.inNewCommits
}

// versionsOnOtherBranches covers the commits that some branch has and HEAD lacks.
// Only the first call asks git.
func (c *comparison) versionsOnOtherBranches(ctx context.Context) versionIndex {
	if c.onOtherBranches == nil {
		commits, err := c.view.Commits(ctx, c.status.Commit, git.AllBranches)
		c.reportGitError(err)
		c.onOtherBranches = indexCommits(commits)
		c.searchWasCut = c.searchWasCut || len(commits) == git.MaxCommits
	}
	return c.onOtherBranches
}

// versionsInStashes covers the autostash and the newest stashes. Only the first call asks git.
func (c *comparison) versionsInStashes(ctx context.Context) versionIndex {
	if c.inStashes != nil {
		return c.inStashes
	}
	c.inStashes = versionIndex{}
	c.inStashes.add(c.autostashChanges(ctx), version{place: autostashName})

	stashes, err := c.view.Stashes(ctx)
	c.reportGitError(err)
	c.searchWasCut = c.searchWasCut || len(stashes) > maxStashes
	for n, stash := range stashes[:min(len(stashes), maxStashes)] {
		c.inStashes.add(c.stashChanges(ctx, stash), version{place: stashName(n)})
	}
	return c.inStashes
}

// autostashChanges returns what the autostash holds, if a rebase or a merge that is under way has made one.
func (c *comparison) autostashChanges(ctx context.Context) []git.Change {
	autostash := c.status.Operation.Autostash
	if autostash == "" {
		return nil
	}
	changes, err := c.view.StashedChanges(ctx, autostash)
	c.reportGitError(err)
	return changes
}

// stashChanges returns what a stash holds of the working tree, of the index and of
// untracked files. Its index is read only if the stash or the work had edits in the index alone.
func (c *comparison) stashChanges(ctx context.Context, stash git.Stash) []git.Change {
	if len(stash.Parents) <= stashIndexParent {
		return nil // `git stash` did not make this commit
	}
	base := stash.Parents[stashBaseParent]

	changed := c.diff(ctx, base, stash.ID)
	if len(changed) == 0 || slices.ContainsFunc(c.state.Work, changes.File.OnlyStaged) {
		changed = append(changed, c.diff(ctx, base, stash.Parents[stashIndexParent])...)
	}
	if len(stash.Parents) > stashUntrackedParent {
		changed = append(changed, c.diff(ctx, "", stash.Parents[stashUntrackedParent])...)
	}
	return changed
}

// diff compares two commits, of which "" is the empty one. An error becomes a finding.
func (c *comparison) diff(ctx context.Context, from, to string) []git.Change {
	changes, err := c.view.Diff(ctx, from, to)
	c.reportGitError(err)
	return changes
}
