// Package session opens a workspace for one call of the library.
package session

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/checkout"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Config says which workspace to open, and how.
type Config struct {
	Location workspace.Location
	// Engine is the git engine's name.
	Engine string
	Now    func() time.Time

	readOnly, needsStatus bool
}

// WithReadOnly is for a call that promises to write nothing, not even the index.
func (c Config) WithReadOnly(readOnly bool) Config {
	c.readOnly = readOnly
	return c
}

// WithStatus is for a call that will ask for git's status, which is then started at once.
func (c Config) WithStatus() Config {
	c.needsStatus = true
	return c
}

func (c Config) at(root string) Config {
	c.Location = c.Location.At(root)
	return c
}

// Session holds the parts that one call works with. It has no operations of its own.
type Session struct {
	Config
	Checkout *checkout.Checkout
	Catalog  *catalog.Catalog
	Warnings *problem.Warnings
}

// Open opens the configured workspace. It fails if ctx has ended. The caller
// closes the session.
func Open(ctx context.Context, config Config) (*Session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files, err := checkout.Open(config.Location, config.Engine)
	if err != nil {
		return nil, err
	}
	if config.needsStatus {
		files.PrefetchStatus(ctx)
	}

	s := &Session{Config: config, Checkout: files, Warnings: &problem.Warnings{}}
	s.Catalog, err = catalog.Open(ctx, catalog.Config{
		Location:   config.Location,
		Repository: files,
		Warnings:   s.Warnings,
		Now:        config.Now,
		ReadOnly:   config.readOnly,
	})
	if err != nil {
		files.Close()
		return nil, err
	}
	return s, nil
}

// OpenAt opens another workspace in the same way as this one.
func (s *Session) OpenAt(ctx context.Context, root string) (*Session, error) {
	return Open(ctx, s.at(root))
}

// Close releases the workspace.
func (s *Session) Close() {
	s.Catalog.Close()
	s.Checkout.Close()
}

// AllWarnings returns what the call has to warn of so far. It is never nil.
func (s *Session) AllWarnings() []protocol.Finding {
	return append(s.Catalog.StoreWarnings(), s.Warnings.List()...)
}

// OpenFor opens the workspace that a REF belongs to, and returns the REF as that
// workspace knows it. A path into a store brings its own workspace, whatever the
// snapshot's workspace field says, and becomes the id that it names.
func OpenFor(ctx context.Context, config Config, ref string) (*Session, string, error) {
	config, ref, err := config.forRef(ref)
	if err != nil {
		return nil, "", err
	}
	s, err := Open(ctx, config)
	return s, ref, err
}

func (c Config) forRef(ref string) (Config, string, error) {
	path := c.Location.Abs(ref)
	root, inStore := store.WorkspaceOf(filepath.Dir(path))
	if !inStore || !strings.HasSuffix(ref, ".md") {
		return c, ref, nil
	}
	if id := store.IDOf(path); protocol.ValidID(id) || id == catalog.LatestRef {
		ref = id
	}

	if root, err := workspace.RealDir(root); err == nil {
		return c.at(root), ref, nil
	}
	if ref == catalog.LatestRef {
		return c, "", problem.NotFound(codes.NotFound, "%s does not exist", path).
			WithRemedy("run `handoff list --worktrees`")
	}
	// The worktree was removed, but this workspace can still find the id in the vault.
	return c, ref, nil
}

// OpenRef loads the snapshot that a REF stands for, and opens the workspace that
// the snapshot's paths count from. The caller passes the snapshot's notices on,
// and closes the session.
func OpenRef(ctx context.Context, config Config, ref string) (*Session, *catalog.Snapshot, error) {
	s, ref, err := OpenFor(ctx, config, ref)
	if err != nil {
		return nil, nil, err
	}

	snap, root, err := s.resolve(ctx, ref)
	if err == nil && root == s.Location.Root {
		return s, snap, nil
	}
	s.Close()
	if err != nil {
		return nil, nil, err
	}
	return OpenRef(ctx, config.at(root), snap.ID)
}

// resolve also returns the root that the snapshot's paths count from. That is
// another one if it was written in another folder of the repository.
func (s *Session) resolve(ctx context.Context, ref string) (snap *catalog.Snapshot, root string, err error) {
	snap, err = s.Catalog.Resolve(ctx, ref)
	if err != nil {
		return nil, "", err
	}
	folder, elsewhere := s.Catalog.WrittenIn(snap)
	if !elsewhere || folder == s.Checkout.Folder() {
		return snap, s.Location.Root, nil
	}

	top := s.Checkout.Top()
	root = filepath.Join(top, filepath.FromSlash(string(folder)))
	repo, err := git.Locate(root, s.Location.Home)
	if err != nil || repo.Top != top || !s.Location.At(root).IsRoot(root) {
		return nil, "", problem.NotFound(codes.NoProject,
			"%s was written in %s, which is no longer a folder of this repository", snap.ID, root).
			WithRemedy("create it, and try again")
	}
	return snap, root, nil
}
