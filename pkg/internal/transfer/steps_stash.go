package transfer

import (
	"context"
	"path"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// withStash puts a git command before those that check a repository out at base, if uncommitted
// changes are in the way of them or of the work. That is so when one's own handoff comes back.
func (r *receiving) withStash(
	ctx context.Context, view *git.View, base string, checkout [][]string,
) ([][]string, error) {
	if view.State == nil || view.State.Commit == "" {
		return checkout, nil
	}
	var moved []git.Change
	if len(checkout) > 0 {
		var err error
		if moved, err = view.Diff(ctx, view.State.Commit, base); err != nil {
			return nil, err
		}
	}
	names := r.inTheWay(ctx, view, moved)
	ignored := r.ignoredInTheWay(ctx, view, moved)
	names = append(names, ignored...)
	if len(names) == 0 {
		return checkout, nil
	}

	r.target.Warnings.Add(codes.WorkspaceDirty,
		"the uncommitted changes in %s are in the way of the handoff, so one of the next steps stashes them",
		message.Codes(names))
	untracked := "--include-untracked"
	if len(ignored) > 0 {
		untracked = "--all"
	}
	stash := []string{"stash", "push", untracked, "--message", "Before the handoff " + r.payload.ID}
	if len(ignored) > 0 || len(names) < len(view.State.Entries) || view.Repo.Prefix != "" {
		stash = append(stash, "--")
		for _, name := range names {
			stash = append(stash, ":(top,literal)"+path.Join(view.Repo.Prefix, view.Local(name)))
		}
	}
	return slices.Insert(checkout, 0, stash), nil
}

// inTheWay lists the uncommitted files that the checkout moves, that the handoff has in another
// version, or that an earlier handoff of the task gave away and this one has dropped.
func (r *receiving) inTheWay(ctx context.Context, view *git.View, moved []git.Change) (names []string) {
	isMoved := map[string]bool{}
	for _, change := range moved {
		isMoved[change.Path] = true
	}
	arriving := contentByName(r.payload.State)
	givenAway := contentByName(r.earlierState())

	tree := r.target.Checkout.Survey(ctx).Tree
	for _, entry := range view.State.Entries {
		isAsIn := func(content changes.Content) bool {
			return content.Equal(tree.Fingerprint(entry.Path,
				content.Size))
		}
		later, arrives := arriving[entry.Path]
		earlier, wasGiven := givenAway[entry.Path]

		isReplaced := arrives && later.Restorable() && !isAsIn(later)
		isDropped := !arrives && wasGiven && isAsIn(earlier)
		if !entry.Hidden && !entry.Nested && (isMoved[entry.Path] || isReplaced || isDropped) {
			names = append(names, entry.Path)
		}
	}
	return names
}

// ignoredInTheWay lists the ignored files that the checkout would overwrite without a word.
func (r *receiving) ignoredInTheWay(ctx context.Context, view *git.View, moved []git.Change) (names []string) {
	tree := r.target.Checkout.Survey(ctx).Tree
	for _, change := range moved {
		_, isListed := view.State.Find(change.Path)
		if change.From.ID == "" && !isListed && tree.Look(change.Path).HasBytes() {
			names = append(names, change.Path)
		}
	}
	return names
}

// earlierState returns the state of the nearest ancestor that has one here, or nil.
func (r *receiving) earlierState() *changes.State {
	for _, e := range r.target.Store.Lineage.Ancestors(r.Snapshot) {
		if state := r.target.Store.Catalog.State(e.ID, protocol.Meta{Created: e.Created()}); state != nil {
			return state
		}
	}
	return nil
}

func contentByName(state *changes.State) map[string]changes.Content {
	contents := map[string]changes.Content{}
	if state == nil {
		return contents
	}
	for _, f := range state.Work {
		contents[f.Name()] = f.Content
	}
	return contents
}
