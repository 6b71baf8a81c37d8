package drift

import (
	"context"
	"fmt"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// These end the message on lost work that restore has no copy of.
const (
	noCopySaved = "No copy was saved, so `handoff restore` cannot bring it back."
	copyPruned  = "Its saved copy was pruned, so `handoff restore` cannot bring it back."
)

// compareWork reports what has become of each file that was uncommitted at the handoff.
func (c *comparison) compareWork(ctx context.Context) {
	for _, file := range c.State.Work {
		path := string(file.Path)
		c.workOutcomes[path] = ""

		now := c.fingerprint(path, file.Size)
		switch {
		case file.Equal(now):
			c.traceIntactWork(ctx, file)
		case knownToDiffer(file.Content, now):
			c.report.Before[path] = Before{Content: &file.Content}
			c.traceChangedWork(ctx, file, now)
		default:
			c.reportIncomparableWork(file)
		}
	}
}

// traceIntactWork looks at a file that is as it was on the disk. It may have been
// committed since, or have lost a version that only the index held.
func (c *comparison) traceIntactWork(ctx context.Context, file work.File) {
	if c.GitErr != nil {
		return
	}
	path := string(file.Path)

	entry, isUncommitted := c.Status.Find(path)
	if file.OnlyStaged() && !file.Staged.In(entry.Index) && !c.HasStagedCopy(file) {
		c.traceStagedWork(ctx, file)
		return
	}
	if isUncommitted {
		return
	}

	// HEAD stands in for a commit that cannot be named: a merge, a very old one, or any if the base is not known.
	commit := git.Short(c.Status.Commit) + " or earlier"
	if change, ok := c.committed[path]; ok && file.In(change.To) {
		if found, ok := c.versionsInNewCommits().find(path, file.Content); ok {
			commit = found
		}
		c.reportCommitted(file, commit)
		return
	}

	// Without the base, git's silence on a file that differed from the base shows that it was committed.
	if !c.baseKnown && c.State.Git != nil && !file.In(file.Base) {
		c.reportCommitted(file, commit)
	}
}

// traceStagedWork finds out where work went that only the index held, and holds no longer.
func (c *comparison) traceStagedWork(ctx context.Context, file work.File) {
	path := string(file.Path)
	if commit, ok := c.versionsInNewCommits().find(path, *file.Staged); ok {
		c.addForWork(file, codes.WorkCommitted, Compatible, "was committed as it was staged, in %s.", commit)
		return
	}
	if stash, ok := c.versionsInStashes(ctx).find(path, *file.Staged); ok {
		c.addForWork(file, codes.WorkStashed, Diverged, "had edits only in the index; they are in %s.", stash).
			WithRemedy("`git stash apply --index '%s'` brings them back.", stash)
		return
	}
	c.reportLost(file, file.Staged.Saved, "had edits only in the index; they are in no commit or stash")
}

// reportIncomparableWork reports a file whose fingerprints show neither that it has changed nor that it has not.
func (c *comparison) reportIncomparableWork(file work.File) {
	if file.Kind != work.Nested {
		c.addForWork(file, codes.WorkUnverified, Unknown,
			"cannot be compared: it is too large to hash, unreadable, or named like git's own folder.")
		return
	}

	// A nested repository is recorded with permissions only if its folder was there.
	hadFolder := file.Perm != 0
	if hadFolder && !c.Tree.IsFolder(string(file.Path)) {
		c.reportLost(file, file.Saved, "was a submodule or nested repository with changes, and is gone")
		return
	}
	c.addForWork(file, codes.WorkUnverified, Unknown,
		"is a submodule or nested repository that had changes; they were not recorded.").
		WithRemedy("Check it with `git status` there.")
}

// isOutside reports whether a file of the work is not the task's own.
func (c *comparison) isOutside(path string) bool { return !c.share.Holds(path) && !c.keys.Covers(path) }

// addForWork makes a finding on a file of the work. Its message is the file's name and then the formatted text.
// Outside the task's share, a change counts as one of any other file.
func (c *comparison) addForWork(
	file work.File, code codes.Code, verdict Verdict, format string, args ...any,
) *problem.Finding {
	path := string(file.Path)
	c.workOutcomes[path] = code
	what := fmt.Sprintf(format, args...)
	if !c.isOutside(path) {
		return c.add(code, verdict, "%s %s", prose.Code(path), what).In(path)
	}

	if code == codes.WorkLost {
		c.report.LostOutside = append(c.report.LostOutside, path)
	}
	if code != codes.WorkUnverified {
		code = codes.OtherFilesChanged
	}
	return c.add(code, Compatible, "%s, which is outside this task's share, %s", prose.Code(path), what).In(path)
}

func (c *comparison) reportCommitted(file work.File, commit string) {
	c.addForWork(file, codes.WorkCommitted, Compatible, "was committed as it was, in %s.", commit)
}

// reportEdited reports work that has changed further. Here and below, what says
// what has happened, as the words that follow the file's name in a sentence.
func (c *comparison) reportEdited(file work.File, what string) {
	c.addForWork(file, codes.WorkEdited, Diverged, "%s.", what).WithRemedy("See %s.", c.command("diff"))
}

// reportStashed reports work that is in a stash, and how it comes back.
func (c *comparison) reportStashed(file work.File, what, stash string) {
	finding := c.addForWork(file, codes.WorkStashed, Diverged, "%s: its edits are in %s.", what, stash)
	if stash == autostashName {
		finding.WithRemedy("They come back when the rebase or merge ends; do not restore them before.")
		return
	}
	finding.WithRemedy("`git stash apply '%s'` brings them back.", stash)
}

// reportLost reports work that is gone and, if restore can bring it back, how.
func (c *comparison) reportLost(file work.File, canRestore bool, what string) {
	if !canRestore {
		c.addForWork(file, codes.WorkLost, Diverged, "%s. %s", what, whyNoCopy(file))
		return
	}
	finding := c.addForWork(file, codes.WorkLost, Diverged, "%s.", what)

	// Restore leaves a file outside the share unless it is named.
	var named []string
	if path := string(file.Path); c.isOutside(path) {
		named = []string{path}
	}

	// Restore writes a staged version to a file of its own, so HEAD's version is never in its way.
	_, headChanged := c.committed[string(file.Path)]
	if headChanged && !file.OnlyStaged() {
		finding.WithRemedy("HEAD's version has changed too, so see %s; %s puts the saved one in its place.",
			c.command("diff"), c.command("restore --force", named...))
		return
	}
	finding.WithRemedy("Run %s.", c.command("restore", named...))
}

func whyNoCopy(file work.File) string {
	if file.Pruned || (file.OnlyStaged() && file.Staged.Pruned) {
		return copyPruned
	}
	return noCopySaved
}
