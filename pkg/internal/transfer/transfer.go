// Package transfer sends and receives a workspace's handoffs. It packs them from
// the catalog, routes them, and admits what arrives. Package travel, below it, knows
// the format and runs git.
package transfer

import (
	"context"
	"errors"
	"io"

	"github.com/handoff/handoff/pkg/internal/checkout"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// openScratch opens the place where handoffs are packed and unpacked. The caller closes it.
func openScratch(ctx context.Context, c *checkout.Checkout, progress io.Writer) (*travel.ScratchRepo, error) {
	repo, err := c.Repo()
	if errors.Is(err, git.ErrNoRepository) {
		return nil, problem.Refused(codes.NoRepository,
			"handoffs travel between git repositories, and %s is in none", c.Location.Root).
			WithRemedy("run this in a clone of the project, or copy the snapshot's file")
	}
	if err != nil {
		return nil, problem.Environment(codes.GitUnavailable, "the repository cannot be read: %w", err)
	}
	return travel.OpenScratchRepo(ctx, repo, progress)
}

// sayOutcome starts the error, if there is one, with what did not happen because of it.
func sayOutcome(ctx context.Context, err *error, outcome string) {
	if *err != nil {
		*err = problem.From(ctx, *err).After(outcome)
	}
}

// Work sorts a handoff's uncommitted files by whether their content travels. A file
// with a staged version may be in both lists.
type Work struct {
	Carried, LeftBehind []string
}

func sortWork(state *work.State) (sorted Work) {
	if state == nil {
		return sorted
	}
	for _, f := range state.Work {
		if f.Restorable() || (f.Staged != nil && f.Staged.Saved) {
			sorted.Carried = append(sorted.Carried, string(f.Path))
		}
		if !f.Restorable() || (f.Staged != nil && !f.Staged.Saved) {
			sorted.LeftBehind = append(sorted.LeftBehind, string(f.Path))
		}
	}
	return sorted
}

// Release lets go of the commits that were kept for received handoffs, which are
// about to be deleted. The caller holds the records' lock.
func Release(ctx context.Context, c *checkout.Checkout, ids []string) error {
	repo, _ := c.Repo()
	if repo == nil {
		return nil
	}
	if err := travel.DeleteKeptRefs(ctx, repo, ids); err != nil {
		return problem.Environment(codes.GitUnavailable,
			"nothing was deleted, as the ref to a received handoff's commits cannot be removed: %w", err)
	}
	return nil
}
