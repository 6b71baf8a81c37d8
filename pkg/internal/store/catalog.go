package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Catalog knows where each snapshot's file is: in this workspace's folder, in the vault, or in another worktree.
type Catalog struct {
	*Config
	records *Records
	// Folder is this workspace's own. It is nil while that does not exist.
	Folder *Folder
	// siblings and listing are nil until they are needed.
	siblings []*Folder
	listing  *Listing
	// standIn holds the one warning that says what last became of a store that was gone.
	standIn message.Warnings
}

// refuseTrackedLinks lets the store be reached through a link only if the user
// made that link. One that came with the repository could lead anywhere.
func (c *Catalog) refuseTrackedLinks(ctx context.Context) error {
	for _, name := range []string{path.Dir(protocol.StoreDir), protocol.StoreDir} {
		full := c.Location.Join(name)
		if info, err := os.Lstat(full); err != nil || info.Mode().Type() != fs.ModeSymlink {
			continue
		}
		if tracked, err := c.Checkout.Tracks(ctx, name); tracked || err != nil {
			return message.Refused(codes.StoreLink,
				"%s is a link that git tracks, or git cannot tell, so it is not followed", full).
				WithRemedy("run `git rm --cached %s` if you trust it, or replace it with a folder", name)
		}
	}
	return nil
}

// open opens the store if it exists.
func (c *Catalog) open() error {
	folder, err := OpenFolder(c.Location.StoreDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return message.Environment(codes.IO, "the store cannot be opened: %w", err).
			WithRemedy("it must be a folder that you may read")
	}
	c.Folder = folder
	return nil
}

// InStore reports whether an entry is a file of the workspace's own store, and
// not a copy in the vault or a file of another worktree.
func (c *Catalog) InStore(e *Entry) bool { return e.Folder == c.Folder }

// StoreWarnings says if the store was found gone, and whether it is by now back.
// A call may put it back after using the copies, so ask when the call is done.
func (c *Catalog) StoreWarnings() []protocol.Finding { return c.standIn.List() }

// List returns this workspace's snapshots: the store's and, if the store is gone, the
// vault's copies of them. The caller must not change the result.
func (c *Catalog) List() (listing *Listing, err error) {
	if c.listing != nil {
		return c.listing, nil
	}
	gone := c.isGone()
	listing = &Listing{}
	if c.Folder != nil {
		// An index would make a store that is yet to be put back look whole.
		awaitsCopies := gone && len(c.records.copyFolders(ownCopies)) > 0
		c.Folder.keepsIndex = !c.ReadOnly && !awaitsCopies
		if listing, err = c.Folder.Scan(); err != nil {
			return nil, message.Environment(codes.IO, "the store cannot be read: %w", err)
		}
	}

	var copies []*Entry
	if gone {
		copies = c.onlyInVault(listing, "")
	}
	if len(copies) > 0 {
		// Another process may have made the store since it was looked for, and only then these copies.
		if c.Folder == nil && c.open() == nil && !c.isGone() {
			return c.List()
		}
		listing.insert(copies...)
		c.standIn = message.Warnings{}
		c.standIn.Add(codes.StoreMissing, "%s is gone, so the vault's copies are used", c.Location.StoreDir()).
			WithRemedy("`handoff restore` or the next write puts it back")
	}
	c.addTakenByGit(listing)
	c.listing = listing
	return listing, nil
}

// addTakenByGit lists the vault's copies in place of the files that a switch of branch may have removed:
// those that were sent on a branch, and the one that latest.md names, as a pickup would deliver that.
func (c *Catalog) addTakenByGit(listing *Listing) {
	if c.Folder == nil {
		return
	}
	ids := c.records.OnBranch()
	if latest, _, err := c.Folder.Load(protocol.LatestName); err == nil && protocol.ValidID(namedID(latest)) {
		ids = append(ids, namedID(latest))
	}
	isTaken := func(id string) bool { return !c.Folder.Has(id+".md") && c.records.hasOwnCopy(id) }
	listing.insert(lists.Map(lists.Filter(ids, isTaken), c.records.copyOf)...)
}

// isGone reports whether the store is missing, or has lost all but the
// snapshots that git tracks, as it does to `git clean -fdx`.
func (c *Catalog) isGone() bool {
	return !c.Folder.IsIgnored() && !c.Folder.Has(StateDir) && !c.Folder.Has(protocol.LatestName)
}

