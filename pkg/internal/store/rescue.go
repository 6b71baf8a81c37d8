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
	if !snap.IsLatestFile() {
		return snap
	}
	if rescued := s.tryRescue(ctx); rescued != nil {
		return rescued
	}
	if snap.Entry != nil {
		snap.Path = snap.Entry.Path()
	}
	return snap
}

func (s *Store) tryRescue(ctx context.Context) *Snapshot {
	t, err := s.Begin(ctx)
	if err != nil {
		return nil
	}
	defer t.End()

	rescued, err := t.saveAmendedLatest()
	if err != nil || rescued == nil || t.updateLatest(nil) != nil {
		return nil
	}
	return rescued
}

// updateLatest points latest.md at the newest snapshot that is neither archived nor
// about to be deleted. The caller must have called saveAmendedLatest, or the text
// that latest.md has now may be lost.
func (t *Tx) updateLatest(deleting []*Entry) error {
	leaving := byID(deleting)
	staying := keep(t.Catalog.listing.Entries, func(e *Entry) bool { return leaving[e.ID] == nil })

	var data []byte
	if newest := t.Records.newestUnarchived(staying); newest != nil {
		var err error
		if data, err = t.Records.originalOf(newest).Read(); err != nil {
			return err
		}
	}
	clear(t.Texts.latests)
	return errors.Join(t.Catalog.Folder.SetLatest(data), t.Catalog.Folder.Sync())
}

// saveAmendedLatest saves a latest.md whose text no snapshot has as a snapshot of
// its own, and returns that. It returns nil if there is nothing to save.
func (t *Tx) saveAmendedLatest() (*Snapshot, error) {
	rescued, err := t.rescueLatest()
	if err == nil {
		t.dropAmendedLatest()
	}
	return rescued, err
}

// dropAmendedLatest removes the vault's copy of latest.md. If that fails, the next
// change finds that its text is saved, and tries again.
func (t *Tx) dropAmendedLatest() {
	if t.writer != nil {
		_ = t.writer.SetAmendedLatest(nil)
	}
}

func (t *Tx) rescueLatest() (*Snapshot, error) {
	rescued, err := t.addLatestAsSnapshot()
	if errors.Is(err, protocol.ErrTooLarge) || errors.Is(err, fs.ErrPermission) {
		aside, err := t.Catalog.Folder.SetAside(protocol.LatestName)
		t.Warnings.Add(codes.LatestRescued, "latest.md could not be saved as a snapshot, so it was moved here").
			In(t.Catalog.Folder.Path(aside))
		return nil, err
	}
	if err != nil || rescued == nil {
		return nil, err
	}

	t.Warnings.Add(codes.LatestRescued, "latest.md matched no snapshot, so it was saved as %s", rescued.ID).
		In(rescued.Path)
	t.record(rescued, vault.Entry{})
	return rescued, t.Catalog.Folder.Sync()
}

// addLatestAsSnapshot keeps latest.md's bytes if the name in them is free, and
// otherwise its body, under frontmatter that gives a new name.
func (t *Tx) addLatestAsSnapshot() (*Snapshot, error) {
	latest, data, err := t.Catalog.Folder.Load(protocol.LatestName)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrLink) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if isBlank(latest.Body) || t.Texts.hasText(latest, data) {
		return nil, nil
	}

	meta := latest.Meta
	if id := namedID(latest); protocol.ValidID(id) {
		if !t.taken(id) {
			return t.put(id, data)
		}
		meta.Parent = id
	}
	if meta.Created.IsZero() {
		info, err := t.Catalog.Folder.Stat(protocol.LatestName)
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
		if err == nil && (SameText(own, data) || isCutShort(own, data)) {
			return true
		}
		if t.records.hadText(id, data) {
			return true
		}
	}

	// The text may be there under another name, as when an earlier rescue was cut short.
	listing := t.catalog.listing
	return slices.ContainsFunc(slices.Concat(listing.Entries, listing.Damaged), func(e *Entry) bool {
		if e.stamp.size != int64(len(data)) && !e.Created().Equal(latest.Meta.Created) {
			return false
		}
		other, otherData, err := e.Load()
		if err != nil {
			return false
		}
		return SameText(otherData, data) || (other.Body == latest.Body && other.Meta.Parent == id)
	})
}
