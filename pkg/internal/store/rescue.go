package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// WithLastingPath returns the snapshot under a path that outlives the next write.
// If its text is only in latest.md, it first puts that in a snapshot's file, where it can.
func (s *Store) WithLastingPath(ctx context.Context, snap *Snapshot) *Snapshot {
	if !snap.isLatestFile {
		return snap
	}
	if t, err := s.Begin(ctx); err == nil {
		defer t.End()
		if rescued, err := t.saveAmendedLatest(); err == nil && rescued != nil && t.updateLatest(nil) == nil {
			return rescued
		}
	}
	if snap.Entry != nil {
		snap.Path = snap.Entry.Path()
		snap.isLatestFile = false
	}
	return snap
}

// updateLatest points latest.md at the newest snapshot that is neither archived nor
// about to be deleted. The caller must have called saveAmendedLatest, or the text
// that latest.md has now may be lost.
func (t *Tx) updateLatest(deleting []*Entry) error {
	leaving := byID(deleting)
	stays := func(e *Entry) bool { return leaving[e.ID] == nil && t.Records.isUnarchived(e) }

	var data []byte
	if newest := first(t.Catalog.listing.Entries, stays); newest != nil {
		var err error
		if data, err = t.Records.originalOf(newest).Read(); err != nil {
			return err
		}
	}
	clear(t.Texts.latests)
	return t.Catalog.Folder.setLatest(data)
}

// saveAmendedLatest saves a latest.md whose text no snapshot has as a snapshot of
// its own, and returns that. It returns nil if there is nothing to save.
func (t *Tx) saveAmendedLatest() (*Snapshot, error) {
	folder := t.Catalog.Folder
	rescued, err := t.addLatestAsSnapshot()
	switch {
	case errors.Is(err, protocol.ErrTooLarge), errors.Is(err, fs.ErrPermission):
		aside := protocol.LatestName + time.Now().UTC().Format(".20060102-150405.000000000") + ".bak"
		err = folder.root.Rename(protocol.LatestName, aside)
		t.Warnings.Add(codes.LatestRescued, "latest.md could not be saved as a snapshot, so it was moved here").
			In(folder.Path(aside))
	case err == nil && rescued != nil:
		t.Warnings.Add(codes.LatestRescued, "latest.md matched no snapshot, so it was saved as %s", rescued.ID).
			In(rescued.Path)
		t.record(rescued, vault.Entry{})
		err = folder.sync()
	}
	if err != nil {
		return nil, err
	}
	t.dropAmendedLatest()
	return rescued, nil
}

// dropAmendedLatest removes the vault's copy of latest.md. If that fails, the next
// change finds that its text is saved, and tries again.
func (t *Tx) dropAmendedLatest() {
	if t.writer != nil {
		_ = t.writer.SetAmendedLatest(nil)
	}
}

// addLatestAsSnapshot keeps latest.md's bytes if the name in them is free, and
// otherwise its body, under frontmatter that gives a new name.
func (t *Tx) addLatestAsSnapshot() (*Snapshot, error) {
	latest, data, err := t.Catalog.Folder.Load(protocol.LatestName)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrLink) {
		return nil, nil
	}
	if err != nil || isBlank(latest.Body) || t.Texts.hasText(latest, data) {
		return nil, err
	}

	meta := latest.Meta
	if id := namedID(latest); protocol.ValidID(id) {
		if !t.taken(id) {
			return t.put(id, data)
		}
		meta.Parent = id
	}
	if meta.Created.IsZero() {
		info, err := t.Catalog.Folder.root.Lstat(protocol.LatestName)
		if err != nil {
			return nil, err
		}
		meta.Created = info.ModTime().Truncate(time.Second)
	}
	meta.Workspace = cmp.Or(meta.Workspace, t.Location.Root)
	meta.SourceAgent = cmp.Or(meta.SourceAgent, client.Unknown)
	meta.Task = cmp.Or(protocol.TaskName(meta.Task), "rescued")
	return t.addUnderFreeID(meta, latest.Body)
}

// isRescueOf reports whether a snapshot was made from an amended latest.md that held
// another. It then has that one's time and workspace, and has it as its parent.
func isRescueOf(e, amended *Entry) bool {
	return e.ParentID() == amended.ID && e.Created().Equal(amended.Created()) && e.Workspace == amended.Workspace
}

// hasText reports whether a snapshot in the store or the vault has all that latest.md says.
func (t *Texts) hasText(latest *protocol.Snapshot, data []byte) bool {
	id := namedID(latest)
	if protocol.ValidID(id) {
		own, err := t.catalog.Folder.Read(id + ".md")
		isOwn := err == nil && (SameText(own, data) || isCutShort(own, data))
		if isOwn || t.records.hadText(id, data) {
			return true
		}
	}

	// The text may be there under another name, as when an earlier rescue was cut short.
	listing := t.catalog.listing
	return slices.ContainsFunc(slices.Concat(listing.Entries, listing.Damaged), func(e *Entry) bool {
		if e.stamp.size != int64(len(data)) && !e.Created().Equal(latest.Meta.Created) {
			return false
		}
		other, otherData, err := e.load()
		if err != nil {
			return false
		}
		return SameText(otherData, data) || (other.Body == latest.Body && other.Meta.Parent == id)
	})
}
