package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol/codes"
)

// restoration plans the return of a snapshot's work so that nothing is lost, and then applies the plan.
type restoration struct {
	*comparison
	options RestoreOptions
	// files are those of the work that it is about, and blind the blind spots among them.
	files []changes.File
	blind []changes.BlindSpot

	*changes.Plan
	present changes.Present
	// conflicted are the files that the option Markers leaves for the user to settle.
	conflicted []changes.Step
	// backup is the folder of the files that were replaced and may exist nowhere else, if there are any.
	backup string
	// undo is the record of the last restore that can be undone, once apply has read or written it.
	undo vault.Undo
}

// plan works out the steps, or refuses. It changes no file of the work.
func (r *restoration) plan(ctx context.Context) (err error) {
	if r.options.Merge && r.options.Force {
		return message.Usage(codes.Usage, "merging and forcing cannot both be asked for").WithRemedy("leave one out")
	}
	if r.options.Markers && !r.options.Merge {
		return message.Usage(codes.Usage, "conflict markers come only of a merge").WithRemedy("add --merge")
	}
	if r.state == nil {
		return r.withoutRecords()
	}
	if err := r.choose(ctx); err != nil {
		return err
	}

	if r.present, err = r.Checkout.Present(ctx, r.state, r.files); err != nil {
		return gitCannot("say what would be lost", err)
	}
	r.Plan = r.present.Plan(ctx, r.files, r.Store.Records.Object, r.options.Force)
	if err := r.noteIgnoredKeys(ctx); err != nil {
		return gitCannot("say what is missing", err)
	}
	if err := r.merge(ctx); err != nil {
		return gitCannot("give a base", err)
	}
	if conflicts := r.Conflicts(r.options.Force); len(conflicts) > 0 {
		return r.refusal(conflicts)
	}
	r.warnOfUndoneCommits(ctx)
	// Whoever restores in vain may be after the work of the parent.
	if report := new(drift.Report); len(r.Steps) == 0 && r.addParentWork(ctx, report) == nil {
		r.Warnings.Include(message.FirstFew(report.Findings)...)
	}

	r.LostStaged = slices.DeleteFunc(r.LostStaged, func(f changes.File) bool {
		return r.Store.Catalog.HasStagedCopy(r.snap.ID, f)
	})
	for _, respelling := range message.FirstFew(r.Respellings) {
		r.Warnings.Add(codes.WorkUnstaged, "git does not see the rename from %s to %s on this disk",
			message.Code(respelling.Old), message.Code(respelling.New)).
			WithRemedy("%s stages it", r.present.StageCommand(respelling))
	}
	return ctx.Err()
}

func gitCannot(what string, err error) error {
	return message.Environment(codes.GitUnavailable, "nothing was restored, as git cannot %s: %w", what, err)
}

// withoutRecords says why there is no work to restore. It still puts the store back,
// as that much can be done.
func (r *restoration) withoutRecords() error {
	if r.snap.Entry != nil && !r.options.DryRun {
		if err := r.Store.EnsureStore(); err != nil {
			return err
		}
	}
	if err := r.Store.Records.Err(); err != nil {
		return message.Refused(codes.RecordsUnreadable, "nothing was restored: %w", err)
	}
	if r.snap.Entry != nil && r.snap.Entry.Damaged() {
		return message.NotFound(codes.NoRecords, "%s is damaged, so no saved work can be matched to it", r.snap.Path).
			WithRemedy("mend it, or move it away so that the vault's copy is used")
	}
	return message.NotFound(codes.NoRecords, "%s has no saved work here: it was written without the tool "+
		"or in another clone", r.snap.ID).
		WithRemedy("`handoff send` there brings the work along")
}

