package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// State returns a snapshot's fingerprints, or nil if it has none that can be read.
// Those of another snapshot that once had the same id do not count.
func (c *Store) State(id string, meta protocol.Meta) *changes.State {
	// A rescued latest.md describes the same moment as the parent that it amends.
	for _, id := range []string{id, meta.Parent} {
		if !protocol.ValidID(id) {
			continue
		}
		if state := c.stateOf(id); state != nil && state.Created.Equal(meta.Created) {
			return state
		}
	}
	return c.sentState(id, meta)
}

// stateOf returns the state under an id, whichever snapshot it is of, or nil if there is none that can be read.
func (c *Store) stateOf(id string) *changes.State {
	state, err := c.records.State(id)
	if err != nil {
		c.recordsUnreadable(fmt.Errorf("the records of %s are not used: %w", id, err))
	}
	return state
}

// sentState returns the fingerprints that came with a snapshot on a branch, or nil.
func (c *Store) sentState(id string, meta protocol.Meta) *changes.State {
	name := FingerprintsName(id)
	if c.store == nil || !protocol.ValidID(id) || !c.store.Has(name) {
		return nil
	}

	var state *changes.State
	data, err := c.store.ReadFingerprints(name)
	if err == nil {
		state, err = vault.ParseFingerprints(data)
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

// recordsUnreadable warns of the first few problems, each once.
func (c *Store) recordsUnreadable(err error) {
	const most = 3
	isKnown := func(known error) bool { return known.Error() == err.Error() }
	if len(c.recordsErrs) == most || slices.ContainsFunc(c.recordsErrs, isKnown) {
		return
	}
	c.recordsErrs = append(c.recordsErrs, err)
	warning := c.warnings.Add(codes.RecordsUnreadable, "%v", err)
	if errors.Is(err, fs.ErrPermission) {
		warning.WithRemedy(ownerRemedy)
	}
}

// RecordsErr says why some records could not be read so far, or returns nil. It
// tells a snapshot that has no state from one whose state may be out of reach.
func (c *Store) RecordsErr() error { return cmp.Or(c.recordsErrs...) }

// Object returns saved content, after checking it against its hash.
func (c *Store) Object(sum string) ([]byte, error) { return c.records.Object(sum) }

// Pickups lists a snapshot's pickups, oldest first.
func (c *Store) Pickups(id string) []vault.Pickup { return c.records.Pickups(id) }

// Lacking lists the files of its parent's work that a snapshot was written without.
func (c *Store) Lacking(id string) []changes.Path { return c.records.Lacking(id) }

// Pushes lists the refs that this clone has pushed for handoffs.
func (c *Store) Pushes() []vault.Push { return c.records.Pushes() }

// AddPush records a push that is about to be made. The snapshots of a branch stay listed, from their copies,
// as git takes their files over when that is checked out, and removes them when it is left.
func (c *Store) AddPush(ctx context.Context, push vault.Push, onBranch []string) error {
	t, err := c.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	for _, id := range onBranch {
		if err := t.copyToVault(t.writer, t.Find(id)); err != nil {
			return recordsError(err)
		}
	}
	if err := errors.Join(t.writer.AddPush(push), t.writer.MarkOnBranch(onBranch)); err != nil {
		return recordsError(err)
	}
	return nil
}

// copyToVault gives the vault a copy of a snapshot that was written without the tool. The entry may be nil.
func (c *Store) copyToVault(writer *vault.Writer, e *Entry) error {
	if e == nil || !c.InStore(e) || e.Damaged() {
		return nil
	}
	if _, copied := c.records.FindCopy(e.ID); copied {
		return nil
	}
	data, err := e.Read()
	if err != nil {
		return err
	}
	return writer.Save(vault.Entry{ID: e.ID, Snapshot: data, Written: e.Written()})
}

// Roots lists the paths that this workspace has had when a handoff was written in it.
func (c *Store) Roots() []string { return c.records.Roots() }

// WasWrittenHere reports whether a snapshot's workspace is this one, also at a path that it had earlier.
func (c *Store) WasWrittenHere(workspace string) bool {
	return c.location.IsRoot(workspace) || slices.Contains(c.Roots(), workspace)
}

// VaultPath returns where the records go. It is empty without a repository.
func (c *Store) VaultPath() string { return c.records.Vault }

// WrittenIn returns the folder, below the repository's top, of the workspace that
// wrote a snapshot. It reports false if that is this one, or is not on record.
func (c *Store) WrittenIn(snap *Snapshot) (folder changes.Path, elsewhere bool) {
	if snap.Entry == nil || c.InStore(snap.Entry) || c.hasOwnCopy(snap.ID) {
		return "", false
	}
	state := c.stateOf(snap.ID)
	if state == nil {
		return "", false
	}
	return state.Folder, true
}

// MakeStateFolder opens the store's .state folder, and creates both if they are missing.
func (c *Store) MakeStateFolder() (*os.Root, error) { return stateFolder{c}.MakeState() }

// stateFolder gives the records access to .state, in a store that may not exist yet.
type stateFolder struct{ catalog *Store }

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
	tracked, err := f.catalog.config.Repository.TracksWithin(ctx, StatePath)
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

// SentOnBranch returns the ids of the snapshots whose copies stand in for their files, if git has removed those.
func (c *Store) SentOnBranch() []string {
	return slices.DeleteFunc(c.records.OnBranch(), func(id string) bool { return !c.hasOwnCopy(id) })
}

// MakeRoomForBranch removes the files of snapshots that were sent on a branch, so that their copies stand in.
// A sparse checkout of the branch would not replace them, and git would show them as changes that block a switch.
func (c *Store) MakeRoomForBranch(ctx context.Context, ids []string) error {
	t, err := c.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	defer t.forget()

	sent := t.SentOnBranch()
	for _, id := range ids {
		name := id + ".md"
		data, readErr := t.store.Read(name)
		if readErr != nil || !slices.Contains(sent, id) || !t.matchesCopy(id, data) {
			continue
		}
		isTracked, err := t.config.Repository.TracksWithin(ctx, protocol.StoreDir+"/"+name)
		if err == nil && !isTracked {
			err = t.store.Remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
