package drift

import (
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// These end the message on lost work that restore has no copy of.
const (
	noCopySaved = "No copy was saved, so `handoff restore` cannot bring it back."
	noCopySent  = "No copy came on the branch, so `handoff restore` cannot bring it back."
	copyPruned  = "Its saved copy was pruned, so `handoff restore` cannot bring it back."
)

// compareWork reports what has become of each file that was uncommitted at the handoff.
func (c *comparison) compareWork(ctx context.Context) {
	respellings := c.Survey.SettleRespellings(ctx, c.state.Work)
	unchanged := c.Tree.Unchanged(c.state.Work)
	for i := range c.state.Work {
		file := &c.state.Work[i]
		if file.InAutostash && c.state.Git != nil && c.status.Operation.Autostash == c.state.Git.Autostash {
			continue
		}

		c.workOutcomes[file.Name()] = ""
		if unchanged[i] {
			c.traceIntactWork(ctx, *file)
		} else {
			c.compareChangedWork(ctx, file)
		}
		c.compareStagedMode(ctx, *file)
		c.compareStagedRemoval(ctx, *file)
	}
	for _, r := range respellings {
		c.compareRespelling(r)
	}
}

// compareRespelling reports a rename that is on the disk, and that a commit would leave out.
func (c *comparison) compareRespelling(r changes.Respelling) {
	if r.IsOnDisk && !r.IsInIndex && c.gitErr == nil {
		c.add(codes.WorkUnstaged, Compatible, "%s was renamed from %s, which git does not see on this disk.",
			message.Code(r.New), message.Code(r.Old)).
			In(r.New).WithRemedy("%s stages the rename.", c.Survey.StageCommand(r))
	}
}

// compareChangedWork looks at a file that is not known to be as it was.
func (c *comparison) compareChangedWork(ctx context.Context, file *changes.File) {
	if why := c.Survey.WhyUnplaceable(ctx, c.State, *file); why != "" && file.Saved {
		c.addForWork(*file, codes.WorkUnplaceable, Diverged, "cannot be placed here: %s.", why).
			WithRemedy("%s puts its content aside.", c.command("restore", file.Name()))
		return
	}

	now := c.currentVersion(*file)
	if c.isSameLFSObject(*file, now) {
		c.traceIntactWork(ctx, *file)
		c.reportUnfetched(*file, now)
		return
	}
	if !knownToDiffer(file.Content, now) || c.mayBeSameLFSObject(ctx, *file, now) {
		c.reportIncomparable(*file, now)
		return
	}
	if c.isCommittedAsItWas(*file) || (c.wasCheckedOutAgain(ctx, *file, now) && !file.In(file.Base)) {
		c.traceIntactWork(ctx, *file)
		return
	}
	c.report.Before[file.Name()] = Before{Content: &file.Content}
	c.traceChangedWork(ctx, *file, now)
}

// isCommittedAsItWas reports whether HEAD has a file's work and git sees no change in it, so that the disk
// differs only by how git checks it out. What a filter has taken out would be lost.
func (c *comparison) isCommittedAsItWas(file changes.File) bool {
	change, headChanged := c.committed[file.Name()]
	return headChanged && file.Is(change.To) && !c.isUncommitted(file.Name()) && !file.Conversion.MayEncrypt()
}

// traceIntactWork looks at a file that is as it was on the disk. It may have been
// committed since, or have lost a version that only the index held.
func (c *comparison) traceIntactWork(ctx context.Context, file changes.File) {
	if c.gitErr != nil {
		return
	}
	path := file.Name()

	entry, isUncommitted := c.status.Find(path)
	if file.OnlyStaged() && !file.Staged.In(entry.Index) && !c.HasStagedCopy(file) {
		c.traceStagedWork(ctx, file)
		return
	}
	if isUncommitted {
		return
	}

	// HEAD stands in for a commit that cannot be named: a merge, a very old one, or any if the base is not known.
	commit := git.Short(c.status.Commit) + " or earlier"
	if change, ok := c.committed[path]; ok && (file.In(change.To) || (file.Conversion != "" && change.To.ID != "")) {
		if found, ok := c.versionsInNewCommits().find(path, file.Content); ok {
			commit = found.place
		}
		c.reportCommitted(file, commit)
		return
	}

	// Without the base, git's silence on a file that differed from the base shows that it was committed.
	// Git is also silent on one that it now ignores.
	if !c.baseKnown && c.state.Git != nil && !file.In(file.Base) && !c.Survey.Ignores(path) {
		c.reportCommitted(file, commit)
	}
}

// traceStagedWork finds out where work went that only the index held, and holds no longer.
func (c *comparison) traceStagedWork(ctx context.Context, file changes.File) {
	path := file.Name()
	if commit, ok := c.versionsInNewCommits().find(path, *file.Staged); ok {
		c.addForWork(file, codes.WorkCommitted, Compatible, "was committed as it was staged, in %s.", commit.place)
		return
	}
	if stash, ok := c.versionsInStashes(ctx).find(path, *file.Staged); ok {
		c.addForWork(file, codes.WorkStashed, Diverged, "had edits only in the index; they are in %s.", stash.place).
			WithRemedy("%s brings them back.", c.view.Suggest("stash apply --index '%s'", stash.place))
		return
	}
	c.reportLost(file, file.Staged.Saved, "had edits only in the index; they are in no commit or stash")
}

// reportIncomparable reports a recorded file whose fingerprints show neither that it has changed
// nor that it has not. One that had no fingerprint is a blind spot, and is reported with those.
func (c *comparison) reportIncomparable(file changes.File, now changes.Content) {
	// A nested repository is recorded with permissions only if its folder was there.
	hadRepository := file.Kind == changes.Nested && file.Perm != 0
	switch {
	case hadRepository && !c.Tree.IsFolder(file.Name()):
		c.reportLost(file, file.Saved, "was a submodule or nested repository with changes, and is gone")
	case file.Known():
		c.addForWork(file, codes.WorkUnverified, Unknown, "%s, so it cannot be compared.", now.WhyUnknown())
	}
}

// isOutside reports whether a file of the work is not the task's own.
func (w *workspaceComparison) isOutside(path string) bool {
	return !w.share.Holds(path) && !w.keys.Covers(path)
}

// listWork sets the report's Work.
func (w *workspaceComparison) listWork() {
	if w.State == nil {
		return
	}
	for i := range w.State.Work {
		if path := w.State.Work[i].Name(); !w.isOutside(path) {
			w.report.Work = append(w.report.Work, path)
		}
	}
}

// addForWork makes a finding on a file of the work. Its message is the file's name and then the formatted text.
// Outside the task's share, a change counts as one of any other file.
func (c *comparison) addForWork(
	file changes.File, code codes.Code, verdict Verdict, format string, args ...any,
) *message.Finding {
	path := file.Name()
	c.workOutcomes[path] = code
	what := fmt.Sprintf(format, args...)
	if !c.isOutside(path) {
		c.taskFilesChanged = c.taskFilesChanged || verdict == Diverged
		return c.add(code, verdict, "%s %s", message.Code(path), what).In(path)
	}

	if code == codes.WorkLost {
		c.report.LostOutside = append(c.report.LostOutside, path)
	}
	if code != codes.WorkUnverified {
		code = codes.OtherFilesChanged
	}
	return c.add(code, Compatible, "%s, which is outside this task's share, %s", message.Code(path), what).In(path)
}

func (c *comparison) reportCommitted(file changes.File, commit string) {
	c.addForWork(file, codes.WorkCommitted, Compatible, "was committed as it was, in %s.", commit)
}

// reportEdited reports work that has changed further. Here and below, what says
// what has happened, as the words that follow the file's name in a sentence.
func (c *comparison) reportEdited(file changes.File, what string) {
	c.addForWork(file, codes.WorkEdited, Diverged, "%s.", what).WithRemedy("See %s.", c.command("diff", file.Name()))
}

// reportUnchecked reports work that new commits have changed, and of which a bound keeps more from being told.
func (c *comparison) reportUnchecked(file changes.File) {
	c.addForWork(file, codes.WorkUnverified, Unknown, "was changed by new commits. Whether it keeps its edits %s.",
		whyUntried).
		WithRemedy("See %s.", c.command("diff", file.Name()))
}

// reportIntact reports work that differs only by what new commits have brought. That is
// harmless, unless the notes describe the file.
func (c *comparison) reportIntact(file changes.File) {
	path := file.Name()
	verdict := Compatible
	if c.keys.Covers(path) {
		verdict = Diverged
	}
	c.addForWork(file, codes.WorkEdited, verdict, "was changed by new commits; its edits are intact.").
		WithRemedy("See %s.", c.command("diff", path))
}

// reportStashed reports work that is in a stash, and how it comes back.
func (c *comparison) reportStashed(file changes.File, what, stash string) {
	finding := c.addForWork(file, codes.WorkStashed, Diverged, "%s: its edits are in %s.", what, stash)
	if stash == autostashName {
		finding.WithRemedy("They come back when the rebase or merge ends; do not restore them before.")
		return
	}
	finding.WithRemedy("%s brings them back.", c.view.Suggest("stash apply '%s'", stash))
}

// reportLost reports work that is gone and, if restore can bring it back, how.
func (c *comparison) reportLost(file changes.File, canRestore bool, what string) {
	if !canRestore {
		c.addForWork(file, codes.WorkLost, Diverged, "%s. %s", what, c.whyNoCopy(file))
		return
	}
	c.addForWork(file, codes.WorkLost, Diverged, "%s.", what).WithRemedy("Run %s.", c.restoreCommand(file))
}

// restoreCommand returns the line that brings a file's work back, and keeps what commits have brought since.
func (c *comparison) restoreCommand(file changes.File) string {
	// Restore leaves a file outside the share unless it is named.
	var named []string
	if c.NamesFiles || c.isOutside(file.Name()) {
		named = []string{file.Name()}
	}

	// Restore writes a staged version to a file of its own, so HEAD's version is never in its way.
	_, headChanged := c.committed[file.Name()]
	switch {
	case !headChanged || file.OnlyStaged():
		return c.command("restore", named...)
	case file.Base.ID != "" && c.isAbsent(file.Name()):
		return c.command("restore --force", file.Name()) // there is nothing to merge with, or to overwrite
	}
	return c.command("restore --merge", named...)
}

func (c *comparison) whyNoCopy(file changes.File) string {
	if c.Meta.Workspace == protocol.SentWorkspace {
		return noCopySent
	}
	if file.Pruned || (file.OnlyStaged() && file.Staged.Pruned) {
		return copyPruned
	}
	return noCopySaved
}
