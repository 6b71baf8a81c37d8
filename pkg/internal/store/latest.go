package store

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// A latestFault completes the sentence "latest.md is not used, because it ...".
type latestFault string

const (
	latestMissing  latestFault = "is missing"
	latestIsLink   latestFault = "is a link"
	latestDamaged  latestFault = "is damaged"
	latestArchived latestFault = "holds an archived snapshot"
	latestOutdated latestFault = "is older than the newest snapshot"
)

// latest resolves the REF "latest". That is latest.md, which people and agents may
// have amended, unless the newest unarchived snapshot is the better answer.
func (r *Refs) latest() (*Snapshot, error) {
	listing, err := r.catalog.List()
	if err != nil {
		return nil, err
	}
	newest := lists.Find(listing.Entries, r.records.isUnarchived)

	snap, fault := r.texts.readLatest()
	if fault == "" {
		fault = r.texts.judgeLatest(snap, newest, listing)
	}
	if fault == "" {
		return r.texts.reconcileLatest(snap), nil
	}

	if len(listing.Entries) == 0 {
		newest = lists.Find(listing.Damaged, r.records.isUnarchived)
	}
	if newest == nil {
		return nil, r.lineage.noHandoff(listing)
	}
	snap, err = r.texts.Load(newest)
	// A sent branch has no latest.md.
	isExpected := fault == latestMissing && newest.Workspace == protocol.SentWorkspace
	if err == nil && r.catalog.InStore(newest) && !isExpected {
		snap.Notices.Add(codes.LatestStale, "it %s, so %s is used", fault, newest.ID).
			In(r.catalog.Folder.Path(protocol.LatestName))
	}
	return snap, err
}

// readLatest returns latest.md under the id of the snapshot that it names, if that exists.
func (t *Texts) readLatest() (*Snapshot, latestFault) {
	snap, fault := t.readLatestIn(t.catalog.Folder)
	if fault != "" {
		return nil, fault
	}
	if e := t.catalog.Find(namedID(snap.Snapshot)); e != nil {
		snap.ID = e.ID
		snap.Entry = e
	}
	return snap, ""
}

// readLatestIn reads a store's latest.md or, if this workspace's is gone, the vault's copy of an amended one.
func (t *Texts) readLatestIn(folder *Folder) (*Snapshot, latestFault) {
	snap := &Snapshot{ID: LatestRef, isLatestFile: true}
	var err error
	if folder == t.catalog.Folder && t.catalog.isGone() {
		snap.Data, snap.Path, err = t.records.AmendedLatest()
	} else {
		snap.Path = folder.Path(protocol.LatestName)
		snap.Data, err = folder.Read(protocol.LatestName)
		if info, statErr := folder.root.Lstat(protocol.LatestName); statErr == nil {
			snap.written = info.ModTime()
		}
	}
	if err == nil {
		snap.Snapshot, err = protocol.Parse(snap.Data)
	}

	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, latestMissing
	case errors.Is(err, ErrLink):
		return nil, latestIsLink
	case err != nil, isBlank(snap.Body):
		return nil, latestDamaged
	}
	return snap, ""
}

// judgeLatest says why latest.md must give way to newest, which may be nil. It
// returns "" if latest.md stands.
func (t *Texts) judgeLatest(latest *Snapshot, newest *Entry, listing *Listing) latestFault {
	if latest.Kind != protocol.KindSnapshot {
		// A later format is delivered as text. So are notes without frontmatter, where
		// the store has nothing else.
		laterFormat := latest.Kind == protocol.KindNewer && (newest == nil || !latest.written.Before(newest.Written()))
		if laterFormat || len(listing.Entries) == 0 {
			return ""
		}
		return latestDamaged
	}

	switch {
	case latest.Entry != nil && t.records.IsArchived(latest.Entry):
		return latestArchived
	case newest != nil && newest.ID != latest.ID && olderThan(latest, newest):
		return latestOutdated
	}
	return ""
}

func olderThan(snap *Snapshot, e *Entry) bool {
	if snap.Entry.isSound() {
		return e.NewerThan(snap.Entry)
	}
	return snap.Meta.Created.Before(e.Rank)
}

// reconcileLatest returns the snapshot that latest.md holds or, with a notice, latest.md
// itself if that is a version of none.
func (t *Texts) reconcileLatest(latest *Snapshot) *Snapshot {
	if latest.Kind != protocol.KindSnapshot {
		return latest
	}
	if latest.Entry == nil {
		latest.Notices.Add(codes.LatestUnmatched,
			"the snapshot that it names does not exist; the next write saves it as one").In(latest.Path)
		return latest
	}

	own, err := t.Load(latest.Entry)
	switch {
	case err != nil || own.Kind != protocol.KindSnapshot:
		latest.Notices.Add(codes.SnapshotDamaged, "it is damaged, so latest.md is used").In(latest.Entry.Path())
	case !t.catalog.InStore(latest.Entry) && SameText(own.Data, latest.Data):
	case isCutShort(own.Data, latest.Data):
		own.Notices.Add(codes.LatestStale, "it is cut short, so %s is used", own.ID).In(latest.Path)
		return own
	case IsSameSnapshot(own.Snapshot, latest.Snapshot), t.records.hadText(latest.ID, latest.Data):
		return own
	default:
		latest.Notices.Add(codes.LatestAmended,
			"it has another time than %s, and is used as it is; the next write saves it as a snapshot",
			latest.ID).In(latest.Path)
	}
	return latest
}

// noHandoff explains that there is nothing to take, and lists what an id would find.
func (l *Lineage) noHandoff(listing *Listing) error {
	root := l.Location.Root
	if removed := lists.Filter(l.catalog.onlyInVault(listing, ""), l.records.isUnarchived); len(removed) > 0 {
		return message.NotFound(codes.NoHandoff,
			"the store of %s has no handoff to pick up, but the vault has copies of removed ones; give an id:%s",
			root, candidates(removed))
	}
	if others := lists.Filter(l.family().others, l.IsLive); len(others) > 0 {
		return message.NotFound(codes.NoHandoff,
			"%s has no handoff to pick up, but other worktrees or folders of its repository have; give an id:%s",
			root, candidates(others))
	}
	if len(listing.Entries) > 0 {
		return message.NotFound(codes.NoHandoff, "every handoff in %s is archived; give an id:%s",
			root, candidates(listing.Entries)).
			WithRemedy("`handoff done --undo ID` or `handoff archive --undo ID` makes one live again.")
	}
	return message.NotFound(codes.NoHandoff, "there is no handoff in %s", root).
		WithRemedy("`handoff write` makes one, and `handoff recover` extracts one from an agent's log")
}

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

// updateLatest copies to latest.md the newest snapshot that is neither archived nor about to be deleted, or
// removes it if there is none. The caller must have called saveAmendedLatest, or its text may be lost.
func (t *Tx) updateLatest(deleting []*Entry) error {
	leaving := byID(deleting)
	stays := func(e *Entry) bool { return leaving[e.ID] == nil && t.Records.isUnarchived(e) }

	var data []byte
	if newest := lists.Find(t.Catalog.listing.Entries, stays); newest != nil {
		var err error
		if data, err = t.Records.originalOf(newest).Read(); err != nil {
			return err
		}
	}
	clear(t.Texts.latests)
	return t.Catalog.Folder.setLatest(data)
}

// saveAmendedLatest saves a latest.md whose text no snapshot has as a snapshot of its own, and returns that, or
// nil. An edit that keeps its created is by now in the snapshot's file too: see [IsSameSnapshot].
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
