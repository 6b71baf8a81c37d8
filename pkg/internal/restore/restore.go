// Package restore puts a snapshot's saved work back. Package work plans and writes
// the files; this one chooses them, words a refusal, and holds the lock.
package restore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// Options mean what they mean in handoff.RestoreOptions.
type Options struct {
	Paths  []string
	DryRun bool
	Force  bool
	Merge  bool
}

// Restore is a plan that loses nothing, and has yet to be applied.
type Restore struct {
	*work.Plan

	session *session.Session
	id      string
	survey  *work.Survey
	// conversions holds what git now does to the files as it stores them.
	conversions map[string]git.Conversion
	blind       []work.BlindSpot
}

// Prepare plans the restore of a snapshot's work, or refuses it. It changes no file
// of the work.
func Prepare(ctx context.Context, s *session.Session, snap *catalog.Snapshot, options Options) (*Restore, error) {
	if options.Merge && options.Force {
		return nil, problem.Usage(codes.Usage, "merging and forcing cannot both be asked for").
			WithRemedy("leave one out")
	}
	state := s.Catalog.State(snap.ID, snap.Meta)
	if state == nil {
		return nil, withoutRecords(s.Catalog, snap, options.DryRun)
	}
	chosen, err := choose(ctx, s, snap, state, options.Paths)
	if err != nil {
		return nil, err
	}
	present, err := s.Checkout.Present(ctx, state, chosen.files)
	if err != nil {
		return nil, problem.Environment(codes.GitUnavailable,
			"nothing was restored, as git cannot say what would be lost: %w", err)
	}

	plan := present.Plan(ctx, chosen.files, s.Catalog.Object, options.Force)
	r := &Restore{Plan: plan, session: s, id: snap.ID, survey: present.Survey, blind: chosen.blind}
	r.conversions = present.Conversions
	if len(options.Paths) == 0 {
		if err := r.noteIgnoredKeys(ctx, snap, state); err != nil {
			return nil, problem.Environment(codes.GitUnavailable,
				"nothing was restored, as git cannot say what is missing: %w", err)
		}
	}
	if err := r.merge(ctx, options); err != nil {
		return nil, problem.Environment(codes.GitUnavailable,
			"nothing was restored, as git cannot give a base: %w", err)
	}
	if conflicts := plan.Conflicts(options.Force); len(conflicts) > 0 {
		return nil, refusal(snap, conflicts, options.Merge)
	}
	plan.LostStaged = slices.DeleteFunc(plan.LostStaged, func(f work.File) bool {
		return s.Catalog.HasStagedCopy(snap.ID, f)
	})
	r.warnOfRespellings()
	return r, ctx.Err()
}

func (r *Restore) warnOfRespellings() {
	for _, respelling := range problem.FirstFew(r.Respellings) {
		r.session.Warnings.Add(codes.WorkUnstaged, "git does not see the rename from %s to %s on this disk",
			prose.Code(respelling.Old), prose.Code(respelling.New)).
			WithRemedy("%s stages it", r.survey.StageCommand(respelling))
	}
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

func refusal(snap *catalog.Snapshot, conflicts []work.Step, triedMerge bool) error {
	err := problem.Refused(codes.RestoreConflict, "nothing was restored, because of %s:%s",
		prose.Count(len(conflicts), "file"), prose.Indented(details(conflicts)))
	if slices.ContainsFunc(conflicts, func(s work.Step) bool { return s.Obstacle == work.Blocked }) {
		return err.WithRemedy("Move what is in the way, and run it again.")
	}

	ways := "`handoff restore %[1]s -- PATH...` restores other files, and --force replaces these after saving them."
	if !triedMerge {
		ways = "`handoff restore --merge %[1]s` merges the saved edits into these. " + ways
	}
	return err.WithRemedy("See `handoff diff %[1]s -- PATH`. "+ways, prose.Arg(snap.Ref()))
}

func details(steps []work.Step) []string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = prose.Code(string(s.Path)) + ": " + s.Detail
	}
	return lines
}

// Incomplete returns an error that names the work that cannot be put back, and the blind
// spots, where work may be missing. It returns nil if there is neither.
func (r *Restore) Incomplete() error {
	unsaved := map[work.Path]bool{}
	for _, step := range r.Unsaved {
		unsaved[step.Path] = true
	}
	var blind, aside []string
	for _, spot := range r.blind {
		if !unsaved[spot.Path] {
			blind = append(blind, spot.String())
		}
	}
	for _, step := range r.Unplaceable {
		aside = append(aside, fmt.Sprintf("%s: %s; its content goes to %s",
			prose.Code(step.Name()), step.Detail, r.session.Catalog.AsidePath(r.id, step.File)))
	}

	var code codes.Code
	var parts []string
	add := func(partCode codes.Code, heading string, lines []string) {
		if len(lines) > 0 {
			code = cmp.Or(code, partCode)
			parts = append(parts, heading+prose.Indented(lines))
		}
	}
	add(codes.WorkUnsaved, prose.Count(len(unsaved), "file")+" cannot be restored:", details(r.Unsaved))
	add(codes.WorkUnplaceable, prose.Count(len(aside), "file")+" cannot be placed here:", aside)
	add(codes.WorkUnverified, "the handoff does not cover this, so work there may be missing:", blind)
	if code == "" {
		return nil
	}

	err := problem.Refused(code, "%s", strings.Join(parts, "\nAnd "))
	if code == codes.WorkUnverified {
		return err.WithRemedy("Check it against the notes.")
	}
	return err
}
