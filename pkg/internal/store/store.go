// Package store shows a workspace's folder of snapshots, the vault and the other worktrees as one
// collection of handoffs. It resolves REFs, keeps latest.md, and alone says which snapshots are live.
// Every change to the snapshots goes through a [Tx].
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Config is all that a store depends on.
type Config struct {
	Location workspace.Location
	Checkout *workspace.Checkout
	Warnings *message.Warnings
	// Now is the clock for new snapshots and pickups.
	Now func() time.Time
	// ReadOnly keeps a listing from creating or updating the store's index.
	ReadOnly bool
	// SettleAt begins and ends a transaction in another worktree's workspace.
	SettleAt func(ctx context.Context, root string)
}

// Store serves one call of the library, and lists each folder at most once for it. Its parts mostly read,
// and its own methods filter the list and make changes. It is not safe for concurrent use.
type Store struct{ parts }

// parts are the readers of a store. Each uses only those that come before it.
type parts struct {
	*Config
	Records *Records
	Catalog *Catalog
	Texts   *Texts
	Lineage *Lineage
	Tasks   *Tasks
	Refs    *Refs
}

// Open opens the store and the records, as far as they exist. It creates nothing. The caller closes the store.
func Open(ctx context.Context, config *Config) (*Store, error) {
	records := &Records{Config: config, copies: map[vault.CopyFolder]*Folder{}}
	catalog := &Catalog{Config: config, records: records}
	records.hasDoneMark = catalog.hasDoneMark
	texts := &Texts{Config: config, records: records, catalog: catalog, latests: map[*Folder]*Snapshot{}}
	lineage := &Lineage{Config: config, records: records, catalog: catalog, texts: texts}
	tasks := &Tasks{Config: config, records: records, catalog: catalog, texts: texts, lineage: lineage}
	refs := &Refs{Config: config, records: records, catalog: catalog, texts: texts, lineage: lineage, tasks: tasks}
	s := &Store{parts{config, records, catalog, texts, lineage, tasks, refs}}

	if err := catalog.refuseTrackedLinks(ctx); err != nil {
		return nil, err
	}
	if err := catalog.open(); err != nil {
		return nil, err
	}
	shared, owner := config.Checkout.Vault()
	records.Records = vault.Open(ctx, vault.Config{
		Vault:      shared,
		Owner:      owner,
		OpenState:  func() (*os.Root, error) { return catalog.Folder.openState() },
		MakeState:  s.MakeStateFolder,
		TrustState: config.trustState,
		OnProblem:  records.unreadable,
	})
	return s, nil
}

// Close releases every folder. The store's entries cannot be read afterwards.
func (s *Store) Close() {
	for _, folder := range slices.AppendSeq(s.Catalog.siblings, maps.Values(s.Records.copies)) {
		folder.Close()
	}
	if s.Catalog.Folder != nil {
		s.Catalog.Folder.Close()
	}
	s.Records.Close()
}

// forget drops what was read of the snapshots, as it may no longer be so.
func (p parts) forget() {
	p.Catalog.listing = nil
	p.Lineage.kin = nil
	clear(p.Texts.latests)
}

// EnsureStore creates the store if it is gone, or fills what is left of it, with
// this workspace's copies from the vault. It needs no lock.
func (s *Store) EnsureStore() error { return s.Catalog.writeError(s.makeStore()) }

func (s *Store) makeStore() error {
	c := s.Catalog
	if !c.isGone() {
		return nil
	}
	listing, err := c.List()
	if err != nil {
		return err
	}
	s.forget()

	copies := slices.DeleteFunc(slices.Clone(listing.Entries), c.InStore)
	latest, _, err := s.Records.AmendedLatest()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
		if newest := lists.Find(listing.Entries, s.Records.isUnarchived); newest != nil && len(copies) > 0 {
			latest, err = newest.Read()
		}
	}
	if err == nil {
		err = c.fill(func(folder *Folder) error { return putBack(folder, copies, latest) })
	}
	if err == nil && len(copies) > 0 {
		c.standIn = message.Warnings{}
		c.standIn.Add(codes.StoreRestored, "%s was gone, and has been put back from the vault", c.Location.StoreDir())
	}
	return err
}

// fill runs put on what is left of the store, or on a new one.
func (c *Catalog) fill(put func(*Folder) error) error {
	if c.Folder != nil {
		return put(c.Folder)
	}
	if err := makeFolder(c.Location.StoreDir(), put); err != nil {
		return err
	}
	if err := c.open(); err != nil || c.Folder != nil {
		return err
	}
	return errors.New("it is a link to a folder that does not exist")
}

// putBack adds the copies to a store, and latest.md last, since a store that has
// that file no longer counts as gone. Another process may be doing the same.
func putBack(f *Folder, copies []*Entry, latest []byte) error {
	for _, e := range copies {
		data, err := e.Read()
		if err != nil {
			return err
		}
		if err := f.add(e.ID, data, e.Written()); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if latest == nil {
		return nil
	}
	return f.createIfAbsent(protocol.LatestName, latest)
}

// MakeStateFolder opens the store's .state folder, and creates both if they are missing.
func (s *Store) MakeStateFolder() (*os.Root, error) {
	if err := s.makeStore(); err != nil {
		return nil, err
	}
	return s.Catalog.Folder.makeState()
}

// trustState refuses a .state folder that git tracks, as that may have come with a clone.
func (c *Config) trustState(ctx context.Context) error {
	tracked, err := c.Checkout.TracksWithin(ctx, StatePath)
	if tracked {
		return fmt.Errorf("git tracks %s, so the records there are not trusted; run `git rm -r --cached %[1]s`",
			StatePath)
	}
	if err != nil {
		return fmt.Errorf("git cannot tell whether it tracks %s, so the records there are not used: %w",
			StatePath, err)
	}
	return nil
}
