package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxMergesAsked bounds how many merges are looked into.
const maxMergesAsked = 20

// task says what has become of the task's commits: whether they were rewritten, merged or undone.
// The files must have been compared.
type task struct {
	facts
	work *work
	// start is what findStart has found.
	start string
}

// reportRewritten reports a rewritten history. That is harmless if no file has diverged and it is
// proved to have the same changes, and the result is that proof.
func (t *task) reportRewritten(ctx context.Context, filesHaveDiverged bool) (kept proof) {
	if t.history.isRewritten && !filesHaveDiverged {
		kept = t.keptEachPatch(ctx)
	}

	base := git.Short(t.history.base)
	head := git.Short(t.status.Commit)
	switch {
	case kept == proved:
		t.addForRepo(codes.HistoryRewritten, Compatible,
			"History was rebased or amended, and the changes are the same: %s is now part of %s under another id.",
			base, head)
	case kept == untried:
		t.addForRepo(codes.HistoryRewritten, Unknown,
			"History was rebased or amended. Whether it has kept the changes of %s %s.", base, whyUntried).
			WithRemedy("See %s.", t.view.Suggest("range-diff %s...HEAD", base))
	case t.history.isRewritten:
		t.addForRepo(codes.HistoryRewritten, Diverged,
			"History was amended or rebased: HEAD (%s) no longer holds the recorded commit %s.", head, base).
			WithRemedy("See %s.", t.view.Suggest("range-diff %s...HEAD", base))
	}
	return kept
}

