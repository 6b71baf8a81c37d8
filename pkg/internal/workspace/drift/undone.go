package drift

import (
	"context"
	"maps"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// This file finds the edits of the task's commits that were undone. It looks only at the versions of
// files, so it does not matter by what command that was done.

// maxVersions bounds how many versions of one file are compared.
const maxVersions = 100

// fileHistory holds git's versions of a file that the task's commits have changed. Its fields mean what those
// of [patch.History] mean.
type fileHistory struct {
	// edit leads from before the task's commits to the base.
	edit                   git.Change
	earlier, beside, later []git.Object
}

// compareTaskCommits reports what has become of the task's commits: undone, or merged. The files must have
// been compared.
func (c *comparison) compareTaskCommits(ctx context.Context) {
	merged := c.looksMerged(ctx)
	// Where HEAD has gone another way, the finding on that says enough.
	if c.ancestry == headHoldsBase || c.keptPatches != failed || merged != failed {
		merged = min(merged, c.reportUndone(ctx))
	}
	c.reportMerged(merged)
}

// reportUndone makes a finding for each file that has lost edits of the task's commits, and proves that none has.
func (c *comparison) reportUndone(ctx context.Context) proof {
	kept := proved
	for _, history := range c.historiesOfChangedFiles(ctx) {
		path := history.edit.Path
		undone := c.wasUndone(ctx, history)
		if undone == proved {
			c.add(codes.CommitsUndone, Diverged, "%s has lost edits that the task's commits (%s..%s) made to it.",
				message.Code(path), git.Short(c.start), git.Short(c.base)).
				In(path).WithRemedy("See %s.", c.command("diff", path))
			kept = failed
		}
		if undone == untried {
			c.add(codes.WorkUnverified, Unknown, "%s has changed. Whether it keeps the edits of the task's commits %s.",
				message.Code(path), whyUntried).
				In(path).WithRemedy("See %s.", c.command("diff", path))
			kept = min(kept, untried)
		}
	}
	return kept
}

// historiesOfChangedFiles covers the task's files that both its commits and something since have changed.
// Work that is not intact has its finding already. It asks git nothing if no other file has changed.
func (c *comparison) historiesOfChangedFiles(ctx context.Context) (histories []fileHistory) {
	changed := maps.Clone(c.report.Before)
	maps.DeleteFunc(changed, func(path string, _ Before) bool {
		_, isWork := c.workOutcomes[path]
		_, isCommitted := c.committed[path]
		_, isLeftOut := slices.BinarySearch(c.status.NotCheckedOut, path)
		return c.isOfMember(path) || c.isOutside(path) || (isWork && c.intact[path] != proved) ||
			(isLeftOut && !isCommitted)
	})
	if len(changed) == 0 || c.taskStart(ctx) == c.base {
		return nil
	}

	var paths []string
	for _, edit := range c.taskEdits(ctx, c.start) {
		_, isChanged := changed[edit.Path]
		if isChanged && edit.From.Mode != git.Submodule && edit.To.Mode != git.Submodule {
			histories = append(histories, fileHistory{edit: edit})
			paths = append(paths, edit.Path)
		}
	}
	if len(paths) == 0 {
		return nil
	}

	earlier := indexCommits(c.taskCommits(ctx))
	since := c.versionsWithMerges(ctx, paths)
	for i, path := range paths {
		history := &histories[i]
		for _, v := range earlier[path] {
			history.earlier = append(history.earlier, v.object)
		}
		for _, v := range slices.Backward(since[path]) {
			if c.buildsOnBase(v.commit) {
				history.later = append(history.later, v.object)
			} else {
				history.beside = append(history.beside, v.object)
			}
		}
	}
	return histories
}

// versionsWithMerges is [comparison.versionsInNewCommits] with what the first merges of the base with other
// history have made of some files. It is empty unless it can be told which commits build on the base.
func (c *comparison) versionsWithMerges(ctx context.Context, paths []string) versionIndex {
	if c.ancestry != headHoldsBase || len(c.newCommits) == git.MaxCommits {
		return nil
	}

	commits := slices.Clone(c.newCommits)
	asked := 0
	isBeside := func(id string) bool { return !c.buildsOnBase(id) }
	for i, commit := range slices.Backward(commits) {
		if asked == maxMergesAsked || isBeside(commit.ID) || !slices.ContainsFunc(commit.Parents, isBeside) {
			continue
		}
		asked++
		objects, err := c.view.Tree(ctx, commit.ID, paths)
		c.reportGitError(err)
		if err != nil {
			return nil
		}
		for _, path := range paths {
			commits[i].Changes = append(commits[i].Changes, git.Change{Path: path, To: objects[path]})
		}
	}
	return indexCommits(commits)
}

// wasUndone proves that a file, under its old name or a new one, has lost an edit of the task's commits.
func (c *comparison) wasUndone(ctx context.Context, history fileHistory) proof {
	edit := history.edit
	path := edit.Path
	if newPath := c.renamedTo(ctx, path); newPath != "" {
		path = newPath
		history.later = nil
	}
	now, text, isKnown := c.versionNow(ctx, path)
	if !isKnown || c.isRenameInDoubt(path) {
		return untried
	}

	hasOldMode := now.ID != "" && edit.To.ID != "" && now.Mode == edit.From.Mode && now.Mode != edit.To.Mode
	isNow := func(object git.Object) bool { return object.ID == now.ID }
	switch {
	case hasOldMode:
		return proved
	case isNow(edit.To) || edit.From.ID == edit.To.ID:
		return failed
	case isNow(edit.From):
		return proved
	case now.ID == "":
		return provedIf(slices.ContainsFunc(history.beside, isNow))
	}

	if text == nil {
		history.later = append(history.later, now)
	}
	history.later = slices.Compact(history.later)
	objects := slices.Concat([]git.Object{edit.From, edit.To}, history.earlier, history.beside, history.later)
	if len(objects) > maxVersions {
		return untried
	}
	texts, ok := c.readObjects(ctx, objects...)
	if !ok {
		return untried
	}

	besideAt := 2 + len(history.earlier)
	laterAt := besideAt + len(history.beside)
	if text != nil {
		texts = append(texts, text)
	}
	return provedIf(patch.History{
		Start:   texts[0],
		Edited:  texts[1],
		Earlier: texts[2:besideAt],
		Beside:  texts[besideAt:laterAt],
		Later:   texts[laterAt:],
	}.HasUndoneEdit())
}

// versionNow returns what git would store of a file now, and its text if only the disk has that. Of work, which
// holds further edits, it returns HEAD's version. It reports false if that cannot be told within the bounds.
func (c *comparison) versionNow(ctx context.Context, path string) (object git.Object, text []byte, ok bool) {
	entry, isListed := c.status.Find(path)
	change, isCommitted := c.committed[path]
	switch {
	case c.isAbsent(path) && !slices.Contains(c.status.NotCheckedOut, path):
		return git.Object{}, nil, true
	case isCommitted && change.To.ID != "" && (!isListed || c.intact[path] == proved):
		return change.To, nil, true
	case isListed && !entry.Unstaged && entry.Index.ID != "":
		return entry.Index, nil, true
	}

	now := c.fingerprint(path, 0)
	conversions, err := c.view.Conversions(ctx, []string{path})
	c.reportGitError(err)
	if now.SHA256 == "" || err != nil {
		return git.Object{}, nil, false
	}
	object = git.Object{Mode: now.Mode(), ID: now.Blobs[0]}
	if c.status.IgnoresModes && entry.Index.ID != "" {
		object.Mode = entry.Index.Mode
	}

	switch conversions[path] {
	case "":
		if now.Size > maxProofBytes {
			return object, nil, true
		}
		text, err = c.Tree.Read(path)
		return object, append([]byte{}, text...), err == nil
	case git.LFS:
		text = git.LFSPointer(now.SHA256, now.Size)
		object.ID = c.view.Format().BlobID(text)
		return object, text, true
	}
	// The lines on the disk are not those that git stores, so only a whole version can be recognised.
	object.ID = c.view.CleanedIDs(ctx, []string{path})[path]
	return object, nil, object.ID != ""
}
