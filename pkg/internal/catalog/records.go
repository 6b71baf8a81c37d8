package catalog

import (
	"context"
	"fmt"
	"io/fs"
	"os"

	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// State returns a snapshot's fingerprints, or nil if it has none that can be read.
// Those of another snapshot that once had the same id do not count.
func (c *Catalog) State(id string, meta protocol.Meta) *work.State {
	// A rescued latest.md describes the same moment as the parent that it amends.
	for _, id := range []string{id, meta.Parent} {
		if !protocol.ValidID(id) {
			continue
		}
		state, err := c.records.State(id)
		if err != nil {
			c.recordsUnreadable(fmt.Errorf("the records of %s are not used: %w", id, err))
			return nil
		}
		if state != nil && state.Created.Equal(meta.Created) {
			return state
		}
	}
	return c.sentState(id, meta)
}

// sentState returns the fingerprints that came with a snapshot on a branch, or nil.
func (c *Catalog) sentState(id string, meta protocol.Meta) *work.State {
	name := store.FingerprintsName(id)
	if c.store == nil || !protocol.ValidID(id) || !c.store.Has(name) {
		return nil
	}

	var state *work.State
	data, err := c.store.ReadFingerprints(name)
	if err == nil {
		state, err = records.ParseFingerprints(data)
	}
	if err != nil {
		c.warnings.Add(codes.RecordsUnreadable, "%s is not used: %v", name, err)
		return nil
	}
	if !state.Created.Equal(meta.Created) {
		return nil
	}
	return state
}

func (c *Catalog) recordsUnreadable(err error) {
	c.warnings.Add(codes.RecordsUnreadable, "%v", err)
	if c.recordsErr == nil {
		c.recordsErr = err
	}
}

// RecordsErr says why some records could not be read so far, or returns nil. It
// tells a snapshot that has no state from one whose state may be out of reach.
func (c *Catalog) RecordsErr() error { return c.recordsErr }

// Object returns saved content, after checking it against its hash.
func (c *Catalog) Object(sum string) ([]byte, error) { return c.records.Object(sum) }

// Pickups lists a snapshot's pickups, oldest first.
func (c *Catalog) Pickups(id string) []records.Pickup { return c.records.Pickups(id) }

// Roots lists the paths that this workspace has had when a handoff was written in it.
func (c *Catalog) Roots() []string { return c.records.Roots() }

// VaultPath returns where the records go. It is empty without a repository.
func (c *Catalog) VaultPath() string { return c.records.Vault }

// WrittenIn returns the folder, below the repository's top, of the workspace that
// wrote a snapshot. It reports false if that is this one, or is not on record.
func (c *Catalog) WrittenIn(snap *Snapshot) (folder work.Path, elsewhere bool) {
	if snap.Entry == nil || c.InStore(snap.Entry) || c.hasOwnCopy(snap.ID) {
		return "", false
	}
	state, _ := c.records.State(snap.ID)
	if state == nil {
		return "", false
	}
	return state.Folder, true
}

// MakeStateFolder opens the store's .state folder, and creates both if they are missing.
func (c *Catalog) MakeStateFolder() (*os.Root, error) { return stateFolder{c}.MakeState() }

// stateFolder gives the records access to .state, in a store that may not exist yet.
type stateFolder struct{ catalog *Catalog }

func (f stateFolder) OpenState() (*os.Root, error) {
	if f.catalog.store == nil {
		return nil, fs.ErrNotExist
	}
	return f.catalog.store.OpenState()
}

func (f stateFolder) MakeState() (*os.Root, error) {
	if err := f.catalog.makeStore(); err != nil {
		return nil, err
	}
	return f.catalog.store.MakeState()
}

// TrustState refuses a folder that git tracks, as that may have come with a clone.
func (f stateFolder) TrustState(ctx context.Context) error {
	tracked, err := f.catalog.config.Repository.TracksWithin(ctx, store.StatePath)
	if tracked {
		return fmt.Errorf("git tracks %s, so the records there are not trusted; run `git rm -r --cached %[1]s`",
			store.StatePath)
	}
	if err != nil {
		return fmt.Errorf("git cannot tell whether it tracks %s, so the records there are not used: %w",
			store.StatePath, err)
	}
	return nil
}