// keptEachPatch proves that each commit that HEAD has lost has a new one of its own
// that makes the same edits.
func (t *task) keptEachPatch(ctx context.Context) proof {
	lost, err := t.view.Commits(ctx, t.status.Commit, t.history.base)
	t.reportGitError(err)
	if err != nil || len(lost) == git.MaxCommits {
		return untried
	}

	kept := proved
	unmatched := slices.Clone(t.history.newCommits)
	for _, old := range withoutStoreOnly(lost) {
		// The match may be among the commits that were not read.
		found := failed
		if t.history.isCut() {
			found = untried
		}
		for at, commit := range unmatched {
			found = max(found, t.isSamePatch(ctx, old, commit))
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

func (t *task) isSamePatch(ctx context.Context, old, commit git.Commit) proof {
	// What a merge has changed is not known.
	samePath := func(a, b git.Change) bool { return a.Path == b.Path }
	same := provedIf(!old.IsMerge() && !commit.IsMerge() && slices.EqualFunc(old.Changes, commit.Changes, samePath))
	for i := 0; i < len(old.Changes) && same != failed; i++ {
		same = min(same, t.contents.leadsTo(ctx, old.Changes[i], commit.Changes[i].From, commit.Changes[i].To))
	}
	return same
}

// looksMerged proves that HEAD has the task's edits, and got them by a merge or a squash. A branch that
// was only made from the task's holds all of it too, and does not count.
func (t *task) looksMerged(ctx context.Context) proof {
	if !t.history.isOnOtherBranch || (!t.history.holdsBase && !t.history.lacksBase) {
		return failed
	}
	hadWork, merged := t.workIsCommitted()
	if merged == failed || slices.Contains(t.Task().SentBranches, t.status.Branch) {
		return failed
	}

	var start string
	switch {
	case t.history.lacksBase:
		start = t.forkFrom(ctx, t.status.Commit)
		if start == "" {
			return failed
		}
	case t.wasMergedInto(ctx, hadWork):
		start = t.findStart(ctx)
	default:
		return failed
	}

	edits := t.diff(ctx, start, t.history.base)
	if t.gitFailed || (len(edits) == 0 && !hadWork) {
		return failed
	}
	for i := 0; i < len(edits) && merged != failed; i++ {
		merged = min(merged, t.headHoldsEdit(ctx, edits[i]))
	}
	return merged
}

// workIsCommitted proves that HEAD holds all of the task's uncommitted work.
func (t *task) workIsCommitted() (hadWork bool, committed proof) {
	committed = provedIf(t.State != nil || !t.mayHaveBeenDirty())
	for _, file := range t.records.Work {
		path := file.Name()
		if t.isOutside(path) || file.Hidden {
			continue
		}
		hadWork = true
		switch {
		case t.isUncommitted(path):
			return true, failed
		case t.work.outcomes[path] != codes.WorkCommitted:
			committed = min(committed, t.work.intact[path])
		}
	}
	return hadWork, committed
}

// wasMergedInto reports whether the current branch, which holds the base, is one that the task was merged into.
func (t *task) wasMergedInto(ctx context.Context, hadWork bool) bool {
	isTrunk := git.IsTrunk(t.status.Branch)
	// Whoever takes up a handoff that came on a branch may pull that into a branch of their own.
	if git.IsTrunk(t.then.Branch) || (t.Meta.Workspace == protocol.SentWorkspace && !isTrunk) {
		return false
	}
	if (hadWork && isTrunk) || t.tipBeforeMerge(ctx) != "" {
		return true
	}

	isWork := func(change git.Change) bool { return t.records.Find(change.Path) != nil }
	return hadWork && slices.ContainsFunc(t.mergesSince(), func(merge git.Move) bool {
		return !t.view.Lacks(ctx, merge.From) && !t.view.Lacks(ctx, merge.To) &&
			slices.ContainsFunc(t.diff(ctx, merge.From, merge.To), isWork)
	})
}

// mergesSince returns the first merges and pulls into the current branch since the handoff.
func (t *task) mergesSince() []git.Move {
	merges, err := t.view.Repo.MergesInto(t.status.Branch, t.Meta.Created)
	t.reportGitError(err)
	return lists.First(merges, maxMergesAsked)
}

// tipBeforeMerge returns where the current branch was before a merge brought it the base, or "" if none did.
func (t *task) tipBeforeMerge(ctx context.Context) string {
	for _, merge := range t.mergesSince() {
		if t.holds(ctx, merge.To, t.history.base) && !t.holds(ctx, merge.From, t.history.base) {
			return merge.From
		}
	}
	return ""
}

// headHoldsEdit proves that HEAD has an edit of the task's commits, as it was or as a commit that builds
// on the base has changed it further. A file that was committed with its work has it.
func (t *task) headHoldsEdit(ctx context.Context, edit git.Change) proof {
	since, differs := t.history.committed[edit.Path]
	if !differs || t.work.outcomes[edit.Path] == codes.WorkCommitted {
		return proved
	}
	isOnBase := func(v version) bool { return t.history.buildsOnBase[v.commit.ID] }
	if since.To.ID != "" && slices.ContainsFunc(t.history.versions[edit.Path], isOnBase) {
		return proved
	}
	return t.contents.leadsTo(ctx, edit, since.To, since.To)
}

// findStart returns the commit after which the task's own begin, or the base if it is known to have none.
// They are those that no trunk had at the handoff. On a trunk, or where none is known, those since the task's
// first handoff count too.
func (t *task) findStart(ctx context.Context) string {
	if t.start != "" || t.history.base == "" {
		return t.start
	}

	tips := t.then.Trunks
	isOnTrunk := git.IsTrunk(t.then.Branch)
	if len(tips) == 0 && t.history.isOnOtherBranch && !isOnTrunk {
		tips = []string{t.tipBeforeMerge(ctx)}
	}
	for _, tip := range tips {
		if fork := t.forkFrom(ctx, tip); fork != "" && (t.start == "" || t.holds(ctx, fork, t.start)) {
			t.start = fork
		}
	}

	if t.start == "" || isOnTrunk {
		fork := t.forkFrom(ctx, t.firstHandoffCommit(ctx))
		if fork != "" && (t.start == "" || t.holds(ctx, t.start, fork)) {
			t.start = fork
		}
	}
	t.start = cmp.Or(t.start, t.history.base)
	return t.start
}

// firstHandoffCommit returns the commit of the oldest ancestor, or "" if there is none or this clone lacks it.
func (t *task) firstHandoffCommit(ctx context.Context) string {
	revision := Described(t.Task().First, t.view).Revision()
	if revision == "" || git.IsID(revision) {
		return revision
	}
	commit, err := t.view.Resolve(ctx, revision)
	if !errors.Is(err, git.ErrUnknownCommit) {
		t.reportGitError(err)
	}
	return commit
}

// forkFrom returns the newest commit that the base shares with another, or "" if this clone has none.
func (t *task) forkFrom(ctx context.Context, commit string) string {
	if commit == "" || t.history.base == "" {
		return ""
	}
	if commit == t.history.base {
		return commit
	}
	fork, err := t.view.MergeBase(ctx, t.history.base, commit)
	if err != nil && !t.view.Lacks(ctx, commit) {
		t.reportGitError(err)
	}
	return fork
}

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

	objects := slices.Concat([]git.Object{edit.From, edit.To}, earlier, beside, slices.Compact(later))
	if len(objects) > maxVersions {
		return untried
	}
	texts, ok := t.contents.readObjects(ctx, objects...)
	if !ok {
		return untried
	}

	besideAt := 2 + len(earlier)
	laterAt := besideAt + len(beside)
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
