package store

import (
	"slices"
)

// family is the snapshots of all worktrees, and which of them continues which.
type family struct {
	// own are this workspace's, others those of the other worktrees, and all are both. Each
	// list is newest first, and no caller may change it.
	own, others, all []*Entry
	// byID also has the ancestors whose files are gone, and of which the vault has a copy.
	byID map[string]*Entry
	// successors holds, by a superseded snapshot's id, its nearest unarchived descendant.
	successors map[string]*Entry
	// live are those of own that are live.
	live []*Entry
}

// family treats a store that cannot be read as empty. [Store.List] says why it cannot.
func (c *Store) family() *family {
	if c.kin != nil {
		return c.kin
	}
	f := &family{successors: map[string]*Entry{}}
	if listing, err := c.List(); err == nil {
		f.own = listing.Entries
	}
	f.byID = byID(f.own)
	f.others = c.scanOtherWorktrees(f.byID)
	f.all = f.own
	if len(f.others) > 0 {
		f.all = slices.Concat(f.own, f.others)
		slices.SortFunc(f.all, Newest)
	}
	c.kin = f

	for _, e := range f.all {
		if e.Parent != "" && c.isUnarchived(e) {
			c.supersedeAncestors(e)
		}
	}
	f.live = keep(f.own, c.IsLive)
	return f
}

// supersedeAncestors makes an unarchived snapshot the successor of the ancestors that
// have none yet. A link that would close a circle does not count, so that every circle
// has a live snapshot.
func (c *Store) supersedeAncestors(e *Entry) {
	f := c.kin
	if f.successors[e.ID] != nil {
		// The walk from its successor has gone on through it.
		return
	}
	successor := e
	for parent := c.parentOf(e); parent != nil && f.successors[parent.ID] == nil; parent = c.parentOf(parent) {
		if parent.ID == e.ID {
			return
		}
		f.successors[parent.ID] = successor
		if c.isUnarchived(parent) {
			successor = parent
		}
	}
}

// parentOf returns nil if a snapshot has no parent, or that is missing or damaged.
func (c *Store) parentOf(e *Entry) *Entry { return c.soundEntry(e.ParentID()) }

// soundEntry is [Store.Find] for a snapshot that is not damaged. It reads no file twice.
func (c *Store) soundEntry(id string) *Entry {
	known := c.family().byID
	if _, searched := known[id]; !searched && id != "" {
		known[id] = nil
		if e := c.Find(id); e != nil && !e.Damaged() {
			known[id] = e
		}
	}
	return known[id]
}

// newestLine follows the successors from a snapshot, and returns the last one.
func (f *family) newestLine(e *Entry) *Entry {
	for f.successors[e.ID] != nil {
		e = f.successors[e.ID]
	}
	return e
}

// Successor returns the nearest unarchived descendant of a snapshot, in any worktree. It
// is nil unless the snapshot is superseded.
func (c *Store) Successor(e *Entry) *Entry { return c.family().successors[e.ID] }

// IsLive reports whether a snapshot is neither archived nor superseded. A live snapshot,
// with its ancestors, is a task.
func (c *Store) IsLive(e *Entry) bool { return c.Successor(e) == nil && c.isUnarchived(e) }

// liveHere lists this workspace's live snapshots, newest first. The caller must not change them.
func (c *Store) liveHere() []*Entry { return c.family().live }

// Live lists the live snapshots of all worktrees: this one's first, and each part newest first.
func (c *Store) Live() ([]*Entry, error) {
	if _, err := c.List(); err != nil {
		return nil, err
	}
	return slices.Concat(c.liveHere(), keep(c.family().others, c.isLiveInThisProject)), nil
}

func (c *Store) isLiveInThisProject(e *Entry) bool {
	return c.IsLive(e) && c.isOfThisProject(e)
}

// IDsInOtherWorktrees returns the ids of the snapshots that only other worktrees have.
func (c *Store) IDsInOtherWorktrees() map[string]bool {
	ids := map[string]bool{}
	for _, e := range c.family().others {
		ids[e.ID] = true
	}
	return ids
}

// isOfThisProject is false for a snapshot that shares only the vault with this
// workspace, as it was written in another folder of the repository.
func (c *Store) isOfThisProject(e *Entry) bool {
	if c.InStore(e) {
		return true
	}
	state := c.stateOf(e.ID)
	return state == nil || state.Git == nil || state.Folder == c.config.Repository.Folder()
}

// withAncestors returns the snapshots and all their ancestors, each once.
func (c *Store) withAncestors(entries []*Entry) (found []*Entry) {
	seen := map[string]bool{}
	for _, e := range entries {
		for ; e != nil && !seen[e.ID]; e = c.parentOf(e) {
			seen[e.ID] = true
			found = append(found, e)
		}
	}
	return found
}

// childrenOf returns, by the parent's id, the children among some snapshots, in their order.
func childrenOf(entries []*Entry) map[string][]*Entry {
	children := map[string][]*Entry{}
	for _, e := range entries {
		if e.Parent != "" {
			children[e.ParentID()] = append(children[e.ParentID()], e)
		}
	}
	return children
}
