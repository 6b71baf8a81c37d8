package drift

import (
	"bytes"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/patch"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// This file proves that edits have survived a move of HEAD. Each proof is a three-way
// merge, and where there is none, a finding stays as bad as it is.

// The bounds on the proofs of one comparison, each of which costs a call of git.
const (
	maxProofs      = 200
	maxMergesAsked = 20
	maxProofBytes  = 1 << 20
)

// trunkNames are the usual names of a branch that tasks are merged into.
var trunkNames = []string{"main", "master", "trunk", "develop"}

// readObjects returns the content of files in git, of which an absent one is empty. It
// reports false if one cannot be read within the bounds.
func (c *comparison) readObjects(ctx context.Context, objects ...git.Object) (contents [][]byte, ok bool) {
	c.proofs++
	if c.proofs > maxProofs {
		return nil, false
	}

	var ids []string
	for _, object := range objects {
		if object.ID != "" {
			ids = append(ids, object.ID)
		}
	}
	blobs := map[string][]byte{"": nil}
	c.reportGitError(c.view.Blobs(ctx, ids, maxProofBytes, func(id string, data []byte) { blobs[id] = data }))

	for _, object := range objects {
		data, found := blobs[object.ID]
		if !found {
			return nil, false
		}
		contents = append(contents, data)
	}
	return contents, true
}

// mergedMode returns the mode that a file has after an edit from one mode to another is
// applied to it.
func mergedMode(from, to, onto git.Mode) git.Mode {
	if from == to {
		return onto
	}
	return to
}

// leadsTo reports whether applying an edit to the version onto gives the version result.
func (c *comparison) leadsTo(ctx context.Context, edit git.Change, onto, result git.Object) bool {
	if result == edit.To && (onto == edit.From || onto == edit.To) {
		return true
	}
	if result.ID == "" || result.Mode != mergedMode(edit.From.Mode, edit.To.Mode, onto.Mode) {
		return false
	}

	texts, ok := c.readObjects(ctx, edit.From, onto, edit.To, result)
	if !ok {
		return false
	}
	merged, ok := patch.Merge(texts[0], texts[1], texts[2])
	return ok && bytes.Equal(merged, texts[3])
}

// editsAreIntact reports whether a file is now its saved work, merged with what new commits
// have brought and nothing else.
func (c *comparison) editsAreIntact(ctx context.Context, file work.File, now work.Content) bool {
	isMergeable := file.Saved && file.Kind == work.Regular && now.Kind == work.Regular && file.Conversion == ""
	if !isMergeable || file.OnlyStaged() || len(c.newCommits) == 0 {
		return false
	}
	head := c.headVersion(ctx, file)
	if head == file.Base || head.ID == "" || now.Mode() != mergedMode(file.Base.Mode, file.Mode(), head.Mode) {
		return false
	}

	texts, ok := c.readObjects(ctx, file.Base, head)
	saved, loadErr := c.Load(file.SHA256)
	current, readErr := c.Tree.Read(file.Name())
	if !ok || loadErr != nil || readErr != nil {
		return false
	}
	merged, ok := patch.Merge(patch.AsCheckedOut(texts[0], saved), patch.AsCheckedOut(texts[1], saved), saved)
	return ok && bytes.Equal(merged, current)
}

// headVersion returns what HEAD has now of a file of the work.
func (c *comparison) headVersion(ctx context.Context, file work.File) git.Object {
	if change, changed := c.committed[file.Name()]; changed {
		return change.To
	}
	if !file.InAutostash {
		return file.Base
	}

	// An autostash was made on another commit than the recorded one.
	objects, err := c.view.Tree(ctx, c.status.Commit, []string{file.Name()})
	c.reportGitError(err)
	return objects[file.Name()]
}

// lowerOnProof makes the findings on a rewritten history and on another branch harmless,
// if that can be proved. The files must have been compared.
func (c *comparison) lowerOnProof(ctx context.Context) {
	if c.rewritten != nil && !c.taskFilesChanged && c.keptEachPatch(ctx) {
		*c.rewritten = *c.forRepo(codes.HistoryRewritten, Compatible,
			"History was rebased or amended, and the changes are the same: %s is now part of %s under another id.",
			git.Short(c.base), git.Short(c.status.Commit))
	}
	if c.otherBranch != nil && c.looksMerged(ctx) {
		finding := c.forRepo(codes.BranchChanged, Compatible,
			"Branch %s is checked out, and holds the commits and the work of %s: the task looks merged.",
			prose.Code(c.status.Branch), prose.Code(c.recordedHead().branch))
		*c.otherBranch = *finding.WithRemedy("If it is finished, run %s.", c.command("done"))
	}
}

// keptEachPatch reports whether each commit that HEAD has lost has a new one of its own
// that makes the same edits.
func (c *comparison) keptEachPatch(ctx context.Context) bool {
	lost, err := c.view.Commits(ctx, c.status.Commit, c.base)
	c.reportGitError(err)
	if err != nil || len(lost) == git.MaxCommits {
		return false
	}

	unmatched := slices.Clone(c.newCommits)
	for _, old := range lost {
		if old.StoreOnly {
			continue
		}
		at := slices.IndexFunc(unmatched, func(commit git.Commit) bool { return c.isSamePatch(ctx, old, commit) })
		if at < 0 {
			return false
		}
		unmatched = slices.Delete(unmatched, at, at+1)
	}
	return true
}

func (c *comparison) isSamePatch(ctx context.Context, old, commit git.Commit) bool {
	samePath := func(a, b git.Change) bool { return a.Path == b.Path }
	sameEdit := func(a, b git.Change) bool { return c.leadsTo(ctx, a, b.From, b.To) }

	// What a merge has changed is not known.
	return !old.IsMerge && !commit.IsMerge &&
		slices.EqualFunc(old.Changes, commit.Changes, samePath) &&
		slices.EqualFunc(old.Changes, commit.Changes, sameEdit)
}

// looksMerged reports whether the task has been merged or squashed into the current branch.
// A branch that was only made from the task's holds all of it too, and does not count.
func (c *comparison) looksMerged(ctx context.Context) bool {
	hadWork, isCommitted := c.workIsCommitted()
	if !isCommitted {
		return false
	}
	if c.ancestry == headLacksBase {
		edits, isHeld := c.headHoldsEdits(ctx)
		return isHeld && (edits > 0 || hadWork)
	}
	if c.ancestry != headHoldsBase || slices.Contains(trunkNames, c.recordedHead().branch) {
		return false
	}

	merges, err := c.view.Repo.MergesInto(c.status.Branch, c.Meta.Created)
	c.reportGitError(err)
	if hadWork {
		return len(merges) > 0 || slices.Contains(trunkNames, c.status.Branch)
	}
	return slices.ContainsFunc(merges[:min(len(merges), maxMergesAsked)], func(merge git.Move) bool {
		return c.holds(ctx, merge.To, c.base) && !c.holds(ctx, merge.From, c.base)
	})
}

// workIsCommitted reports whether HEAD is known to hold all of the task's uncommitted work.
func (c *comparison) workIsCommitted() (hadWork, isCommitted bool) {
	if c.state == nil {
		return false, !c.mayHaveBeenDirty()
	}
	for _, file := range c.state.Work {
		path := file.Name()
		if c.isOutside(path) || file.Hidden {
			continue
		}
		if c.isUncommitted(path) || (c.workOutcomes[path] != codes.WorkCommitted && !c.intact[path]) {
			return true, false
		}
		hadWork = true
	}
	return hadWork, true
}

// headHoldsEdits reports whether HEAD's tree has all the edits of the commits that only the base
// has, and counts the files of those. A file that was committed with its work has them.
func (c *comparison) headHoldsEdits(ctx context.Context) (edits int, isHeld bool) {
	if c.base == "" || c.status.Commit == "" {
		return 0, false
	}
	fork, err := c.view.MergeBase(ctx, c.base, c.status.Commit)
	c.reportGitError(err)
	if fork == "" {
		return 0, false
	}
	changes, err := c.view.Diff(ctx, fork, c.base)
	c.reportGitError(err)

	for _, edit := range changes {
		since, differs := c.committed[edit.Path]
		if differs && c.workOutcomes[edit.Path] != codes.WorkCommitted && !c.leadsTo(ctx, edit, since.To, since.To) {
			return 0, false
		}
	}
	return len(changes), err == nil
}

// holds reports whether a commit is known to have another in its history.
func (c *comparison) holds(ctx context.Context, commit, ancestor string) bool {
	behind, _, err := c.view.Distance(ctx, ancestor, commit)
	// Git may have collected a commit that a reflog or a state names.
	if err != nil && !c.view.Lacks(ctx, commit) && !c.view.Lacks(ctx, ancestor) {
		c.reportGitError(err)
	}
	return err == nil && behind == 0
}
