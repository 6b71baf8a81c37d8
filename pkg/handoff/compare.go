package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// comparison sets a snapshot against the workspace as that is now.
type comparison struct {
	*session
	snap    *store.Snapshot
	outline *protocol.Outline
	// state is nil without records.
	state *changes.State
}

func (s *session) compare(snap *store.Snapshot) *comparison {
	state := s.Store.Catalog.State(snap.ID, snap.Meta)
	return &comparison{session: s, snap: snap, outline: protocol.ParseOutline(snap.Body), state: state}
}

// Drift says what has happened since the snapshot. Trouble with git is a finding, so it fails only if
// ctx has ended.
func (c *comparison) Drift(ctx context.Context) (*drift.Report, error) {
	in := drift.Input{WrittenKeys: workspace.WrittenKeys(c.outline), Task: sync.OnceValue(c.task)}

	// A body that was amended, or has come back from a reader with no tool, may name key files that the records lack.
	hasPaths := len(c.outline.KeyFiles) > 0 || c.snap.Meta.Spec != ""
	if hasPaths && (c.state == nil || c.state.KeyFiles == nil || c.Store.Texts.MayHaveChanged(c.snap)) {
		c.Checkout.PrefetchTracked(ctx)
		in.ResolveKeys = func(gone []string) workspace.KeyFiles {
			return workspace.KeysAtPickup(ctx, c.Checkout, c.snap.Meta, in.WrittenKeys, gone)
		}
	}
	return c.run(ctx, in)
}

// takeAddingCommit has a snapshot without records describe the commit that added it to git, if one did. That
// commit holds the work which was uncommitted when the notes were written.
func (c *comparison) takeAddingCommit(ctx context.Context) error {
	view := c.Checkout.Survey(ctx).Own
	if c.state != nil || view.State == nil || c.snap.Entry == nil || !c.Store.Catalog.InStore(c.snap.Entry) {
		return nil
	}
	path := protocol.StoreDir + "/" + c.snap.ID + ".md"
	objects, err := view.Tree(ctx, view.State.Commit, []string{path})
	if objects[path].ID == "" {
		return err
	}
	added, err := view.Adding(ctx, view.State.Commit, path)
	if added == "" || err != nil {
		return err
	}

	// The commit at which a clone is cut off has added the file only if it follows the recorded one.
	shallow, shallowErr := view.Repo.ShallowCommits()
	header, err := view.Header(ctx, added)
	recorded := c.snap.Meta.Git.Revision()
	followsRecorded := recorded != "" && len(header.Parents) == 1 && strings.HasPrefix(header.Parents[0], recorded)
	if followsRecorded || !slices.Contains(shallow, added) {
		c.snap.Meta.Git = &protocol.Git{Branch: view.State.Branch, Commit: added, Dirty: new(false)}
	}
	return cmp.Or(err, shallowErr)
}

// run fills in what every comparison needs, and compares.
func (c *comparison) run(ctx context.Context, in drift.Input) (*drift.Report, error) {
	in.Ref = c.ref()
	in.Meta = c.snap.Meta
	in.State = c.state
	in.Load = c.Store.Records.Object
	in.HasStagedCopy = func(f changes.File) bool { return c.Store.Catalog.HasStagedCopy(c.snap.ID, f) }
	in.RecordsUnread = c.Store.Records.Err() != nil
	if recorded := in.Meta.Workspace; recorded != "" && !c.Location.IsRoot(recorded) {
		in.MovedTo = c.Location.Root
	}
	in.Survey = c.Checkout.SurveyWith(ctx, drift.MemberPaths(in.Meta, in.State))
	return drift.Compare(ctx, in), ctx.Err()
}

// warnOfLostOutside names the saved work that is gone, and that no verdict counts because
// it lies outside the task's share.
func (c *comparison) warnOfLostOutside(report *drift.Report) {
	if len(report.LostOutside) == 0 {
		return
	}
	c.Warnings.Add(codes.OutsideShareLost, "work outside this task's share is gone: %s",
		message.Codes(report.LostOutside)).
		WithRemedy("`handoff restore %s -- PATH...` puts it back", message.Arg(c.ref()))
}

// ref returns how a command that is run where the caller is should name the snapshot.
func (c *comparison) ref() string {
	if c.Location.Root != c.call.origin.Root() && c.snap.Entry != nil && c.Store.Catalog.InStore(c.snap.Entry) {
		return c.snap.Path
	}
	return c.snap.Ref()
}

// Verdict says how a workspace stands to a handoff.
type Verdict string

// The verdicts, from best to worst.
const (
	Same       Verdict = "same"       // compared, and nothing has changed
	Compatible Verdict = "compatible" // changed, but the work and the key files are intact
	Unknown    Verdict = "unknown"    // something could not be compared
	Diverged   Verdict = "diverged"   // the notes describe a state that is gone
)

// Drift is what has happened to a workspace since a handoff.
type Drift struct {
	// Verdict is that of the worst finding.
	Verdict Verdict `json:"verdict"`
	// Findings come lost work first. A finding's severity is error if it makes
	// the verdict diverged, warning if unknown, and info if compatible.
	Findings []protocol.Finding `json:"findings"`
}

func newDrift(report *drift.Report) Drift {
	return Drift{Verdict: Verdict(report.Verdict.String()), Findings: report.Findings}
}

// Trustworthy reports whether the work and the key files were compared, and are intact. It does not
// say that the notes are right.
func (d Drift) Trustworthy() bool { return d.Verdict == Same || d.Verdict == Compatible }

// task follows a snapshot's parents as far as they can be read. It leaves the warnings on them to the caller.
func (c *comparison) task() (task drift.Task) {
	pushes := c.Store.Records.Pushes()
	seen := map[string]bool{}
	for step := c.snap; step != nil && !seen[step.ID]; step = c.Store.Lineage.Parent(step) {
		seen[step.ID] = true
		if step != c.snap {
			task.First = step.Meta
		}

		var sentTo []string
		for _, push := range pushes {
			if branch, isBranch := strings.CutPrefix(push.Ref, "refs/heads/"); isBranch && push.ID == step.ID {
				sentTo = append(sentTo, branch)
			}
		}
		if step.Meta.Workspace == protocol.SentWorkspace {
			if state := c.Store.Catalog.State(step.ID, step.Meta); state != nil {
				sentTo = append(sentTo, state.SentTo)
			}
		}
		if len(sentTo) > 0 && step.Meta.Git != nil {
			task.SentBranches = slices.Concat(task.SentBranches, sentTo, []string{step.Meta.Git.Branch})
		}
	}
	return task
}

// lackingIn compares the snapshot's work with the workspace as its child is being written, and warns of what is
// lost or elsewhere. It returns nil if the child has all of the parent's work and commits. Otherwise it lists the
// files that the child lacks, which may be none. A child answers for its parent's work.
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
	isGitFailure := func(f protocol.Finding) bool { return f.Is(codes.GitUnavailable) }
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
		file := then.Find(f.Path)
		isInDoubt := f.Is(codes.WorkStashed) || (f.Is(codes.WorkUnverified) && file != nil && file.Saved)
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
		if view.State == nil || view.State.Commit == "" {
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

func isMissing(f protocol.Finding) bool { return f.Is(codes.WorkLost) || f.Is(codes.WorkElsewhere) }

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
