package store

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// keepEdits gives the vault what was edited by hand in the store, so that it is not the
// older text that comes back once the store is removed. It passes over a file that no
// longer parses, and changes nothing in the store.
func (c *Store) keepEdits(writer *vault.Writer) {
	listing, err := c.List()
	if err != nil || c.storeGone() {
		return
	}

	err = c.store.ForEachChanged(listing, func(e *Entry) error { return c.keepEdit(writer, e) })
	if err := errors.Join(err, c.keepAmendedLatest(writer)); err != nil {
		c.warnings.Add(codes.EditUnsaved, "an edit by hand could not be copied to the vault: %v", err)
	}
}

// keepEdit replaces the vault's copy of a snapshot, if it has one and that differs.
func (c *Store) keepEdit(writer *vault.Writer, e *Entry) error {
	saved, err := writer.OwnCopy(e.ID)
	var data []byte
	if err == nil {
		data, err = e.Read()
	}

	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case SameText(saved, data), !isSound(data), c.originalOf(e) != e:
		return nil
	}
	return writer.ReplaceCopy(e.ID, saved, data, e.Written())
}

// keepAmendedLatest gives the vault a latest.md whose text no snapshot has. If a snapshot
// has it, the vault's is dropped.
func (c *Store) keepAmendedLatest(writer *vault.Writer) error {
	latest, fault := c.readLatest()
	switch {
	case fault != "", latest.Kind != protocol.KindSnapshot:
		return nil
	case c.hasText(latest.Snapshot, latest.Data):
		return writer.SetAmendedLatest(nil)
	}
	return writer.SetAmendedLatest(latest.Data)
}

// isSound reports whether a file is a snapshot, and has a body.
func isSound(data []byte) bool {
	snap, err := protocol.Parse(data)
	return err == nil && snap.Kind == protocol.KindSnapshot && !isBlank(snap.Body)
}

// copyText returns the vault's copy of a snapshot, or nil if there is none that can be read.
func (c *Store) copyText(id string) []byte {
	e := c.vaultCopy(id)
	if e == nil {
		return nil
	}
	saved, err := e.Read()
	if err != nil {
		c.recordsUnreadable(err)
	}
	return saved
}

// matchesCopy reports whether the vault's copy of a snapshot has this text.
func (c *Store) matchesCopy(id string, data []byte) bool {
	saved := c.copyText(id)
	return saved != nil && SameText(saved, data)
}

// vaultHasText reports whether a snapshot has this text in the vault, or had it before an edit.
func (c *Store) vaultHasText(id string, data []byte) bool {
	isSame := func(earlier []byte) bool { return SameText(earlier, data) }
	return c.matchesCopy(id, data) || slices.ContainsFunc(c.records.EarlierCopies(id), isSame)
}

// Amended reports whether a snapshot's text may have changed since its state was
// taken: it was edited, or it is a rescued latest.md.
func (c *Store) Amended(snap *Snapshot) bool {
	parent := c.Find(snap.ParentID())
	rescued := parent != nil && snap.Entry != nil && isRescueOf(snap.Entry, parent)
	return rescued || !c.matchesCopy(snap.ID, snap.Data) || len(c.records.EarlierCopies(snap.ID)) > 0
}
