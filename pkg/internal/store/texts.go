package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Texts reads snapshots. Each has one text, though it may stand in its own file, in latest.md and on a sent branch.
// A change spreads an edit by hand to the snapshot's file, to latest.md and to the vault.
type Texts struct {
	*Config
	records *Records
	catalog *Catalog
	// latests holds the latest.md of each folder that was asked, or nil for none.
	latests map[*Folder]*Snapshot
}

// Load reads a snapshot as it stands now: with any edit that was made in latest.md, and never as the
// copy that was sent on a branch if the original is here.
func (t *Texts) Load(e *Entry) (*Snapshot, error) {
	snap, err := loadEntry(t.records.originalOf(e))
	if err != nil {
		return nil, err
	}
	if snap.Entry != e {
		if sent, _, err := e.load(); err == nil && sent.Body != snap.Body {
			snap.Notices.Add(codes.SentCopy, "this copy from a sent branch differs from the original, which is used").
				In(e.Path()).WithRemedy("read it for anything that was added there")
		}
		snap.Entry = e
	}

	latest := t.latestHolding(e)
	if latest == nil || !IsSameSnapshot(snap.Snapshot, latest.Snapshot) {
		return snap, nil
	}
	text := t.oneText(snap, latest)
	if bytes.Equal(text, snap.Data) {
		return snap, nil
	}
	snap.Snapshot, err = protocol.Parse(text)
	snap.Data = text
	snap.Path = latest.Path
	snap.isLatestFile = true
	return snap, err
}

// loadByID loads what Find found. It says so if the vault's copy stands in for the store's file, because
// that is missing, or is damaged and has no text to give.
func (t *Texts) loadByID(e *Entry) (*Snapshot, error) {
	snap, err := t.Load(e)
	switch inStore := t.catalog.InStore(e); {
	case inStore && e.Damaged() && (err != nil || isBlank(snap.Body)):
		if saved := t.records.copyOf(e.ID); saved.isSound() {
			if snap, err = t.Load(saved); err == nil {
				snap.Notices.Add(codes.SnapshotDamaged, "it is damaged, so this is the vault's copy").In(e.Path())
			}
		}
	case inStore, err != nil, !t.records.hasOwnCopy(e.ID):
	case t.catalog.isGone():
		// Listing notes that the store is gone, which StoreWarnings then reports.
		_, err = t.catalog.List()
	default:
		snap.Notices.Add(codes.SnapshotMissing, "%s is missing from the store, so this is the vault's copy", e.ID)
	}
	return snap, err
}

// loadFile loads a file that a person named.
func (t *Texts) loadFile(path string) (*Snapshot, error) {
	_, inStore := workspace.RootOf(filepath.Dir(path))
	if t.Location.Confined && !inStore {
		return nil, message.Refused(codes.OutsideStore, "%s is not in a store", path).WithRemedy("give a handoff's id")
	}

	read, name := ReadBounded, path
	if inStore && t.catalog.Folder != nil {
		read, name = t.catalog.Folder.Read, filepath.Base(path)
	}
	data, readErr := read(name)
	parsed, parseErr := protocol.Parse(data)
	if err := cmp.Or(readErr, parseErr); err != nil {
		return nil, ReadError(path, err)
	}
	snap := &Snapshot{Snapshot: parsed, ID: IDOf(path), Path: path, Data: data}

	// It may be a copy of a known snapshot, such as the vault's.
	if e := t.catalog.Find(namedID(parsed)); e != nil {
		if known, err := e.Read(); err == nil && bytes.Equal(known, data) {
			snap.ID = e.ID
			snap.Entry = e
		}
	}
	return snap, nil
}

