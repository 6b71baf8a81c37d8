package store

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// List returns this workspace's snapshots: the store's and, if the store is gone, the
// vault's copies of them. A copy also stands in for a missing file that latest.md names,
// as a pickup would deliver that. The caller must not change the result.
func (c *Store) List() (*Listing, error) {
	if c.listing != nil {
		return c.listing, nil
	}
	gone := c.storeGone()
	listing, err := c.scanStore(gone)
	if err != nil {
		return nil, message.Environment(codes.IO, "the store cannot be read: %w", err)
	}

	if gone {
		copies := c.onlyInVault(listing, "")
		// Another process may have made the store since it was looked for, and only then these copies.
		if len(copies) > 0 && c.store == nil && c.openStore() == nil && !c.storeGone() {
			return c.List()
		}
		if len(copies) > 0 {
			listing.Entries = append(copies, listing.Entries...)
			slices.SortFunc(listing.Entries, Newest)
			c.standIn = copiesListed
		}
	}
	if e := c.missingLatest(); e != nil {
		insertInOrder(listing, e)
	}
	for _, id := range c.records.OnBranch() {
		if c.store == nil || c.store.Has(id+".md") || !c.hasOwnCopy(id) {
			continue
		}
		if e := c.vaultCopy(id); e != nil {
			insertInOrder(listing, e)
		}
	}
	c.listing = listing
	return listing, nil
}

// missingLatest returns the vault's copy of the snapshot that latest.md names, if its
// file is gone. A switch of branch does that to a committed store.
func (c *Store) missingLatest() *Entry {
	if c.store == nil {
		return nil
	}
	latest, _, err := c.store.Load(protocol.LatestName)
	if err != nil {
		return nil
	}
	id := namedID(latest)
	if !protocol.ValidID(id) || c.store.Has(id+".md") || !c.hasOwnCopy(id) {
		return nil
	}
	return c.vaultCopy(id)
}

// insertInOrder adds an entry to a listing, unless it is damaged. It takes the place of
// one that has its id.
func insertInOrder(listing *Listing, e *Entry) {
	if e.Damaged() {
		return
	}
	entries := slices.DeleteFunc(listing.Entries, func(other *Entry) bool { return other.ID == e.ID })
	at, _ := slices.BinarySearchFunc(entries, e, Newest)
	listing.Entries = slices.Insert(entries, at, e)
}

func (c *Store) scanStore(gone bool) (*Listing, error) {
	if c.store == nil {
		return &Listing{}, nil
	}
	// An index would make a store that is yet to be put back look whole.
	awaitsCopies := gone && len(c.ownCopies()) > 0
	c.store.IndexUse = UpdateIndex
	if c.config.ReadOnly || awaitsCopies {
		c.store.IndexUse = ReadIndex
	}
	return c.store.Scan()
}

// storeGone reports whether the store is missing, or has lost all but the
// snapshots that git tracks, as it does to `git clean -fdx`.
func (c *Store) storeGone() bool {
	if c.store == nil {
		return true
	}
	return !c.store.Ignored() && !c.store.Has(StateDir) && !c.store.Has(protocol.LatestName)
}

// onlyInVault lists, newest first, this workspace's snapshots that have a copy but
// no file. It looks only at the ids that sort at or after since.
func (c *Store) onlyInVault(listing *Listing, since string) (found []*Entry) {
	seen := map[string]bool{}
	for _, e := range listing.Entries {
		if e.ID >= since {
			seen[e.ID] = true
		}
	}

	for _, copies := range c.ownCopies() {
		names := c.namesOf(copies)
		for _, name := range names {
			if name < since || seen[IDOf(name)] || (c.store != nil && c.store.Has(name)) {
				continue
			}
			if e := copies.Entry(IDOf(name)); e != nil && !e.Damaged() {
				seen[e.ID] = true
				found = append(found, e)
			}
		}
	}
	slices.SortFunc(found, Newest)
	return found
}

