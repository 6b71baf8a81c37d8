package drift

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol/codes"
)

// maxVersions bounds how many versions of one file are compared.
const maxVersions = 100

// reportUndone makes a finding for each file that has lost edits of the task's commits, and proves that none
// has. It looks only at the versions of files, so it does not matter by what command an edit was undone.
func (t *task) reportUndone(ctx context.Context) (kept proof) {
	edits := t.editsOfChangedFiles(ctx)
	if len(edits) == 0 {
		return proved
	}
	base := t.history.base
	ofTask := indexCommits(t.commits(ctx, t.start, base))
	since := t.versionsWithMerges(ctx, edits)

	kept = proved
	for _, edit := range edits {
		switch t.wasUndone(ctx, edit, ofTask[edit.Path], since[edit.Path]) {
		case proved:
			t.addFor(edit.Path, codes.CommitsUndone, Diverged,
				"%s has lost edits that the task's commits (%s..%s) made to it.", git.Short(t.start), git.Short(base)).
				WithRemedy("See %s.", t.command("diff", edit.Path))
			kept = failed
		case untried:
			t.addFor(edit.Path, codes.WorkUnverified, Unknown,
				"%s has changed. Whether it keeps the edits of the task's commits %s.", whyUntried).
				WithRemedy("See %s.", t.command("diff", edit.Path))
			kept = min(kept, untried)
		}
	}
	return kept
}

// editsOfChangedFiles returns what the task's commits did to those of its files that have changed since.
// Work that is not intact has its finding already. It asks git nothing if no other file has changed.
func (t *task) editsOfChangedFiles(ctx context.Context) []git.Change {
	changed := map[string]bool{}
	for path := range t.report.Before {
		_, isLeftOut := slices.BinarySearch(t.status.NotCheckedOut, path)
		isReported := t.work.has(path) && t.work.intact[path] != proved
		if !t.isOfMember(path) && !t.isOutside(path) && !isReported && (!isLeftOut || t.history.hasChanged(path)) {
			changed[path] = true
		}
	}
	if len(changed) == 0 || t.findStart(ctx) == t.history.base {
		return nil
	}
	isOther := func(edit git.Change) bool { return !changed[edit.Path] || isOfSubmodule(edit) }
	return slices.DeleteFunc(t.diff(ctx, t.start, t.history.base), isOther)
}

// versionsWithMerges returns the versions of the new commits, with what the first merges of the base with other
// history have made of the edited files. It is empty unless it can be told which commits build on the base.
func (t *task) versionsWithMerges(ctx context.Context, edits []git.Change) versionIndex {
	if !t.history.holdsBase || t.history.isCut() {
		return nil
	}

	paths := lists.Map(edits, func(edit git.Change) string { return edit.Path })
	commits := slices.Clone(t.history.newCommits)
	asked := 0
	isBeside := func(id string) bool { return !t.history.buildsOnBase[id] }
	for i, commit := range slices.Backward(commits) {
		if asked == maxMergesAsked || isBeside(commit.ID) || !slices.ContainsFunc(commit.Parents, isBeside) {
			continue
		}
		asked++
		objects, err := t.view.Tree(ctx, commit.ID, paths)
		if err != nil {
			t.reportGitError(err)
			return nil
		}
		for _, path := range paths {
			commits[i].Changes = append(commits[i].Changes, git.Change{Path: path, To: objects[path]})
		}
	}
	return indexCommits(commits)
}

// wasUndone proves that a file, under its old name or a new one, has lost an edit of the task's commits.
// It is given the file's versions in those commits, and in the new ones.
func (t *task) wasUndone(ctx context.Context, edit git.Change, ofTask, since []version) proof {
	path := cmp.Or(t.work.renames.find(ctx, edit.Path), edit.Path)
	now, text, isKnown := t.versionNow(ctx, path)
	mayHaveNewName := t.disk.lacks(path) && t.work.renames.isCut
	if !isKnown || mayHaveNewName {
		return untried
	}

	// These mean what the fields of a [patch.History] mean.
	earlier := lists.Map(ofTask, func(v version) git.Object { return v.object })
	var beside, later []git.Object
	for _, v := range slices.Backward(since) {
		if !t.history.buildsOnBase[v.commit.ID] {
			beside = append(beside, v.object)
		} else if path == edit.Path {
			later = append(later, v.object)
		}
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
		return provedIf(slices.ContainsFunc(beside, isNow))
	case text == nil:
		later = append(later, now)
	}

	later = slices.Compact(later)
	objects := slices.Concat([]git.Object{edit.From, edit.To}, earlier, beside, later)
	if len(objects) > maxVersions {
		return untried
	}
	texts, ok := t.contents.readObjects(ctx, objects...)
	if !ok {
		return untried
	}

	textOf := func(object git.Object) []byte { return texts[object.ID] }
	versions := patch.History{
		Start:   textOf(edit.From),
		Edited:  textOf(edit.To),
		Earlier: lists.Map(earlier, textOf),
		Beside:  lists.Map(beside, textOf),
		Later:   lists.Map(later, textOf),
	}
	if text != nil {
		versions.Later = append(versions.Later, text)
	}
	return provedIf(versions.HasUndoneEdit())
}

// versionNow returns what git would store of a file now, and its text if only the disk has that. Of work, which
// holds further edits, it returns HEAD's version. It reports false if that cannot be told within the bounds.
func (t *task) versionNow(ctx context.Context, path string) (object git.Object, text []byte, ok bool) {
	entry, isListed := t.status.Find(path)
	change, isCommitted := t.history.committed[path]
	switch {
	case t.disk.lacks(path) && !slices.Contains(t.status.NotCheckedOut, path):
		return git.Object{}, nil, true
	case isCommitted && change.To.ID != "" && (!isListed || t.work.intact[path] == proved):
		return change.To, nil, true
	case isListed && !entry.Unstaged && entry.Index.ID != "":
		return entry.Index, nil, true
	}

	now := t.disk.hash(path, 0)
	conversions, err := t.view.Conversions(ctx, []string{path})
	t.reportGitError(err)
	if now.SHA256 == "" || err != nil {
		return git.Object{}, nil, false
	}
	object = git.Object{Mode: now.Mode(), ID: now.Blobs[0]}
	if t.status.IgnoresModes && entry.Index.ID != "" {
		object.Mode = entry.Index.Mode
	}

	switch conversions[path] {
	case "":
		if now.Size > maxProofBytes {
			return object, nil, true
		}
		text, err = t.disk.Read(path)
		return object, append([]byte{}, text...), err == nil
	case git.LFS:
		text = git.LFSPointer(now.SHA256, now.Size)
		object.ID = t.view.Format().BlobID(text)
		return object, text, true
	}
	// The lines on the disk are not those that git stores, so only a whole version can be recognised.
	object.ID = t.view.CleanedIDs(ctx, []string{path})[path]
	return object, nil, object.ID != ""
}
