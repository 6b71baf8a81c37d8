package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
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
		start = t.forkOf(ctx, t.status.Commit, t.history.base)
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
		if fork := t.forkOf(ctx, tip, t.history.base); fork != "" && (t.start == "" || t.holds(ctx, fork, t.start)) {
			t.start = fork
		}
	}

	if t.start == "" || isOnTrunk {
		fork := t.forkOf(ctx, t.firstHandoffCommit(ctx), t.history.base)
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
