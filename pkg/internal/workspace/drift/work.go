package drift

import (
	"context"
	"fmt"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// work says what has become of each file that was uncommitted at the handoff. In its
// methods, what is the words that follow the file's name in a sentence.
type work struct {
	facts
	stashes *stashes
	search  *search
	renames *renames

	// outcomes has an entry for each file: the code of the last finding on it, or "" if there is none.
	outcomes map[string]codes.Code
	// intact holds the proof that a file differs only by what new commits have brought.
	intact map[string]proof
	// hasDiverged says that some file of the task's share has.
	hasDiverged bool
	// needsMerge says that a commit has changed a file that is not as it was, so that a plain restore refuses.
	needsMerge bool
}

func (w *work) compare(ctx context.Context) {
	respellings := w.Survey.SettleRespellings(ctx, w.records.Work)
	unchanged := w.disk.Unchanged(w.records.Work)
	for i, file := range w.records.Work {
		w.needsMerge = w.needsMerge || (!unchanged[i] && w.history.hasChanged(file.Name()))
	}
	for i, file := range w.records.Work {
		if file.InAutostash && w.records.Git != nil && w.status.Operation.Autostash == w.then.Autostash {
			continue
		}

		w.outcomes[file.Name()] = ""
		isAsItWas := unchanged[i] || w.compareChanged(ctx, file)
		if isAsItWas && w.view.Err == nil {
			w.traceUnchanged(ctx, file)
		}
		if w.view.Err == nil {
			w.compareIndexed(ctx, file)
		}
	}

	for _, r := range respellings {
		if r.IsOnDisk && !r.IsInIndex && w.view.Err == nil {
			w.addFor(r.New, codes.WorkUnstaged, Compatible,
				"%s was renamed from %s, which git does not see on this disk.", message.Code(r.Old)).
				WithRemedy("%s stages the rename.", w.Survey.StageCommand(r))
		}
	}
}

// has reports whether a path has been compared as work.
func (w *work) has(path string) bool {
	_, isWork := w.outcomes[path]
	return isWork
}

// compareChanged makes the finding on a file that is not known to be as it was. It reports
// true instead if the file differs only by how git has checked it out.
func (w *work) compareChanged(ctx context.Context, file changes.File) (isAsItWas bool) {
	path := file.Name()
	if why := w.Survey.WhyUnplaceable(ctx, w.State, file); why != "" && file.Saved {
		w.note(file, codes.WorkUnplaceable, Diverged, "cannot be placed here: %s.", why).
			WithRemedy("%s puts its content aside.", w.command("restore", path))
		return false
	}

	now := w.disk.versionOf(file)
	// What a filter has taken out of a committed file would be lost.
	isCommitted := w.history.hasChanged(path) && file.Is(w.history.committed[path].To) &&
		!w.isUncommitted(path) && !file.Conversion.MayEncrypt()
	switch {
	case w.contents.isSameLFSObject(file, now):
		w.contents.reportUnfetched(file, now)
		return true
	case !w.contents.differs(ctx, file, now):
		w.reportIncomparable(file, now)
	case isCommitted, w.contents.wasCheckedOutAgain(ctx, file, now) && !file.In(file.Base):
		return true
	default:
		w.report.Before[path] = Before{Content: &file.Content}
		w.traceChanged(ctx, file, now)
	}
	return false
}

// traceUnchanged looks at a file that is as it was on the disk. It may have been
// committed since, or have lost a version that only the index held.
func (w *work) traceUnchanged(ctx context.Context, file changes.File) {
	path := file.Name()
	entry, isUncommitted := w.status.Find(path)
	change, headChanged := w.history.committed[path]

	isCommitted := headChanged && (file.In(change.To) || (file.Conversion != "" && change.To.ID != ""))
	// Without the base, git's silence on a file that differed from the base shows that it was committed.
	// Git is also silent on one that it now ignores.
	wouldBeListed := !w.history.baseKnown && w.records.Git != nil && !file.In(file.Base) && !w.Survey.Ignores(path)

	if file.OnlyStaged() && !file.Staged.In(entry.Index) && !w.HasStagedCopy(file) {
		w.traceStaged(ctx, file)
	} else if !isUncommitted && (isCommitted || wouldBeListed) {
		// HEAD stands in for a commit that cannot be named: a merge, a very old one, or any if the base is not known.
		place := git.Short(w.status.Commit) + " or earlier"
		if found := w.history.versions.find(path, file.Content); found != nil {
			place = found.place()
		}
		w.note(file, codes.WorkCommitted, Compatible, "was committed as it was, in %s.", place)
	}
}

// traceStaged finds out where work went that only the index held, and holds no longer.
func (w *work) traceStaged(ctx context.Context, file changes.File) {
	if found := w.history.versions.find(file.Name(), *file.Staged); found != nil {
		w.note(file, codes.WorkCommitted, Compatible, "was committed as it was staged, in %s.", found.place())
	} else if found := w.stashes.versions(ctx).find(file.Name(), *file.Staged); found != nil {
		w.note(file, codes.WorkStashed, Diverged, "had edits only in the index; they are in %s.", found.stash).
			WithRemedy("%s brings them back.", w.view.Suggest("stash apply --index '%s'", found.stash))
	} else {
		w.reportLost(file, file.Staged.Saved, "had edits only in the index; they are in no commit or stash")
	}
}

// traceChanged finds out where the work of a file went that is no longer as it
// was. It looks in one place after another, and reports the first that has the work.
func (w *work) traceChanged(ctx context.Context, file changes.File, now changes.Content) {
	const whatIsUnchecked = "was changed by new commits. Whether it keeps its edits " + whyUntried

	path := file.Name()
	w.intact[path] = w.search.editsAreIntact(ctx, file, now)
	if w.intact[path] == proved {
		// That is harmless, unless the notes describe the file.
		verdict := Compatible
		if w.keys.Covers(path) {
			verdict = Diverged
		}
		w.noteWithDiff(file, codes.WorkEdited, verdict, "was changed by new commits; its edits are intact")
		return
	}
	if w.intact[path] == untried && w.stashes.versions(ctx).find(path, file.Content) == nil {
		w.noteWithDiff(file, codes.WorkUnverified, Unknown, whatIsUnchecked)
		return
	}
	reverted := w.search.isReverted(ctx, file, now)
	what := w.describeChange(ctx, file, now, reverted == proved)

	// Without git there is nowhere to look.
	if w.view.Err == nil && w.traceToKnownPlace(ctx, file, reverted == proved, what) {
		return
	}
	switch reverted {
	case failed:
		w.noteWithDiff(file, codes.WorkEdited, Diverged, what)
	case untried:
		w.noteWithDiff(file, codes.WorkUnverified, Unknown, whatIsUnchecked)
	default:
		w.traceReverted(ctx, file, what)
	}
}

// traceToKnownPlace reports work that a new commit, the index, a stash or another file has as it was.
// It reports false if none has.
func (w *work) traceToKnownPlace(ctx context.Context, file changes.File, isReverted bool, what string) bool {
	path := file.Name()
	entry, isUncommitted := w.status.Find(path)
	isInIndex := isUncommitted && file.Kind != changes.Absent && entry.Index != file.Base && file.In(entry.Index)

	if found := w.history.versions.find(path, file.Content); found != nil {
		w.note(file, codes.WorkCommitted, Compatible, "was committed as it was, in %s.", found.place())
		w.noteWithDiff(file, codes.WorkEdited, Diverged, "was changed again after that commit")
		return true
	}
	if isReverted && isInIndex {
		w.reportLost(file, file.Saved, what+"; its edits are only in the index")
		return true
	}
	if found := w.stashes.versions(ctx).find(path, file.Content); found != nil {
		if !isReverted && isUncommitted {
			w.noteWithDiff(file, codes.WorkEdited, Diverged, what)
		}
		w.reportStashed(file, "was stashed", found.stash)
		return true
	}

	newPath := w.renames.find(ctx, path)
	if newPath != "" {
		w.noteWithDiff(file, codes.WorkEdited, Diverged, "was moved to "+message.Code(newPath))
	}
	return newPath != ""
}

// traceReverted looks in the costlier places for work that would otherwise count as lost.
func (w *work) traceReverted(ctx context.Context, file changes.File, what string) {
	if w.view.Err == nil {
		if where := w.search.elsewhere(ctx, file); where != "" {
			finding := w.note(file, codes.WorkElsewhere, Diverged, "lacks its edits here; %s.", where)
			if file.Restorable() {
				finding.WithRemedy("Go on there, or bring them here with %s.", w.restoreCommand(file))
			}
			return
		}
		if found := w.search.withAddedLines(ctx, file, w.stashes.versions(ctx)); found != nil {
			w.reportStashed(file, "was edited further and stashed", found.stash)
			return
		}
	}

	// Content is found by its hash, and only with git's help.
	isRecognisable := file.Known() && (file.Conversion == "" || file.Cleaned != "")
	wasCut := w.history.isCut() || w.stashes.isCut || w.search.isCut
	switch {
	case file.Kind == changes.Absent:
		what = "was deleted at the handoff and is back"
	case w.MovedTo != "":
		what = "had uncommitted edits that this workspace lacks"
	case isRecognisable && !w.gitFailed && !wasCut:
		what += "; its edits are in no commit or stash"
	}
	w.reportLost(file, file.Restorable(), what)
}

// describeChange says how a file has changed.
func (w *work) describeChange(ctx context.Context, file changes.File, now changes.Content, isReverted bool) string {
	switch {
	case now.Kind == changes.Absent:
		return "is gone"
	case isReverted && w.isUncommitted(file.Name()):
		return "is back at the recorded commit's version"
	case isReverted:
		return "is back at HEAD"
	case file.Kind == changes.Absent:
		return "was deleted at the handoff and has been written anew"
	case file.Known() && file.SHA256 == now.SHA256 && file.Kind == now.Kind:
		return "has changed its mode"
	case sameButForLineEnds(file.Content, now):
		return "has other line ends, and is otherwise as it was"
	case w.contents.differsOnlyInSpace(ctx, file.Name()):
		return "has changed in white space only"
	}
	return "was edited after the handoff"
}

// compareIndexed reports what has become of the changes that only the index showed: a mode,
// and a removal by `git rm --cached`.
func (w *work) compareIndexed(ctx context.Context, file changes.File) {
	path := file.Name()
	entry, isUncommitted := w.status.Find(path)
	indexed := entry.Index
	if file.StagedMode != 0 && !isUncommitted {
		indexed = w.history.headVersion(ctx, file)
	}
	if file.StagedMode != 0 && indexed.Mode != file.StagedMode {
		stage := w.view.Suggest("update-index %s -- %s", file.ChmodFlag(), message.Arg(w.view.Local(path)))
		w.note(file, codes.WorkLost, Diverged, "had a change of mode only in the index, which has lost it.").
			WithRemedy("%s stages it again.", stage)
	}
	if !file.WasUnindexed() {
		return
	}

	tracked, err := w.view.Tracked(ctx)
	w.reportGitError(err)
	if _, isIndexed := slices.BinarySearch(tracked, path); isIndexed {
		remove := w.view.Suggest("rm --cached -- %s", message.Arg(w.view.Local(path)))
		w.note(file, codes.WorkLost, Diverged, "was removed from git's index at the handoff, and is back in it.").
			WithRemedy("%s stages the removal again.", remove)
	} else if err == nil && !entry.IsRemoved() && w.outcomes[path] == "" {
		w.note(file, codes.WorkCommitted, Compatible, "was removed from git's index, and HEAD now lacks it too.")
	}
}

// note makes a finding on a file of the work. Its message is the file's name and then the formatted text.
// Outside the task's share, a change counts as one of any other file.
func (w *work) note(file changes.File, code codes.Code, verdict Verdict, format string, args ...any) *message.Finding {
	path := file.Name()
	w.outcomes[path] = code
	what := fmt.Sprintf(format, args...)
	if !w.isOutside(path) {
		w.hasDiverged = w.hasDiverged || verdict == Diverged
		return w.addFor(path, code, verdict, "%s %s", what)
	}

	if code == codes.WorkLost {
		w.report.LostOutside = append(w.report.LostOutside, path)
	}
	if code != codes.WorkUnverified {
		code = codes.OtherFilesChanged
	}
	return w.addFor(path, code, Compatible, "%s, which is outside this task's share, %s", what)
}

func (w *work) noteWithDiff(file changes.File, code codes.Code, verdict Verdict, what string) {
	w.note(file, code, verdict, "%s.", what).WithRemedy("See %s.", w.command("diff", file.Name()))
}

// reportIncomparable reports a recorded file whose fingerprints show neither that it has changed
// nor that it has not. One that had no fingerprint is a blind spot, and is reported with those.
func (w *work) reportIncomparable(file changes.File, now changes.Content) {
	// A nested repository is recorded with permissions only if its folder was there.
	if file.Kind == changes.Nested && file.Perm != 0 && !w.disk.IsFolder(file.Name()) {
		w.reportLost(file, file.Saved, "was a submodule or nested repository with changes, and is gone")
	} else if file.Known() {
		w.note(file, codes.WorkUnverified, Unknown, "%s, so it cannot be compared.", now.WhyUnknown())
	}
}

// reportStashed reports work that is in a stash, and how it comes back.
func (w *work) reportStashed(file changes.File, what, stash string) {
	finding := w.note(file, codes.WorkStashed, Diverged, "%s: its edits are in %s.", what, stash)
	if stash == autostashName {
		finding.WithRemedy("They come back when the rebase or merge ends; do not restore them before.")
	} else {
		finding.WithRemedy("%s brings them back.", w.view.Suggest("stash apply '%s'", stash))
	}
}

// reportLost reports work that is gone and, if restore can bring it back, how.
func (w *work) reportLost(file changes.File, canRestore bool, what string) {
	if canRestore {
		w.note(file, codes.WorkLost, Diverged, "%s.", what).WithRemedy("Run %s.", w.restoreCommand(file))
		return
	}

	why := "No copy was saved"
	if w.Meta.Workspace == protocol.SentWorkspace {
		why = "No copy came on the branch"
	} else if file.Pruned || (file.OnlyStaged() && file.Staged.Pruned) {
		why = "Its saved copy was pruned"
	}
	w.note(file, codes.WorkLost, Diverged, "%s. %s, so `handoff restore` cannot bring it back.", what, why)
}

// restoreCommand returns the line that brings a file's work back, and keeps what commits have brought since.
func (w *work) restoreCommand(file changes.File) string {
	// Restore leaves a file outside the share unless it is named.
	var named string
	if w.NamesFiles || w.isOutside(file.Name()) {
		named = file.Name()
	}

	// Restore writes a staged version to a file of its own, so HEAD's version is never in its way.
	switch needsMerge := w.history.hasChanged(file.Name()) && !file.OnlyStaged(); {
	case !needsMerge && (named != "" || !w.needsMerge):
		return w.command("restore", named)
	case needsMerge && file.Base.ID != "" && w.disk.lacks(file.Name()):
		return w.command("restore --merge --markers", file.Name()) // a commit has deleted it, which is a conflict
	}
	return w.command("restore --merge", named)
}