// scanOtherWorktrees lists, newest first, the snapshots of the other worktrees, removed
// ones included, that are not yet known. It adds them to known.
func (c *Store) scanOtherWorktrees(known map[string]*Entry) (found []*Entry) {
	add := func(entries []*Entry) {
		for _, e := range entries {
			if e != nil && !e.Damaged() && known[e.ID] == nil {
				known[e.ID] = e
				found = append(found, e)
			}
		}
	}
	for _, s := range c.siblingStores() {
		listing, err := s.Scan()
		if err != nil {
			c.warnOfUnreadWorktree(err)
			continue
		}
		add(listing.Entries)
	}

	// The copies have no index, so only those are parsed that no store has.
	for _, copies := range c.otherCopies() {
		names := c.namesOf(copies)
		names = slices.DeleteFunc(names, func(name string) bool {
			return known[IDOf(name)] != nil || !protocol.ValidID(IDOf(name))
		})
		add(fsutil.Parallel(len(names), func(i int) *Entry { return copies.Entry(IDOf(names[i])) }))
	}
	slices.SortFunc(found, Newest)
	return found
}

func (c *Store) namesOf(copies *Folder) []string {
	names, err := copies.Names()
	if err != nil {
		c.recordsUnreadable(err)
	}
	return names
}

func (c *Store) warnOfUnreadWorktree(err error) {
	c.warnings.Add(codes.IO, "the handoffs of another worktree cannot be read, so only their copies count: %v", err)
}

func byID(entries []*Entry) map[string]*Entry {
	index := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		index[e.ID] = e
	}
	return index
}

// Find looks for an exact id: in the store and its copies, then in the other worktrees and
// theirs. The entry may be a damaged one. It is nil if there is none.
func (c *Store) Find(id string) *Entry {
	if !protocol.ValidID(id) {
		return nil
	}
	if c.store != nil {
		if e := c.store.Entry(id); e != nil {
			return e
		}
	}
	copied := c.vaultCopy(id)
	if copied != nil && c.hasOwnCopy(id) {
		return copied
	}
	for _, s := range c.siblingStores() {
		if e := s.Entry(id); e != nil && (copied == nil || !e.Damaged()) {
			return e
		}
	}
	return copied
}

// vaultCopy returns the copy of a snapshot of any worktree, or nil.
func (c *Store) vaultCopy(id string) *Entry {
	folder, found := c.records.FindCopy(id)
	if !found {
		return nil
	}
	copies := c.openCopies(folder)
	if copies == nil {
		return nil
	}
	return copies.Entry(id)
}

// hasOwnCopy reports whether the vault has the snapshot as one of this workspace.
func (c *Store) hasOwnCopy(id string) bool {
	folder, found := c.records.FindCopy(id)
	return found && folder.Own
}

// ownCopies opens the folders that hold copies of this workspace's snapshots.
func (c *Store) ownCopies() []*Folder { return c.copyFolders(true) }

// otherCopies opens those of all the other workspaces that share the vault.
func (c *Store) otherCopies() []*Folder { return c.copyFolders(false) }

func (c *Store) copyFolders(own bool) (found []*Folder) {
	for _, folder := range c.records.CopyFolders() {
		if folder.Own != own {
			continue
		}
		if copies := c.openCopies(folder); copies != nil {
			found = append(found, copies)
		}
	}
	return found
}

func (c *Store) openCopies(folder vault.CopyFolder) *Folder {
	if c.copies[folder] == nil {
		root, err := folder.Open()
		if err != nil {
			c.recordsUnreadable(err)
			return nil
		}
		c.copies[folder] = FolderAt(root)
	}
	return c.copies[folder]
}

// siblingStores opens the stores of the other worktrees, for reading. They also
// hold what was written by hand or in a sandbox, of which the vault has no copy.
func (c *Store) siblingStores() []*Folder {
	if c.siblings != nil {
		return c.siblings
	}
	c.siblings = []*Folder{}
	dirs, err := c.config.Repository.Siblings()
	if err != nil {
		c.warnOfUnreadWorktree(err)
	}
	for _, dir := range dirs {
		s, err := OpenFolderWithin(dir)
		if err == nil {
			c.siblings = append(c.siblings, s)
		} else if errors.Is(err, fs.ErrPermission) {
			c.warnOfUnreadWorktree(err)
		}
	}
	return c.siblings
}
