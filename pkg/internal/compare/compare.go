// Package compare sets a snapshot beside its workspace as that is now. It gathers
// what package drift needs for the findings, and builds the diff from drift's report.
package compare

import (
	"context"
	"sync"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/drift"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Drift says what has happened since a snapshot, whose body has the given outline.
// Trouble with git is a finding, so it fails only if ctx has ended.
func Drift(
	ctx context.Context, s *session.Session, snap *catalog.Snapshot, outline *protocol.Outline,
) (*drift.Report, error) {
	in := inputFor(s, snap)
	in.WrittenKeys = keyfiles.Written(outline)
	in.Task = sync.OnceValue(func() drift.Task { return taskOf(s.Catalog, snap) })

	// A body that was amended may name key files that the records lack.
	hasPaths := len(outline.KeyFiles) > 0 || snap.Meta.Spec != ""
	if hasPaths && (in.State == nil || s.Catalog.Amended(snap)) {
		s.Checkout.PrefetchTracked(ctx)
		in.ResolveKeys = func(gone []string) keyfiles.Found {
			return keyfiles.AtPickup(ctx, s.Checkout, snap.Meta, in.WrittenKeys, gone)
		}
	}
	return run(ctx, s, in)
}

func inputFor(s *session.Session, snap *catalog.Snapshot) drift.Input {
	in := drift.Input{
		Ref:           snap.Ref(),
		Meta:          snap.Meta,
		State:         s.Catalog.State(snap.ID, snap.Meta),
		Load:          s.Catalog.Object,
		HasStagedCopy: func(f work.File) bool { return s.Catalog.HasStagedCopy(snap.ID, f) },
	}
	in.RecordsUnread = s.Catalog.RecordsErr() != nil
	if recorded := snap.Meta.Workspace; recorded != "" && !s.Location.IsRoot(recorded) {
		in.MovedTo = s.Location.Root
	}
	return in
}

func run(ctx context.Context, s *session.Session, in drift.Input) (*drift.Report, error) {
	in.Survey = s.Checkout.SurveyWith(ctx, drift.MemberPaths(in.Meta, in.State))
	report := drift.Compare(ctx, in)
	report.Recorded = in.State
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return report, nil
}

// WarnOfLostOutside names the saved work that is gone, and that no verdict counts because
// it lies outside the task's share.
func WarnOfLostOutside(s *session.Session, snap *catalog.Snapshot, report *drift.Report) {
	if len(report.LostOutside) == 0 {
		return
	}
	s.Warnings.Add(codes.OutsideShareLost, "work outside this task's share is gone: %s",
		prose.Codes(report.LostOutside)).
		WithRemedy("`handoff restore %s -- PATH...` puts it back", prose.Arg(snap.Ref()))
}
