package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// A child answers for its parent's work. This file finds what of that it was written without.

// lackingIn compares the snapshot's work with the workspace as its child is being written, and warns of what is
// lost or elsewhere. It returns nil if the child has all of the parent's work and commits. Otherwise it lists the
// files that the child lacks, which may be none.
func (c *comparison) lackingIn(ctx context.Context, child *changes.State) []changes.Path {
	then := c.state
	if then == nil || then.Folder != c.Checkout.Folder() {
		return nil
	}
	var lacking []changes.Path
	if lacksCommits(ctx, c.Checkout.Survey(ctx), then) {
		lacking = []changes.Path{}
	}
	if !slices.ContainsFunc(then.Work, func(f changes.File) bool { return !carriesOn(child, f) }) {
		return lacking
	}

	report, err := c.ofParentsWork(ctx)
	isUnsaved := func(f changes.File) bool { return !f.Restorable() }
	if err != nil || slices.ContainsFunc(report.Findings, isGitFailure) || slices.ContainsFunc(child.Work, isUnsaved) {
		lacking = []changes.Path{}
	}
	if err != nil {
		return lacking
	}

	var lines []string
	for _, f := range report.Findings {
		// A stash may be dropped later, and what was not compared may be lost, so the parent is kept for those too.
		isInDoubt := f.Is(codes.WorkStashed) || (f.Is(codes.WorkUnverified) && isSavedIn(then, f.Path))
		if f.Path != "" && (isMissing(f) || isInDoubt) {
			lacking = append(lacking, changes.Path(f.Path))
		}
		if f.Path != "" && isMissing(f) {
			lines = append(lines, f.Message)
		}
	}
	if len(lines) > 0 {
		c.Warnings.Add(codes.ParentWorkMissing, "this handoff is saved without some work of its parent, %s: %s",
			c.snap.ID, message.Joined(lines, " "))
	}
	return lacking
}

// carriesOn reports whether a state has saved a file of its parent's work, as it was or edited further.
// If all are, no comparison is needed, which spares most writes several runs of git.
func carriesOn(child *changes.State, then changes.File) bool {
	now := child.Find(then.Name())
	if now == nil || !now.Restorable() || then.OnlyStaged() || then.StagedMode != 0 {
		return false
	}
	if then.WasUnindexed() && !now.WasUnindexed() {
		return false
	}
	return now.Equal(then.Content) || (now.HasBytes() && !now.In(then.Base))
}

// lacksCommits reports whether HEAD is not known to hold the recorded commit, in any repository.
func lacksCommits(ctx context.Context, survey *changes.Survey, then *changes.State) bool {
	return slices.ContainsFunc(survey.Views(), func(view *git.View) bool {
		recorded := then.RepoOf(view.Path + "/")
		if string(recorded.Path) != view.Path || recorded.Commit == "" {
			return false
		}
		if view.State == nil {
			return true
		}
		behind, _, err := view.Distance(ctx, recorded.Commit, view.State.Commit)
		return err != nil || behind > 0
	})
}

// ofParentsWork is [comparison.Drift] for a parent, whose commands restore one file each, as the others
// have moved on.
func (c *comparison) ofParentsWork(ctx context.Context) (*drift.Report, error) {
	return c.run(ctx, drift.Input{NamesFiles: true})
}

func isSavedIn(state *changes.State, path string) bool {
	file := state.Find(path)
	return file != nil && file.Saved
}

func isMissing(f protocol.Finding) bool { return f.Is(codes.WorkLost) || f.Is(codes.WorkElsewhere) }

func isGitFailure(f protocol.Finding) bool { return f.Is(codes.GitUnavailable) }

// addParentWork adds to a snapshot's report the work of its parent that it was written without, and that is
// still missing. The snapshot's own work is not harmed by that, so these findings are compatible.
func (c *comparison) addParentWork(ctx context.Context, report *drift.Report) error {
	lacking := c.Store.Records.Lacking(c.snap.ID)
	if len(lacking) == 0 {
		return nil
	}
	parent := c.Store.Lineage.Parent(c.snap)
	if parent == nil {
		return nil
	}
	ofParent, err := c.compare(parent).ofParentsWork(ctx)
	if err != nil {
		return err
	}

	slices.Sort(lacking)
	var found []protocol.Finding
	for _, f := range ofParent.Findings {
		if _, wasLacking := slices.BinarySearch(lacking, changes.Path(f.Path)); wasLacking && isMissing(f) {
			missing := message.NewFinding(codes.ParentWorkMissing, protocol.SeverityInfo,
				"This handoff was written without work of its parent: %s", f.Message)
			found = append(found, missing.In(f.Path).Finding)
		}
	}
	report.Add(found)
	return nil
}