// onlyInVault lists, newest first, this workspace's snapshots that have a copy but
// no file. It looks only at the ids that sort at or after since.
func (c *Catalog) onlyInVault(listing *Listing, since string) []*Entry {
	known := byID(lists.Filter(listing.Entries, func(e *Entry) bool { return e.ID >= since }))
	isWanted := func(name string) bool { return name >= since && !c.Folder.Has(name) }
	return sorted(c.records.scanCopies(ownCopies, known, isWanted))
}

// scanOtherWorktrees lists, newest first, the snapshots of the other worktrees, removed
// ones included, that are not yet known. It adds them to known.
func (c *Catalog) scanOtherWorktrees(known map[string]*Entry) (found []*Entry) {
	for _, sibling := range c.siblingStores() {
		listing, err := sibling.Scan()
		if err != nil {
			c.warnOfUnreadWorktree(err)
			continue
		}
		found = append(found, learn(known, listing.Entries)...)
	}
	hasID := func(name string) bool { return protocol.ValidID(IDOf(name)) }
	return sorted(append(found, c.records.scanCopies(otherCopies, known, hasID)...))
}

// learn adds the sound entries whose ids are new to known, and returns them.
func learn(known map[string]*Entry, entries []*Entry) (added []*Entry) {
	for _, e := range entries {
		if e.isSound() && known[e.ID] == nil {
			known[e.ID] = e
			added = append(added, e)
		}
	}
	return added
}

func (c *Catalog) warnOfUnreadWorktree(err error) {
	c.Warnings.Add(codes.IO, "the handoffs of another worktree cannot be read, so only their copies count: %v", err)
}

// Find looks for an exact id: in the store and its copies, then in the other worktrees and
// theirs. The entry may be a damaged one. It is nil if there is none.
func (c *Catalog) Find(id string) *Entry {
	if !protocol.ValidID(id) {
		return nil
	}
	if e := c.Folder.entry(id); e != nil {
		return e
	}
	copied := c.records.copyOf(id)
	if copied != nil && c.records.hasOwnCopy(id) {
		return copied
	}
	for _, sibling := range c.siblingStores() {
		if e := sibling.entry(id); e != nil && (copied == nil || !e.Damaged()) {
			return e
		}
	}
	return copied
}

// siblingStores opens the stores of the other worktrees, for reading. They also
// hold what was written by hand or in a sandbox, of which the vault has no copy.
func (c *Catalog) siblingStores() []*Folder {
	if c.siblings != nil {
		return c.siblings
	}
	c.siblings = []*Folder{}
	dirs, err := c.Checkout.Siblings()
	if err != nil {
		c.warnOfUnreadWorktree(err)
	}
	for _, dir := range dirs {
		sibling, err := openFolderWithin(dir)
		if err == nil {
			c.siblings = append(c.siblings, sibling)
		} else if errors.Is(err, fs.ErrPermission) {
			c.warnOfUnreadWorktree(err)
		}
	}
	return c.siblings
}

// State returns a snapshot's fingerprints, or nil if it has none that can be read.
// Those of another snapshot that once had the same id do not count.
func (c *Catalog) State(id string, meta protocol.Meta) *changes.State {
	// A rescued latest.md describes the same moment as the parent that it amends.
	for _, id := range []string{id, meta.Parent} {
		if !protocol.ValidID(id) {
			continue
		}
		if state := c.records.stateOf(id); state != nil && state.Created.Equal(meta.Created) {
			return state
		}
	}

	// The fingerprints may have come with the snapshot on a branch.
	name := FingerprintsName(id)
	if !protocol.ValidID(id) || !c.Folder.Has(name) {
		return nil
	}
	var state *changes.State
	data, err := c.Folder.ReadFingerprints(name)
	if err == nil {
		state, err = vault.ParseFingerprints(data)
	}
	if err != nil {
		c.Warnings.Add(codes.RecordsUnreadable, "%s is not used: %v", name, err)
		return nil
	}
	if !state.Created.Equal(meta.Created) {
		return nil
	}
	return state
}

// WrittenIn returns the folder, below the repository's top, of the workspace that
// wrote a snapshot. It reports false if that is this one, or is not on record.
func (c *Catalog) WrittenIn(snap *Snapshot) (folder changes.Path, elsewhere bool) {
	if snap.Entry == nil || c.InStore(snap.Entry) || c.records.hasOwnCopy(snap.ID) {
		return "", false
	}
	state := c.records.stateOf(snap.ID)
	if state == nil {
		return "", false
	}
	return state.Folder, true
}
