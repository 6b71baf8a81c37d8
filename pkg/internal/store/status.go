package store

// Status is where a handoff stands.
type Status string

// The statuses. A pickup does not undo StatusArchived.
const (
	StatusOpen     Status = "open"
	StatusLoaded   Status = "loaded"
	StatusArchived Status = "archived"
	// StatusLive is only a filter. A live snapshot is open or loaded.
	StatusLive Status = "live"
)

// Status returns the status of a snapshot of any worktree.
func (c *Store) Status(id string) Status {
	switch {
	case c.records.Archived(id):
		return StatusArchived
	case c.records.Loaded(id):
		return StatusLoaded
	}
	return StatusOpen
}

// IsArchived reports whether a snapshot has the archive mark.
func (c *Store) IsArchived(e *Entry) bool { return c.records.Archived(e.ID) }

func (c *Store) isUnarchived(e *Entry) bool { return !c.IsArchived(e) }

// newestUnarchived returns the first of the entries that is not archived, or nil.
func (c *Store) newestUnarchived(entries []*Entry) *Entry {
	for _, e := range entries {
		if c.isUnarchived(e) {
			return e
		}
	}
	return nil
}
