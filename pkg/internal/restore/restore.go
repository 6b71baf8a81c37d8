// Package restore puts a snapshot's saved work back. Package work plans and writes
// the files; this one chooses them, words a refusal, and holds the lock.
package restore

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/compare"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Options mean what they mean in handoff.RestoreOptions.
type Options struct {
	Paths  []string
	DryRun bool
	Force  bool
}

// Restore is a plan that loses nothing, and has yet to be applied.
type Restore struct {
	*work.Plan

	session *session.Session
	id      string
	tree    *work.Tree
}

// Prepare plans the restore of a snapshot's work, or refuses it. It changes no file
// of the work.
func Prepare(ctx context.Context, s *session.Session, snap *catalog.Snapshot, options Options) (*Restore, error) {
	state := s.Catalog.State(snap.ID, snap.Meta)
	if state == nil {
		return nil, withoutRecords(s.Catalog, snap, options.DryRun)
	}
	files, err := choose(ctx, s, snap, state, options.Paths)
	if err != nil {
		return nil, err
	}
	present, err := s.Checkout.Present(ctx, state, files)
	if err != nil {
		return nil, problem.Environment(codes.GitUnavailable,
			"nothing was restored, as git cannot say what would be lost: %w", err)
	}

	plan := present.Plan(files, s.Catalog.Object)
	if conflicts := plan.Conflicts(options.Force); len(conflicts) > 0 {
		return nil, refusal(snap, conflicts)
	}
	plan.LostStaged = slices.DeleteFunc(plan.LostStaged, func(f work.File) bool {
		return s.Catalog.HasStagedCopy(snap.ID, f)
	})
	return &Restore{Plan: plan, session: s, id: snap.ID, tree: present.Tree}, ctx.Err()
}

// withoutRecords says why there is no work to restore. It still puts the store back,
// as that much can be done.
func withoutRecords(handoffs *catalog.Catalog, snap *catalog.Snapshot, dryRun bool) error {
	if snap.Entry != nil && !dryRun {
		if err := handoffs.EnsureStore(); err != nil {
			return err
		}
	}
	if err := handoffs.RecordsErr(); err != nil {
		return problem.Refused(codes.RecordsUnreadable, "nothing was restored: %w", err)
	}
	if snap.Entry != nil && snap.Entry.Damaged() {
		return problem.NotFound(codes.NoRecords, "%s is damaged, so no saved work can be matched to it", snap.Path).
			WithRemedy("mend it, or move it away so that the vault's copy is used")
	}
	return problem.NotFound(codes.NoRecords, "%s has no saved work here: it was written without the tool "+
		"or in another clone (`handoff send` brings the work along)", snap.ID)
}

// chooseShare returns the files of the work that are the task's own, and warns if any of
// the others is lost.
func chooseShare(
	ctx context.Context, s *session.Session, snap *catalog.Snapshot, state *work.State,
) ([]work.File, error) {
	files, outside := keyfiles.NewShare(snap.Meta.Only, state).Split(state.Work)
	if len(outside) == 0 {
		return files, nil
	}

	report, err := compare.Drift(ctx, s, snap, protocol.ParseOutline(snap.Body))
	if err != nil {
		return nil, err
	}
	compare.WarnOfLostOutside(s, snap, report)
	return files, nil
}

// choose returns the files of the work that the paths cover or, for no paths, the task's share.
func choose(
	ctx context.Context, s *session.Session, snap *catalog.Snapshot, state *work.State, paths []string,
) ([]work.File, error) {
	if len(paths) == 0 {
		return chooseShare(ctx, s, snap, state)
	}
	chosen := map[work.Path]bool{}
	for _, path := range paths {
		covered := keyfiles.Select(s.Location, state.Work, path)
		if len(covered) == 0 {
			return nil, problem.NotFound(codes.NotFound, "%s is not part of the saved work", prose.Code(path)).
				WithRemedy("`handoff restore --dry-run` lists what is missing")
		}
		for _, f := range covered {
			chosen[f.Path] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(state.Work), func(f work.File) bool { return !chosen[f.Path] }), nil
}

func refusal(snap *catalog.Snapshot, conflicts []work.Step) error {
	err := problem.Refused(codes.RestoreConflict, "nothing was restored, because of %s:%s",
		prose.Count(len(conflicts), "file"), details(conflicts))
	if slices.ContainsFunc(conflicts, func(s work.Step) bool { return s.Obstacle == work.Blocked }) {
		return err.WithRemedy("Move what is in the way, and run it again.")
	}
	return err.WithRemedy("See `handoff diff %[1]s`. `handoff restore %[1]s -- PATH...` restores other files, "+
		"and --force replaces these after saving them.", prose.Arg(snap.Ref()))
}

func details(steps []work.Step) string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = prose.Code(string(s.Path)) + ": " + s.Detail
	}
	return prose.Indented(lines)
}

// Incomplete returns an error that names the work that cannot be brought back, or
// nil if there is none.
func (r *Restore) Incomplete() error {
	if len(r.Unsaved) == 0 {
		return nil
	}
	return problem.Refused(codes.WorkUnsaved, "%s cannot be restored:%s",
		prose.Count(len(r.Unsaved), "file"), details(r.Unsaved))
}
