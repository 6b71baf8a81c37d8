package drift

import (
	"bytes"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// This file proves that edits have survived a move of HEAD. Each proof is a three-way
// merge. Where one fails, a finding stays as bad as it is, and where it is not tried, that is unknown.

// The bounds on the proofs of one comparison, each of which costs a call of git.
const (
	maxProofs      = 200
	maxMergesAsked = 20
	maxProofBytes  = 1 << 20
)

// proof is the outcome of an attempt to prove something. The least of several is that of them all, and
// the greatest that of any one.
type proof int

const (
	failed  proof = iota
	untried       // it is past a bound, or git lacks what it needs
	proved
)

func provedIf(holds bool) proof {
	if holds {
		return proved
	}
	return failed
}

// whyUntried completes a sentence that says what was not checked.
const whyUntried = "was not checked, as it is past a limit or git lacks the content"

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

// leadsTo proves that applying an edit to the version onto gives the version result.
func (c *comparison) leadsTo(ctx context.Context, edit git.Change, onto, result git.Object) proof {
	if result == edit.To && (onto == edit.From || onto == edit.To) {
		return proved
	}
	isSubmodule := edit.From.Mode == git.Submodule || edit.To.Mode == git.Submodule
	if result.ID == "" || isSubmodule || result.Mode != mergedMode(edit.From.Mode, edit.To.Mode, onto.Mode) {
		return failed
	}
	if result == edit.From {
		return failed
	}

	texts, ok := c.readObjects(ctx, edit.From, onto, edit.To, result)
	if !ok {
		return untried
	}
	merged, ok := patch.Merge(texts[0], texts[1], texts[2])
	return provedIf(ok && bytes.Equal(merged, texts[3]))
}

// editsAreIntact proves that a file is now its saved work, merged with what new commits
// have brought and nothing else.
func (c *comparison) editsAreIntact(ctx context.Context, file changes.File, now changes.Content) proof {
	isMergeable := file.Kind == changes.Regular && now.Kind == changes.Regular && file.Conversion == ""
	if !isMergeable || file.OnlyStaged() || len(c.newCommits) == 0 || now.Is(file.Base) {
		return failed
	}
	head := c.headVersion(ctx, file)
	if head == file.Base || head.ID == "" || now.Mode() != mergedMode(file.Base.Mode, file.Mode(), head.Mode) {
		return failed
	}
	if max(file.Size, now.Size) > maxProofBytes {
		return untried
	}
	if !file.Saved {
		return failed
	}

	texts, ok := c.readObjects(ctx, file.Base, head)
	saved, loadErr := c.Load(file.SHA256)
	current, readErr := c.Tree.Read(file.Name())
	if !ok || loadErr != nil || readErr != nil {
		return untried
	}
	merged, ok := patch.Merge(patch.AsCheckedOut(texts[0], saved), patch.AsCheckedOut(texts[1], saved), saved)
	return provedIf(ok && bytes.Equal(merged, current))
}

// headVersion returns what HEAD has now of a file of the work.
func (c *comparison) headVersion(ctx context.Context, file changes.File) git.Object {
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

// lowerRewritten makes the finding on a rewritten history harmless, if that can be proved. The files must
// have been compared.
func (c *comparison) lowerRewritten(ctx context.Context) {
	if c.rewritten == nil || c.taskFilesChanged {
		return
	}
	base := git.Short(c.base)
	c.keptPatches = c.keptEachPatch(ctx)
	if c.keptPatches == proved {
		*c.rewritten = *c.forRepo(codes.HistoryRewritten, Compatible,
			"History was rebased or amended, and the changes are the same: %s is now part of %s under another id.",
			base, git.Short(c.status.Commit))
	}
	if c.keptPatches == untried {
		*c.rewritten = *c.forRepo(codes.HistoryRewritten, Unknown,
			"History was rebased or amended. Whether it has kept the changes of %s %s.", base, whyUntried).
			WithRemedy("See %s.", c.view.Suggest("range-diff %s...HEAD", base))
	}
}

// keptEachPatch proves that each commit that HEAD has lost has a new one of its own
// that makes the same edits.
func (c *comparison) keptEachPatch(ctx context.Context) proof {
	lost, err := c.view.Commits(ctx, c.status.Commit, c.base)
	c.reportGitError(err)
	if err != nil || len(lost) == git.MaxCommits {
		return untried
	}

	kept := proved
	unmatched := slices.Clone(c.newCommits)
	for _, old := range lost {
		if old.StoreOnly {
			continue
		}
		// The match may be among the commits that were not read.
		found := failed
		if len(c.newCommits) == git.MaxCommits {
			found = untried
		}
		for at, commit := range unmatched {
			found = max(found, c.isSamePatch(ctx, old, commit))
			if found == proved {
				unmatched = slices.Delete(unmatched, at, at+1)
				break
			}
		}
		if found == failed {
			return failed
		}
		kept = min(kept, found)
	}
	return kept
}

func (c *comparison) isSamePatch(ctx context.Context, old, commit git.Commit) proof {
	// What a merge has changed is not known.
	samePath := func(a, b git.Change) bool { return a.Path == b.Path }
	same := provedIf(!old.IsMerge() && !commit.IsMerge() && slices.EqualFunc(old.Changes, commit.Changes, samePath))
	for i := 0; i < len(old.Changes) && same != failed; i++ {
		same = min(same, c.leadsTo(ctx, old.Changes[i], commit.Changes[i].From, commit.Changes[i].To))
	}
	return same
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