func (r *restoration) refusal(conflicts []changes.Step) error {
	err := message.Refused(codes.RestoreConflict, "nothing was restored, because of %s:%s",
		message.Count(len(conflicts), "file"), message.Indented(details(conflicts)))
	if slices.ContainsFunc(conflicts, func(s changes.Step) bool { return s.Obstacle == changes.Blocked }) {
		return err.WithRemedy("Move what is in the way, and run it again.")
	}

	ways := "`handoff restore --merge %[1]s` merges the saved edits into these."
	if r.options.Merge {
		ways = "`handoff restore --merge --markers %[1]s` merges what merges, and marks the conflicts."
	}
	ways += " `handoff restore %[1]s -- PATH...` restores other files"
	if !slices.ContainsFunc(conflicts, undoesCommits) {
		ways += ", and --force replaces these after saving them"
	}
	return err.WithRemedy("See `handoff diff %[1]s -- PATH`. "+ways+".", message.Arg(r.ref()))
}

func undoesCommits(step changes.Step) bool { return step.Obstacle == changes.BaseChanged }

// warnOfUndoneCommits names, for each repository, the commits whose edits a forced restore replaces.
func (r *restoration) warnOfUndoneCommits(ctx context.Context) {
	for view, steps := range r.byRepository(lists.Filter(r.Steps, undoesCommits)) {
		names := lists.Map(steps, changes.Step.Name)
		isForced := lists.Set(names)
		undone := "the commits since the handoff"
		commits, err := view.Commits(ctx, r.state.RepoOf(names[0]).Commit, view.State.Commit)
		commits = lists.Filter(commits, func(commit git.Commit) bool {
			return slices.ContainsFunc(commit.Changes, func(change git.Change) bool { return isForced[change.Path] })
		})
		if err == nil && len(commits) > 0 {
			undone = message.Joined(lists.Map(commits, func(commit git.Commit) string {
				return git.Short(commit.ID) + " " + message.Code(message.Line(commit.Subject, maxNameLength))
			}), ", ")
		}
		r.Warnings.Add(codes.CommitsUndone, "in %s, this undoes the edits of %s", message.Codes(names), undone).
			WithRemedy("--merge --markers in place of --force keeps both sides")
	}
}

// byRepository sorts steps by the repository that their files lie in, and leaves out those that lie in none.
func (r *restoration) byRepository(steps []changes.Step) map[*git.View][]changes.Step {
	sorted := map[*git.View][]changes.Step{}
	for _, step := range steps {
		if view := r.present.ViewOf(step.Name()); view.State != nil {
			sorted[view] = append(sorted[view], step)
		}
	}
	return sorted
}

func details(steps []changes.Step) []string {
	return lists.Map(steps, func(s changes.Step) string { return message.Code(s.Name()) + ": " + s.Detail })
}

