package store

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// A snapshot has one text, though it may stand in its own file, in latest.md and on a sent branch.
// This file works that text out, and brings the first two files into line with it.

// Load reads a snapshot as it stands now: with any edit that was made in latest.md, and never as the
// copy that was sent on a branch if the original is here.
func (c *Store) Load(e *Entry) (*Snapshot, error) {
	snap, err := loadEntry(c.originalOf(e))
	if err != nil {
		return nil, err
	}
	if snap.Entry != e {
		if sent, _, err := e.Load(); err == nil && sent.Body != snap.Body {
			snap.Notices.Add(codes.SentCopy, "this copy from a sent branch differs from the original, which is used").
				In(e.Path()).WithRemedy("read it for anything that was added there")
		}
		snap.Entry = e
	}

	latest := c.latestHolding(e)
	if latest == nil || !IsSameSnapshot(snap.Snapshot, latest.Snapshot) {
		return snap, nil
	}
	text := c.oneText(snap, latest)
	if bytes.Equal(text, snap.Data) {
		return snap, nil
	}
	snap.Snapshot, err = protocol.Parse(text)
	snap.Data = text
	snap.Path = latest.Path
	snap.latestPath = latest.Path
	return snap, err
}

// isPlainFile reports whether [Store.Load] would give an entry's file as it is.
func (c *Store) isPlainFile(e *Entry) bool {
	return c.originalOf(e) == e && c.latestHolding(e) == nil
}

// originalOf returns the vault's copy in place of a file that came home on a sent branch, and otherwise e.
func (c *Store) originalOf(e *Entry) *Entry {
	if e.Workspace != protocol.SentWorkspace {
		return e
	}
	original := c.vaultCopy(e.ID)
	if original == nil || original.Workspace == e.Workspace || !original.Created().Equal(e.Created()) {
		return e
	}
	return original
}

// latestHolding returns the latest.md that names a snapshot: this workspace's, or that of the snapshot's own store.
func (c *Store) latestHolding(e *Entry) *Snapshot {
	for _, folder := range []*Folder{c.store, e.Folder} {
		if _, known := c.latests[folder]; !known {
			c.latests[folder], _ = c.readLatestIn(folder) // one with a fault holds no edit
		}
		if latest := c.latests[folder]; latest != nil && namedID(latest.Snapshot) == e.ID {
			return latest
		}
	}
	return nil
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

// oneText returns the text of a snapshot, given its own file and latest.md. The vault's copy tells which
// of them was edited. If that is both, or is not known, own gets a notice.
func (c *Store) oneText(own, latest *Snapshot) []byte {
	if SameText(own.Data, latest.Data) || isCutShort(own.Data, latest.Data) {
		return own.Data
	}
	notify := func(format string) { own.Notices.Add(codes.LatestAmended, format, own.ID).In(latest.Path) }
	ownIsNewer := own.written.After(latest.written)
	base := c.copyText(own.ID)
	switch {
	case isBlank(own.Body):
		return latest.Data
	case base == nil && ownIsNewer:
		notify("it differs from %s, which was changed later and is used")
		return own.Data
	case base == nil:
		notify("it differs from %s, and is used, as it was changed later")
		return latest.Data
	case SameText(latest.Data, base), ownIsNewer && c.vaultHasText(own.ID, latest.Data):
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

// uniteTexts writes an edit of the snapshot that latest.md holds to the other of the two files. The vault
// keeps each text that this replaces. Where it cannot, latest.md is later rescued as a snapshot.
func (t *Tx) uniteTexts() (err error) {
	own, latest := t.differingTexts()
	if own == nil {
		return nil
	}
	text := t.oneText(own, latest)
	if err := t.writer.KeepEarlier(own.ID, own.Data, latest.Data); err != nil {
		return err
	}

	defer t.forget()
	switch {
	case bytes.Equal(own.Data, text):
	case t.InStore(own.Entry):
		err = t.store.Replace(own.ID, text)
	default:
		err = t.writer.ReplaceCopy(own.ID, own.Data, text, own.written)
	}
	if err != nil {
		return err
	}
	return errors.Join(t.store.SetLatest(text), t.store.Sync())
}

// differingTexts returns the store's latest.md and the file of the snapshot that it holds, if those differ.
func (c *Store) differingTexts() (own, latest *Snapshot) {
	latest, fault := c.readLatest()
	if fault != "" || latest.Entry == nil || c.storeGone() {
		return nil, nil
	}
	own, err := loadEntry(c.originalOf(latest.Entry))
	if err != nil || !IsSameSnapshot(own.Snapshot, latest.Snapshot) || SameText(own.Data, latest.Data) {
		return nil, nil
	}
	return own, latest
}

// settleEdits takes the locks for a moment if latest.md and its snapshot differ, which unites them.
// A store that cannot be written stays as it is, and is still read as one text.
func (c *Store) settleEdits(ctx context.Context) {
	if own, _ := c.differingTexts(); own == nil {
		return
	}
	if t, err := c.Begin(ctx); err == nil {
		t.End()
	}
}

// settleOtherWorktrees has each of them give the vault the edits to its live snapshots, which would
// otherwise go when it is removed. The caller holds no lock.
func (c *Store) settleOtherWorktrees(ctx context.Context) {
	for _, folder := range c.siblingStores() {
		isEdited := func(e *Entry) bool {
			if e.Folder != folder || !c.IsLive(e) {
				return false
			}
			saved := c.copyText(e.ID)
			snap, err := c.Load(e)
			return err == nil && saved != nil && !SameText(saved, snap.Data)
		}
		if root, ok := workspace.RootOf(folder.Path("")); ok && slices.ContainsFunc(c.family().others, isEdited) {
			c.config.SettleAt(ctx, root)
			c.forget()
		}
	}
}

// withEditedBodies gives a search the text of a snapshot whose edit is only in latest.md so far.
func (c *Store) withEditedBodies(entries []*Entry) []*Entry {
	for i, e := range entries {
		if c.latestHolding(e) == nil {
			continue
		}
		if snap, err := c.Load(e); err == nil && snap.IsLatestFile() {
			entries[i] = e.WithBody(snap.Body)
		}
	}
	return entries
}
