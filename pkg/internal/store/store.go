// Package store shows a workspace's store and its records as one collection of
// handoffs. It resolves REFs, keeps latest.md, and alone says which snapshots are
// live. Every change goes through a [Tx].
package store

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Repository is what a catalog needs to know of git. A checkout.Checkout is one.
type Repository interface {
	// Tracks reports whether git tracks a path, and TracksWithin whether it tracks
	// that or anything below it.
	Tracks(ctx context.Context, path string) (bool, error)
	TracksWithin(ctx context.Context, path string) (bool, error)
	// Vault returns the vault's path, if there is one, and this workspace's name in it.
	Vault() (path, owner string)
	// Siblings lists this workspace's folders in the other worktrees.
	Siblings() ([]string, error)
	// Folder returns the workspace's path below the repository's top.
	Folder() changes.Path
	// Branch returns the current branch, [git.Detached], or "" without a repository.
	Branch(ctx context.Context) (string, error)
	// MadeFrom returns the branch that the current one was just made from, or "".
	MadeFrom(branch string) (string, error)
	// KeepCommits makes the commits of a snapshot's state outlive `git gc`, and ReleaseCommits
	// ends that in the repository at a path.
	KeepCommits(ctx context.Context, id string, state *changes.State) error
	ReleaseCommits(ctx context.Context, path string, ids []string, keepers ...git.Keeper) error
}

// Config is all that a catalog depends on.
type Config struct {
	Location   workspace.Location
	Repository Repository
	Warnings   *message.Warnings
	// Now is the clock for new snapshots and pickups.
	Now func() time.Time
	// ReadOnly keeps a listing from creating or updating the store's index.
	ReadOnly bool
	// SettleAt begins and ends a transaction in another worktree's workspace.
	SettleAt func(ctx context.Context, root string)
}

// Store serves one call of the library, and lists each folder at most once for
// it. It is not safe for concurrent use.
type Store struct {
	config   Config
	location workspace.Location
	warnings *message.Warnings

	// store is nil while the folder does not exist.
	store   *Folder
	records *vault.Records
	// recordsErrs say why some records could not be read.
	recordsErrs []error
	// listing and kin are nil until they are needed, and again once they may be out of date.
	listing *Listing
	kin     *family
	// latests holds the latest.md of each store that was asked, or nil for none. See [Store.latestHolding].
	latests map[*Folder]*Snapshot
	// standIn says whether the vault's copies have taken the store's place.
	standIn standIn
	// siblings is nil until they are needed. These and the copies stay open until Close.
	siblings []*Folder
	copies   map[vault.CopyFolder]*Folder
}

// standIn says what became of a store that was gone.
type standIn int

const (
	storeInPlace standIn = iota
	copiesListed
	storePutBack
)

// Open opens the store and the records, as far as they exist. It creates nothing.
// The caller closes the catalog.
func Open(ctx context.Context, config Config) (*Store, error) {
	c := &Store{
		config:   config,
		location: config.Location,
		warnings: config.Warnings,
		latests:  map[*Folder]*Snapshot{},
		copies:   map[vault.CopyFolder]*Folder{},
	}
	if err := c.refuseTrackedLinks(ctx); err != nil {
		return nil, err
	}
	if err := c.openStore(); err != nil {
		return nil, err
	}

	shared, owner := config.Repository.Vault()
	c.records = vault.Open(ctx, vault.Config{
		Vault:       shared,
		Owner:       owner,
		StateFolder: stateFolder{c},
		OnProblem:   c.recordsUnreadable,
	})
	return c, nil
}

// Close releases every folder. The catalog's entries cannot be read afterwards.
func (c *Store) Close() {
	for _, s := range slices.AppendSeq(c.siblings, maps.Values(c.copies)) {
		s.Close()
	}
	if c.store != nil {
		c.store.Close()
	}
	c.records.Close()
}

// forget drops what was read of the snapshots, as it may no longer be so.
func (c *Store) forget() {
	c.listing = nil
	c.kin = nil
	clear(c.latests)
}

// refuseTrackedLinks lets the store be reached through a link only if the user
// made that link. One that came with the repository could lead anywhere.
func (c *Store) refuseTrackedLinks(ctx context.Context) error {
	for _, name := range []string{path.Dir(protocol.StoreDir), protocol.StoreDir} {
		full := c.location.Join(name)
		if info, err := os.Lstat(full); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if tracked, err := c.config.Repository.Tracks(ctx, name); tracked || err != nil {
			return message.Refused(codes.StoreLink,
				"%s is a link that git tracks, or git cannot tell, so it is not followed", full).
				WithRemedy("run `git rm --cached %s` if you trust it, or replace it with a folder", name)
		}
	}
	return nil
}

// openStore opens the store if it exists.
func (c *Store) openStore() error {
	s, err := OpenFolder(c.location.StoreDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return message.Environment(codes.IO, "the store cannot be opened: %w", err).
			WithRemedy("it must be a folder that you may read")
	}
	c.store = s
	return nil
}

// Store returns the workspace's own store, or nil while that does not exist.
func (c *Store) Store() *Folder { return c.store }

// InStore reports whether an entry is a file of the workspace's own store, and
// not a copy in the vault or a file of another worktree.
func (c *Store) InStore(e *Entry) bool { return e.Folder == c.store }

// StoreWarnings says if the store was found gone, and whether it is by now back.
// A call may put it back after using the copies, so ask when the call is done.
func (c *Store) StoreWarnings() []protocol.Finding {
	var warnings message.Warnings
	switch dir := c.location.StoreDir(); c.standIn {
	case copiesListed:
		warnings.Add(codes.StoreMissing, "%s is gone, so the vault's copies are used", dir).
			WithRemedy("`handoff restore` or the next write puts it back")
	case storePutBack:
		warnings.Add(codes.StoreRestored, "%s was gone, and has been put back from the vault", dir)
	}
	return warnings.List()
}
