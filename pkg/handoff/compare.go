package handoff

import (
	"context"
	"slices"
	"strings"
	"sync"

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

	// A body that was amended may name key files that the records lack.
	hasPaths := len(c.outline.KeyFiles) > 0 || c.snap.Meta.Spec != ""
	if hasPaths && (c.state == nil || c.Store.Texts.Amended(c.snap)) {
		c.Checkout.PrefetchTracked(ctx)
		in.ResolveKeys = func(gone []string) workspace.KeyFiles {
			return workspace.KeysAtPickup(ctx, c.Checkout, c.snap.Meta, in.WrittenKeys, gone)
		}
	}
	return c.run(ctx, in)
}

// run fills in what every comparison needs, and compares.
func (c *comparison) run(ctx context.Context, in drift.Input) (*drift.Report, error) {
	in.Ref = c.snap.Ref()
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
		WithRemedy("`handoff restore %s -- PATH...` puts it back", message.Arg(c.snap.Ref()))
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
