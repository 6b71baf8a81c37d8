package handoff

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// openFor opens the workspace that a REF belongs to, and returns the REF as that
// workspace knows it. A path into a store brings its own workspace, whatever the
// snapshot's workspace field says, and becomes the id that it names.
func openFor(ctx context.Context, config sessionConfig, ref string) (*session, string, error) {
	config, ref, err := config.forRef(ref)
	if err != nil {
		return nil, "", err
	}
	s, err := openSession(ctx, config)
	return s, ref, err
}

func (c sessionConfig) forRef(ref string) (sessionConfig, string, error) {
	path := c.Location.Abs(ref)
	root, inStore := workspace.RootOf(filepath.Dir(path))
	if !inStore || !strings.HasSuffix(ref, ".md") {
		return c, ref, nil
	}
	if id := store.IDOf(path); protocol.ValidID(id) || id == store.LatestRef {
		ref = id
	}

	if root, err := workspace.RealDir(root); err == nil {
		return c.at(root), ref, nil
	}
	if ref == store.LatestRef {
		return c, "", message.NotFound(codes.NotFound, "%s does not exist", path).
			WithRemedy("run `handoff list --worktrees`")
	}
	// The worktree was removed, but this workspace can still find the id in the vault.
	return c, ref, nil
}

// openSnapshot loads the snapshot that a REF stands for, and opens the workspace that
// the snapshot's paths count from. The caller passes the snapshot's notices on,
// and closes the session.
//
// A path into another worktree's store brings that worktree, with a warning, unless the
// caller has named this one.
func openSnapshot(ctx context.Context, config sessionConfig, ref string) (*session, *store.Snapshot, error) {
	s, snap, err := openResolved(ctx, config, ref)
	if err != nil || !s.Checkout.IsOtherWorktreeThan(ctx, config.Location.Root) {
		return s, snap, err
	}
	if !config.Location.Named || snap.Entry == nil {
		s.CalledFrom = config.Location.Root
		s.Warnings.Add(codes.OtherWorktree,
			"this is about the worktree %s, where the handoff was written; its work is not here, in %s",
			s.Location.Root, s.CalledFrom).
			WithRemedy("go on there, or add `--project %s` to use this one", message.Arg(s.CalledFrom))
		return s, snap, nil
	}

	s.Close()
	named, here, err := openResolved(ctx, config, snap.ID)
	if err != nil {
		return nil, nil, err
	}
	// The path may have been that of a latest.md that was amended.
	here.Snapshot = snap.Snapshot
	here.Data = snap.Data
	return named, here, nil
}

func openResolved(ctx context.Context, config sessionConfig, ref string) (*session, *store.Snapshot, error) {
	s, snap, err := openAndResolve(ctx, config, ref)
	if err != nil {
		return nil, nil, err
	}
	root, err := s.rootOf(snap)
	if err == nil && root == s.Location.Root {
		return s, snap, nil
	}

	s.Close()
	if err != nil {
		return nil, nil, err
	}
	return openResolved(ctx, config.at(root), snap.ID)
}

// openAndResolve turns to the enclosing workspace, as [openReading] does, unless the REF is
// a path into a store or names something that is here.
func openAndResolve(ctx context.Context, config sessionConfig, given string) (*session, *store.Snapshot, error) {
	s, ref, err := openFor(ctx, config, given)
	if err != nil {
		return nil, nil, err
	}
	snap, err := s.resolve(ctx, ref)

	namesSomething := ref != given || (err == nil && ref != "" && ref != store.LatestRef)
	if config.enclosing && !namesSomething {
		if outer := s.openEnclosing(ctx); outer != nil {
			s.Close()
			s = outer
			snap, err = s.resolve(ctx, ref)
		}
	}
	if err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, snap, nil
}

func (s *session) resolve(ctx context.Context, ref string) (*store.Snapshot, error) {
	if s.oneTask {
		return s.Store.Refs.ResolveOne(ctx, ref)
	}
	return s.Store.Refs.Resolve(ctx, ref)
}

// worktreeOf returns the other worktree that has a snapshot's file or wrote it, or "".
func (s *session) worktreeOf(snap *store.Snapshot) (string, error) {
	siblings, err := s.Checkout.Siblings()
	holder, _ := workspace.RootOf(filepath.Dir(snap.Path))
	for _, dir := range siblings {
		if root, err := workspace.RealDir(dir); err == nil && (dir == holder || root == snap.Meta.Workspace) {
			return root, nil
		}
	}
	return "", err
}

// rootOf returns the root that a snapshot's paths count from. That is another one if it
// was written in another folder of the repository, or if this is the top of a bare one.
func (s *session) rootOf(snap *store.Snapshot) (string, error) {
	if s.Checkout.RequireFiles() != nil {
		root, err := s.worktreeOf(snap)
		return cmp.Or(root, s.Location.Root), err
	}
	folder, elsewhere := s.Store.Catalog.WrittenIn(snap)
	if !elsewhere || folder == s.Checkout.Folder() {
		return s.Location.Root, nil
	}

	top := s.Checkout.Top()
	root := filepath.Join(top, filepath.FromSlash(string(folder)))
	repo, err := git.Locate(root, s.Location.Home)
	if err != nil || repo.Top != top || !s.Location.At(root).IsRoot(root) {
		return "", message.NotFound(codes.NoProject,
			"%s was written in %s, which is no longer a folder of this repository", snap.ID, root).
			WithRemedy("create it, and try again")
	}
	return root, nil
}