// latestHolding returns the latest.md that names a snapshot: this workspace's, or that of the snapshot's own store.
func (t *Texts) latestHolding(e *Entry) *Snapshot {
	for _, folder := range []*Folder{t.catalog.Folder, e.Folder} {
		if _, known := t.latests[folder]; !known {
			t.latests[folder], _ = t.readLatestIn(folder) // one with a fault holds no edit
		}
		if latest := t.latests[folder]; latest != nil && namedID(latest.Snapshot) == e.ID {
			return latest
		}
	}
	return nil
}

// oneText returns the text of a snapshot, given its own file and latest.md. The vault's copy tells which
// of them was edited. If that is both, or is not known, own gets a notice.
func (t *Texts) oneText(own, latest *Snapshot) []byte {
	if SameText(own.Data, latest.Data) || isCutShort(own.Data, latest.Data) {
		return own.Data
	}
	notify := func(format string) { own.Notices.Add(codes.LatestAmended, format, own.ID).In(latest.Path) }
	ownIsNewer := own.written.After(latest.written)
	base := t.records.copyText(own.ID)
	switch {
	case isBlank(own.Body):
		return latest.Data
	case base == nil && ownIsNewer:
		notify("it differs from %s, which was changed later and is used")
		return own.Data
	case base == nil:
		notify("it differs from %s, and is used, as it was changed later")
		return latest.Data
	case SameText(latest.Data, base), ownIsNewer && t.records.hadText(own.ID, latest.Data):
		return own.Data
	case SameText(own.Data, base):
		return latest.Data
	}

	both := patch.Union(protocol.Decode(base), protocol.Decode(own.Data), protocol.Decode(latest.Data))
	if parsed, err := protocol.Parse([]byte(both)); err != nil || !IsSameSnapshot(parsed, own.Snapshot) {
		notify("its edits cannot be joined with those of %s, which is used; the vault keeps both texts")
		return own.Data
	}
	notify("both it and %s were edited, so the notes have the lines of both")
	return []byte(both)
}

// differing returns the store's latest.md and the file of the snapshot that it holds, if those differ.
func (t *Texts) differing() (own, latest *Snapshot) {
	latest, fault := t.readLatest()
	if fault != "" || latest.Entry == nil || t.catalog.isGone() {
		return nil, nil
	}
	own, err := loadEntry(t.records.originalOf(latest.Entry))
	if err != nil || !IsSameSnapshot(own.Snapshot, latest.Snapshot) || SameText(own.Data, latest.Data) {
		return nil, nil
	}
	return own, latest
}

// noteEditedBodies gives a search the text of a snapshot whose edit is only in latest.md so far.
func (t *Texts) noteEditedBodies(entries []*Entry) {
	for _, e := range lists.Filter(entries, func(e *Entry) bool { return t.latestHolding(e) != nil }) {
		if snap, err := t.Load(e); err == nil && snap.isLatestFile {
			e.editedBody = snap.Body
		}
	}
}

// IsSameSnapshot reports whether two files, of which one names the other, are versions of one snapshot.
func IsSameSnapshot(a, b *protocol.Snapshot) bool {
	return a.Kind == protocol.KindSnapshot && b.Kind == protocol.KindSnapshot && a.Meta.Created.Equal(b.Meta.Created)
}

// isCutShort reports whether a copy ends in the middle of one of its original's lines.
func isCutShort(original, copied []byte) bool {
	rest, isStart := bytes.CutPrefix(original, copied)
	endsWithLine := bytes.HasSuffix(copied, []byte("\n")) || bytes.IndexAny(rest, "\r\n") == 0
	return isStart && len(rest) > 0 && !endsWithLine
}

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

// MayHaveChanged reports whether a snapshot was edited since its state was taken, or is a rescued latest.md.
func (t *Texts) MayHaveChanged(snap *Snapshot) bool {
	parent := t.catalog.Find(snap.ParentID())
	rescued := parent != nil && snap.Entry != nil && isRescueOf(snap.Entry, parent)
	return rescued || !t.records.matchesCopy(snap.ID, snap.Data) || len(t.records.EarlierCopies(snap.ID)) > 0
}
