package catalog

import (
	"github.com/handoff/handoff/pkg/internal/store"
)

// Status is where a handoff stands.
type Status string

// The statuses. A pickup does not undo StatusArchived.
const (
	StatusOpen     Status = "open"
	StatusLoaded   Status = "loaded"
	StatusArchived Status = "archived"
)

// Status returns the status of a snapshot of any worktree.
func (c *Catalog) Status(id string) Status {
	switch {
	case c.records.Archived(id):
		return StatusArchived
	case c.records.Loaded(id):
		return StatusLoaded
	}
	return StatusOpen
}

// IsArchived reports whether a snapshot has the archive mark.
func (c *Catalog) IsArchived(e *store.Entry) bool { return c.records.Archived(e.ID) }

func (c *Catalog) isUnarchived(e *store.Entry) bool { return !c.IsArchived(e) }

// newestUnarchived returns the first of the entries that is not archived, or nil.
func (c *Catalog) newestUnarchived(entries []*store.Entry) *store.Entry {
	for _, e := range entries {
		if c.isUnarchived(e) {
			return e
		}
	}
	return nil
}

// ofTask lists this workspace's snapshots of a task, newest first.
func ofTask(listing *store.Listing, task string) []*store.Entry {
	return keep(listing.Entries, func(e *store.Entry) bool { return e.Task == task })
}

// continued returns the snapshot that a new one of the task continues, or nil.
func (t *Tx) continued(task string) *store.Entry {
	return t.newestUnarchived(ofTask(t.listing, task))
}

// OtherOpenTasks returns the newest open snapshot of each task but the given
// snapshot's, for at most that many tasks.
func (c *Catalog) OtherOpenTasks(snap *Snapshot, most int) (others []*store.Entry, err error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	named := map[string]bool{snap.Meta.Task: true}
	for _, e := range listing.Entries {
		if len(others) == most {
			break
		}
		if !named[e.Task] && e.ID != snap.ID && c.Status(e.ID) == StatusOpen {
			named[e.Task] = true
			others = append(others, e)
		}
	}
	return others, nil
}
