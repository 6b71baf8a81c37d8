package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file spreads an edit by hand to the snapshot's file, to latest.md and to the vault.

// uniteTexts writes an edit of the snapshot that latest.md holds to the other of the two files. The vault
// keeps each text that this replaces. Where it cannot, latest.md is later rescued as a snapshot.
func (t *Tx) uniteTexts() (err error) {
	own, latest := t.Texts.differing()
	if own == nil {
		return nil
	}
	text := t.Texts.oneText(own, latest)
	if err := t.writer.KeepEarlier(own.ID, own.Data, latest.Data); err != nil {
		return err
	}

	defer t.forget()
	switch {
	case bytes.Equal(own.Data, text):
	case t.Catalog.InStore(own.Entry):
		err = t.Catalog.Folder.replace(own.ID+".md", text)
	default:
		err = t.writer.ReplaceCopy(own.ID, own.Data, text, own.written)
	}
	if err != nil {
		return err
	}
	return t.Catalog.Folder.setLatest(text)
}

// Settle begins and ends a transaction, if it can, which spreads any edits by hand.
func (s *Store) Settle(ctx context.Context) {
	if t, err := s.Begin(ctx); err == nil {
		t.End()
	}
}

// settleOtherWorktrees has each of them give the vault the edits to its live snapshots, which would
// otherwise go when it is removed. The caller holds no lock.
func (s *Store) settleOtherWorktrees(ctx context.Context) {
	for _, folder := range s.Catalog.siblingStores() {
		isEdited := func(e *Entry) bool {
			if e.Folder != folder || !s.Lineage.IsLive(e) {
				return false
			}
			saved := s.Records.copyText(e.ID)
			snap, err := s.Texts.Load(e)
			return err == nil && saved != nil && !SameText(saved, snap.Data)
		}
		root, isStore := workspace.RootOf(folder.Path(""))
		if isStore && slices.ContainsFunc(s.Lineage.family().others, isEdited) {
			s.SettleAt(ctx, root)
			s.forget()
		}
	}
}

// keepEdits gives the vault what was edited by hand in the store, so that it is not the
// older text that comes back once the store is removed. It passes over a file that no
// longer parses, and changes nothing in the store.
func (t *Texts) keepEdits(writer *vault.Writer) {
	listing, err := t.catalog.List()
	if err != nil || t.catalog.isGone() {
		return
	}

	err = t.catalog.Folder.forEachChanged(listing, func(e *Entry) error { return t.keepEdit(writer, e) })
	if err := errors.Join(err, t.keepAmendedLatest(writer)); err != nil {
		t.Warnings.Add(codes.EditUnsaved, "an edit by hand could not be copied to the vault: %v", err)
	}
}

// keepEdit replaces the vault's copy of a snapshot, if it has one and that differs.
func (t *Texts) keepEdit(writer *vault.Writer, e *Entry) error {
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
	case SameText(saved, data), !hasNotes(data), t.records.originalOf(e) != e:
		return nil
	}
	return writer.ReplaceCopy(e.ID, saved, data, e.Written())
}

// keepAmendedLatest gives the vault a latest.md whose text no snapshot has. If a snapshot
// has it, the vault's is dropped.
func (t *Texts) keepAmendedLatest(writer *vault.Writer) error {
	latest, fault := t.readLatest()
	switch {
	case fault != "", latest.Kind != protocol.KindSnapshot:
		return nil
	case t.hasText(latest.Snapshot, latest.Data):
		return writer.SetAmendedLatest(nil)
	}
	return writer.SetAmendedLatest(latest.Data)
}

// hasNotes reports whether a file is a snapshot, and has a body.
func hasNotes(data []byte) bool {
	snap, err := protocol.Parse(data)
	return err == nil && snap.Kind == protocol.KindSnapshot && !isBlank(snap.Body)
}

// Amended reports whether a snapshot's text may have changed since its state was
// taken: it was edited, or it is a rescued latest.md.
func (t *Texts) Amended(snap *Snapshot) bool {
	parent := t.catalog.Find(snap.ParentID())
	rescued := parent != nil && snap.Entry != nil && isRescueOf(snap.Entry, parent)
	return rescued || !t.records.matchesCopy(snap.ID, snap.Data) || len(t.records.EarlierCopies(snap.ID)) > 0
}
