package store

import (
	"errors"
	"io/fs"

	"github.com/handoff/handoff/pkg/internal/message"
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
	newest := first(listing.Entries, r.records.isUnarchived)

	snap, fault := r.texts.readLatest()
	if fault == "" {
		fault = r.texts.judgeLatest(snap, newest, listing)
	}
	if fault == "" {
		return r.texts.reconcileLatest(snap), nil
	}

	if len(listing.Entries) == 0 {
		newest = first(listing.Damaged, r.records.isUnarchived)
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
	if removed := keep(l.catalog.onlyInVault(listing, ""), l.records.isUnarchived); len(removed) > 0 {
		return message.NotFound(codes.NoHandoff,
			"the store of %s has no handoff to pick up, but the vault has copies of removed ones; give an id:%s",
			root, candidates(removed))
	}
	if others := keep(l.family().others, l.IsLive); len(others) > 0 {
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
