package handoff

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// commitsSinceParent lists, newest first within each repository, the commits that a snapshot
// records and its parent does not. It leaves out a repository that lacks either commit, and
// warns if git fails.
func commitsSinceParent(ctx context.Context, s *session, snap *store.Snapshot) (commits []protocol.Commit) {
	parent := s.Store.Lineage.Parent(snap)
	if parent == nil {
		return nil
	}

	for _, view := range s.Checkout.Survey(ctx).Views() {
		from := drift.Described(parent.Meta, view).Revision()
		to := drift.Described(snap.Meta, view).Revision()
		if view.State == nil || from == "" || to == "" || strings.HasPrefix(from, to) || strings.HasPrefix(to, from) {
			continue
		}
		between, err := commitsBetween(ctx, view, from, to)
		if err != nil && !errors.Is(err, git.ErrUnknownCommit) {
			s.Warnings.Add(codes.GitUnavailable, "the commits since the parent cannot be listed: %v", err)
		}
		for _, commit := range between {
			subject, _ := secrets.Redact(commit.Subject)
			commits = append(commits, protocol.Commit{ID: commit.ID, Subject: subject, Repo: view.Folder()})
		}
	}
	return commits
}

// commitsBetween takes two hashes that may be abbreviated. It leaves out the commits of the store.
func commitsBetween(ctx context.Context, view *git.View, from, to string) ([]git.Commit, error) {
	from, fromErr := view.Resolve(ctx, from)
	to, toErr := view.Resolve(ctx, to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	commits, err := view.Commits(ctx, from, to)
	return slices.DeleteFunc(commits, func(commit git.Commit) bool { return commit.StoreOnly }), err
}
