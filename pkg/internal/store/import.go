package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
)

// formerIDField is the field of the frontmatter that holds an imported handoff's id in Passoff.
const formerIDField = "passoff_id"

// Import is a handoff from another tool, with the time that it was written there.
type Import struct {
	FormerID string
	Meta     protocol.Meta
	Body     string
	// Pickup is nil if it was not picked up.
	Pickup   *vault.Pickup
	Archived bool
}

// Imported returns the imported snapshots of all worktrees by their former ids.
func (l *Lineage) Imported() (map[string]*Entry, error) {
	if _, err := l.catalog.List(); err != nil {
		return nil, err
	}

	imported := map[string]*Entry{}
	for _, e := range l.family().all {
		// An imported snapshot has no state of git, so most files need not be read.
		if e.Branch != "" {
			continue
		}
		var id string
		if snap, _, err := e.Load(); err == nil && json.Unmarshal(snap.Meta.Extra[formerIDField], &id) == nil {
			imported[id] = e
		}
	}
	return imported, nil
}

// Import stores a handoff. The transaction must have the records. The marks come before the file,
// so it is never seen with another status.
func (t *Tx) Import(in Import) (*Entry, error) {
	formerID, err := json.Marshal(in.FormerID)
	if err != nil {
		return nil, err
	}
	in.Meta.Extra = map[string]json.RawMessage{formerIDField: formerID}

	id := ""
	for counter := 1; id == "" || t.taken(id); counter++ {
		in.Meta.Snapshot = protocol.FileName(in.Meta.Created, in.Meta.Task, counter)
		id = IDOf(in.Meta.Snapshot)
	}
	data, err := protocol.Marshal(in.Meta, in.Body)
	if err != nil {
		return nil, err
	}

	if in.Pickup != nil {
		err = t.writer.AddPickup(id, *in.Pickup)
	}
	if in.Archived && err == nil {
		err = t.writer.Archive(t.Now(), id)
	}
	if err == nil {
		_, err = t.addMissing(vault.Entry{ID: id, Snapshot: data})
	}
	if err != nil {
		return nil, t.Catalog.writeError(err)
	}
	return t.Catalog.Folder.Entry(id), nil
}

// Importing runs change, which calls [Tx.Import]. It brings latest.md up to date even if that
// fails, as some handoffs may have been stored by then.
func (s *Store) Importing(ctx context.Context, change func(*Tx) error) error {
	var changeErr error
	err := s.changeMarks(ctx, func(t *Tx) error {
		changeErr = change(t)
		return nil
	})
	return errors.Join(changeErr, err)
}