// incomplete returns an error that names the conflicts, the work that cannot be put back, and the blind
// spots, where work may be missing. It returns nil if there are none.
func (r *restoration) incomplete() error {
	unsaved := lists.Set(lists.Map(r.Unsaved, func(step changes.Step) changes.Path { return step.Path }))
	var blind, aside []string
	for _, spot := range r.blind {
		if !unsaved[spot.Path] {
			blind = append(blind, spot.String())
		}
	}
	for _, step := range r.Unplaceable {
		aside = append(aside, fmt.Sprintf("%s: %s; its content goes to %s",
			message.Code(step.Name()), step.Detail, r.Store.Catalog.AsidePath(r.snap.ID, step.File)))
	}

	var code codes.Code
	var parts []string
	add := func(partCode codes.Code, heading string, lines []string) {
		if len(lines) > 0 {
			code = cmp.Or(code, partCode)
			parts = append(parts, heading+message.Indented(lines))
		}
	}
	add(codes.RestoreConflict, "there is a conflict to settle in "+message.Count(len(r.conflicted), "file")+":",
		details(r.conflicted))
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

// choose takes what the paths of the options cover or, for no paths, the task's share.
func (r *restoration) choose(ctx context.Context) error {
	spots := r.state.BlindSpots()
	if !r.state.CoversWork() {
		const why = "had no repository that could be read, so none of its files was saved"
		spots = append(spots, changes.BlindSpot{Path: ".", Why: why})
	}
	if len(r.options.Paths) == 0 {
		return r.chooseShare(ctx, spots)
	}

	isChosen := map[changes.Path]bool{}
	for _, path := range r.options.Paths {
		files := workspace.Select(r.Location, r.state.Work, changes.File.Name, path)
		for _, f := range files {
			isChosen[f.Path] = true
		}
		blind := spotsAt(workspace.Readings(r.Location, nil, path), spots, len(files) > 0)
		r.blind = append(r.blind, blind...)

		if len(files)+len(blind) == 0 {
			return message.NotFound(codes.NotFound, "%s is not part of the saved work", message.Code(path)).
				WithRemedy("`handoff restore --dry-run` lists what is missing")
		}
	}
	r.files = lists.Filter(r.state.Work, func(f changes.File) bool { return isChosen[f.Path] })
	return nil
}

// spotsAt returns the blind spots that lie in a path, in any of its readings. If the path
// has no saved work, it also returns those that the path lies in.
func spotsAt(readings []string, spots []changes.BlindSpot, hasWork bool) []changes.BlindSpot {
	return lists.Filter(spots, func(spot changes.BlindSpot) bool {
		return slices.ContainsFunc(readings, func(name string) bool {
			return fsutil.Within(string(spot.Path), name) || (!hasWork && fsutil.Within(name, string(spot.Path)))
		})
	})
}

// chooseShare takes what is the task's own, and warns if any other work is lost.
func (r *restoration) chooseShare(ctx context.Context, spots []changes.BlindSpot) error {
	share := workspace.NewShare(r.snap.Meta.Only, r.state)
	files, outside := share.Split(r.state.Work)
	r.files = files
	r.blind = share.SpotsAmong(spots)
	if len(outside) == 0 {
		return nil
	}

	report, err := r.Drift(ctx)
	if err == nil {
		r.warnOfLostOutside(report)
	}
	return err
}

// missingIgnoredKeys lists the task's key files that are gone, and of which neither git nor the records ever
// had a copy, because git ignored them.
func (r *restoration) missingIgnoredKeys(ctx context.Context) (missing []string, err error) {
	survey, state := r.present.Survey, r.state
	gone := map[*git.View][]string{}
	for _, f := range state.KeyFiles {
		view := survey.ViewOf(f.Name())
		isInItsRepo := view.State != nil && view.Path == string(state.RepoOf(f.Name()).Path)
		isGone := f.HasBytes() && survey.Tree.Look(f.Name()).Kind == changes.Absent
		if isInItsRepo && isGone && state.Find(f.Name()) == nil {
			gone[view] = append(gone[view], f.Name())
		}
	}

	for view, paths := range gone {
		commit := state.RepoOf(paths[0]).Commit
		if commit != "" && view.Lacks(ctx, commit) {
			commit = view.State.Commit
		}
		committed, err := view.Tree(ctx, commit, paths)
		if err != nil {
			return nil, err
		}
		isCommitted := func(path string) bool { return committed[path].ID != "" }
		missing = append(missing, slices.DeleteFunc(paths, isCommitted)...)
	}
	slices.Sort(missing)
	return missing, nil
}

// noteIgnoredKeys counts such files as work that cannot be restored. Another clone never had them, and is only told.
func (r *restoration) noteIgnoredKeys(ctx context.Context) error {
	if len(r.options.Paths) > 0 {
		return nil
	}
	missing, err := r.missingIgnoredKeys(ctx)
	if err != nil || len(missing) == 0 {
		return err
	}
	if !r.Store.Records.WasWrittenHere(r.snap.Meta.Workspace) {
		r.Warnings.Add(codes.KeyFileIgnored, "git ignores these key files, so they did not come along: %s",
			message.Codes(missing)).
			WithRemedy("copy them from where the handoff was written")
		return nil
	}
	for _, name := range missing {
		const detail = "this key file is gone, and no copy was saved, as git ignores it"
		r.Unsaved = append(r.Unsaved, changes.Step{File: changes.File{Path: changes.Path(name)}, Detail: detail})
	}
	return nil
}
