// Package store shows a workspace's folder of snapshots, the vault and the other worktrees as one
// collection of handoffs. It resolves REFs, keeps latest.md, and alone says which snapshots are live.
// Every change goes through a [Tx].
package store

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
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

// Store serves one call of the library, and lists each folder at most once for it. Its parts read, and
// its own methods filter the list and make changes. It is not safe for concurrent use.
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
		OpenState:  func() (*os.Root, error) { return catalog.Folder.OpenState() },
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
