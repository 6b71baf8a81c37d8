package handoff

import (
	"context"
	"sync"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// driftOf says what has happened since a snapshot, whose body has the given outline.
// Trouble with git is a finding, so it fails only if ctx has ended.
func driftOf(
	ctx context.Context, s *session, snap *store.Snapshot, outline *protocol.Outline,
) (*drift.Report, error) {
	in := inputFor(s, snap)
	in.WrittenKeys = workspace.WrittenKeys(outline)
	in.Task = sync.OnceValue(func() drift.Task { return taskOf(s.Store, snap) })

	// A body that was amended may name key files that the records lack.
	hasPaths := len(outline.KeyFiles) > 0 || snap.Meta.Spec != ""
	if hasPaths && (in.State == nil || s.Store.Texts.Amended(snap)) {
		s.Checkout.PrefetchTracked(ctx)
		in.ResolveKeys = func(gone []string) workspace.KeyFiles {
			return workspace.KeysAtPickup(ctx, s.Checkout, snap.Meta, in.WrittenKeys, gone)
		}
	}
	return runComparison(ctx, s, in)
}

func inputFor(s *session, snap *store.Snapshot) drift.Input {
	in := drift.Input{
		Ref:           snap.Ref(),
		Meta:          snap.Meta,
		State:         s.Store.Catalog.State(snap.ID, snap.Meta),
		Load:          s.Store.Records.Object,
		HasStagedCopy: func(f changes.File) bool { return s.Store.Catalog.HasStagedCopy(snap.ID, f) },
	}
	in.RecordsUnread = s.Store.Records.Err() != nil
	if recorded := snap.Meta.Workspace; recorded != "" && !s.Location.IsRoot(recorded) {
		in.MovedTo = s.Location.Root
	}
	return in
}

func runComparison(ctx context.Context, s *session, in drift.Input) (*drift.Report, error) {
	in.Survey = s.Checkout.SurveyWith(ctx, drift.MemberPaths(in.Meta, in.State))
	report := drift.Compare(ctx, in)
	report.Recorded = in.State
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

// warnOfLostOutside names the saved work that is gone, and that no verdict counts because
// it lies outside the task's share.
func warnOfLostOutside(s *session, snap *store.Snapshot, report *drift.Report) {
	if len(report.LostOutside) == 0 {
		return
	}
	s.Warnings.Add(codes.OutsideShareLost, "work outside this task's share is gone: %s",
		message.Codes(report.LostOutside)).
		WithRemedy("`handoff restore %s -- PATH...` puts it back", message.Arg(snap.Ref()))
}
