package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// missingIgnoredKeys lists the task's key files that are gone, and of which neither git nor the records ever
// had a copy, because git ignored them.
func missingIgnoredKeys(
	ctx context.Context, survey *changes.Survey, state *changes.State,
) (missing []string, err error) {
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
func (r *restoration) noteIgnoredKeys(ctx context.Context, snap *store.Snapshot, state *changes.State) error {
	missing, err := missingIgnoredKeys(ctx, r.survey, state)
	if err != nil || len(missing) == 0 {
		return err
	}
	s := r.session
	if !s.Store.Records.WasWrittenHere(snap.Meta.Workspace) {
		s.Warnings.Add(codes.KeyFileIgnored, "git ignores these key files, so they did not come along: %s",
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
