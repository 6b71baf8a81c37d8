package workspace

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// KeepCommits makes the commits that a handoff's state records outlive `git gc`, in each repository
// that still has its own. The caller holds the records' lock.
func (c *Checkout) KeepCommits(ctx context.Context, id string, state *changes.State) error {
	survey := c.Survey(ctx)
	var group errgroup.Group
	for _, view := range survey.Views() {
		recorded := state.RepoOf(view.Path + "/")
		if string(recorded.Path) != view.Path || recorded.Commit == "" || errors.Is(view.Err, git.ErrNoRepository) {
			continue
		}
		group.Go(func() error { return keepCommit(ctx, view, id, recorded.Commit) })
	}
	return group.Wait()
}

func keepCommit(ctx context.Context, view *git.View, id, commit string) error {
	if view.State == nil {
		return view.Err
	}
	if commit != view.State.Commit {
		_, err := view.Resolve(ctx, commit)
		if errors.Is(err, git.ErrUnknownCommit) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return view.Repo.Keep(ctx, git.KeptWritten, id, commit)
}

// ReleaseCommits deletes the refs that some keepers have for handoffs in one repository: the member at
// a path, or the workspace's own for ".". One that is gone has none. The caller holds the records' lock.
func (c *Checkout) ReleaseCommits(ctx context.Context, path string, ids []string, keepers ...git.Keeper) error {
	repo, err := c.repo, c.own.Err
	if path != "." {
		repo, err = c.MemberRepo(path)
	}
	switch {
	case repo != nil:
		return repo.Release(ctx, ids, keepers...)
	case errors.Is(err, git.ErrNoRepository):
		return nil
	}
	return err
}
