package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// restoreOptions mean what they mean in handoff.RestoreOptions.
type restoreOptions struct {
	Paths  []string
	DryRun bool
	Force  bool
	Merge  bool
}

// restoration is a plan that loses nothing, and has yet to be applied.
type restoration struct {
	*changes.Plan

	session *session
	id      string
	survey  *changes.Survey
	// conversions holds what git now does to the files as it stores them.
	conversions map[string]git.Conversion
	blind       []changes.BlindSpot
}

// prepareRestore plans the restore of a snapshot's work, or refuses it. It changes no file
// of the work.
func prepareRestore(
	ctx context.Context, s *session, snap *store.Snapshot, options restoreOptions,
) (*restoration, error) {
	if options.Merge && options.Force {
		return nil, message.Usage(codes.Usage, "merging and forcing cannot both be asked for").
			WithRemedy("leave one out")
	}
	state := s.Store.Catalog.State(snap.ID, snap.Meta)
	if state == nil {
		return nil, withoutRecords(s.Store, snap, options.DryRun)
	}
	chosen, err := choose(ctx, s, snap, state, options.Paths)
	if err != nil {
		return nil, err
	}
	present, err := s.Checkout.Present(ctx, state, chosen.files)
	if err != nil {
		return nil, message.Environment(codes.GitUnavailable,
			"nothing was restored, as git cannot say what would be lost: %w", err)
	}

	plan := present.Plan(ctx, chosen.files, s.Store.Records.Object, options.Force)
	r := &restoration{Plan: plan, session: s, id: snap.ID, survey: present.Survey, blind: chosen.blind}
	r.conversions = present.Conversions
	if len(options.Paths) == 0 {
		if err := r.noteIgnoredKeys(ctx, snap, state); err != nil {
			return nil, message.Environment(codes.GitUnavailable,
				"nothing was restored, as git cannot say what is missing: %w", err)
		}
	}
	if err := r.merge(ctx, options); err != nil {
		return nil, message.Environment(codes.GitUnavailable,
			"nothing was restored, as git cannot give a base: %w", err)
	}
	if conflicts := plan.Conflicts(options.Force); len(conflicts) > 0 {
		return nil, refusal(snap, conflicts, options.Merge)
	}
	plan.LostStaged = slices.DeleteFunc(plan.LostStaged, func(f changes.File) bool {
		return s.Store.Catalog.HasStagedCopy(snap.ID, f)
	})
	r.warnOfRespellings()
	return r, ctx.Err()
}

func (r *restoration) warnOfRespellings() {
	for _, respelling := range message.FirstFew(r.Respellings) {
		r.session.Warnings.Add(codes.WorkUnstaged, "git does not see the rename from %s to %s on this disk",
			message.Code(respelling.Old), message.Code(respelling.New)).
			WithRemedy("%s stages it", r.survey.StageCommand(respelling))
	}
}

// withoutRecords says why there is no work to restore. It still puts the store back,
// as that much can be done.
func withoutRecords(handoffs *store.Store, snap *store.Snapshot, dryRun bool) error {
	if snap.Entry != nil && !dryRun {
		if err := handoffs.EnsureStore(); err != nil {
			return err
		}
	}
	if err := handoffs.Records.Err(); err != nil {
		return message.Refused(codes.RecordsUnreadable, "nothing was restored: %w", err)
	}
	if snap.Entry != nil && snap.Entry.Damaged() {
		return message.NotFound(codes.NoRecords, "%s is damaged, so no saved work can be matched to it", snap.Path).
			WithRemedy("mend it, or move it away so that the vault's copy is used")
	}
	return message.NotFound(codes.NoRecords, "%s has no saved work here: it was written without the tool "+
		"or in another clone (`handoff send` brings the work along)", snap.ID)
}

func refusal(snap *store.Snapshot, conflicts []changes.Step, triedMerge bool) error {
	err := message.Refused(codes.RestoreConflict, "nothing was restored, because of %s:%s",
		message.Count(len(conflicts), "file"), message.Indented(details(conflicts)))
	if slices.ContainsFunc(conflicts, func(s changes.Step) bool { return s.Obstacle == changes.Blocked }) {
		return err.WithRemedy("Move what is in the way, and run it again.")
	}

	ways := "`handoff restore %[1]s -- PATH...` restores other files, and --force replaces these after saving them."
	if !triedMerge {
		ways = "`handoff restore --merge %[1]s` merges the saved edits into these. " + ways
	}
	return err.WithRemedy("See `handoff diff %[1]s -- PATH`. "+ways, message.Arg(snap.Ref()))
}

func details(steps []changes.Step) []string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = message.Code(string(s.Path)) + ": " + s.Detail
	}
	return lines
}

// Incomplete returns an error that names the work that cannot be put back, and the blind
// spots, where work may be missing. It returns nil if there is neither.
func (r *restoration) Incomplete() error {
	unsaved := map[changes.Path]bool{}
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
			message.Code(step.Name()), step.Detail, r.session.Store.Catalog.AsidePath(r.id, step.File)))
	}

	var code codes.Code
	var parts []string
	add := func(partCode codes.Code, heading string, lines []string) {
		if len(lines) > 0 {
			code = cmp.Or(code, partCode)
			parts = append(parts, heading+message.Indented(lines))
		}
	}
	add(codes.WorkUnsaved, message.Count(len(unsaved), "file")+" cannot be restored:", details(r.Unsaved))
	add(codes.WorkUnplaceable, message.Count(len(aside), "file")+" cannot be placed here:", aside)
	add(codes.WorkUnverified, "the handoff does not cover this, so work there may be missing:", blind)
	if code == "" {
		return nil
	}

	err := message.Refused(code, "%s", strings.Join(parts, "\nAnd "))
	if code == codes.WorkUnverified {
		return err.WithRemedy("Check it against the notes.")
	}
	return err
}
