package catalog

import (
	"bytes"
	"errors"
	"io/fs"

	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/store"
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
func (c *Catalog) latest() (*Snapshot, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	newest := c.newestUnarchived(listing.Entries)

	snap, fault := c.readLatest()
	if fault == "" {
		fault = c.judgeLatest(snap, newest, listing)
	}
	if fault == "" {
		return c.reconcileLatest(snap), nil
	}

	if len(listing.Entries) == 0 {
		newest = c.newestUnarchived(listing.Damaged)
	}
	if newest == nil {
		return nil, c.noHandoff(listing)
	}
	snap, err = Load(newest)
	if err == nil && c.InStore(newest) {
		snap.Notices.Add(codes.LatestStale, "it %s, so %s is used", fault, newest.ID).
			In(c.store.Path(protocol.LatestName))
	}
	return snap, err
}

// readLatest returns latest.md under the id of the snapshot that it names, if that exists.
func (c *Catalog) readLatest() (*Snapshot, latestFault) {
	var parsed *protocol.Snapshot
	data, path, err := c.latestFile()
	if err == nil {
		parsed, err = c.store.Parse(data)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, latestMissing
	case errors.Is(err, store.ErrLink):
		return nil, latestIsLink
	case err != nil, isBlank(parsed.Body):
		return nil, latestDamaged
	}

	snap := &Snapshot{Snapshot: parsed, ID: LatestRef, Path: path, Data: data, latestPath: path}
	if e := c.Find(namedID(parsed)); e != nil {
		snap.ID = e.ID
		snap.Entry = e
	}
	return snap, ""
}

// latestFile reads latest.md or, if the store is gone, the vault's copy of an amended one.
func (c *Catalog) latestFile() (data []byte, path string, err error) {
	if c.storeGone() {
		return c.records.AmendedLatest()
	}
	data, err = c.store.Read(protocol.LatestName)
	return data, c.store.Path(protocol.LatestName), err
}

// judgeLatest says why latest.md must give way to newest, which may be nil. It
// returns "" if latest.md stands.
func (c *Catalog) judgeLatest(latest *Snapshot, newest *store.Entry, listing *store.Listing) latestFault {
	if latest.Kind != protocol.KindSnapshot {
		// A later format is delivered as text. So are notes without frontmatter, where
		// the store has nothing else.
		laterFormat := latest.Kind == protocol.KindNewer && (newest == nil || c.latestWrittenAfter(newest))
		if laterFormat || len(listing.Entries) == 0 {
			return ""
		}
		return latestDamaged
	}

	switch {
	case latest.Entry != nil && c.IsArchived(latest.Entry):
		return latestArchived
	case newest != nil && newest.ID != latest.ID && olderThan(latest, newest):
		return latestOutdated
	}
	return ""
}

func (c *Catalog) latestWrittenAfter(e *store.Entry) bool {
	if c.store == nil {
		return false
	}
	info, err := c.store.Stat(protocol.LatestName)
	return err == nil && !info.ModTime().Before(e.Written())
}

func olderThan(snap *Snapshot, e *store.Entry) bool {
	if snap.Entry != nil && !snap.Entry.Damaged() {
		return e.NewerThan(snap.Entry)
	}
	return snap.Meta.Created.Before(e.Rank())
}

// reconcileLatest compares latest.md with its snapshot's own file, and returns the
// one that says more, with a notice if they differ.
func (c *Catalog) reconcileLatest(latest *Snapshot) *Snapshot {
	if latest.Kind != protocol.KindSnapshot {
		return latest
	}
	if latest.Entry == nil {
		latest.Notices.Add(codes.LatestUnmatched,
			"the snapshot that it names does not exist; the next write saves it as one").In(latest.Path)
		return latest
	}

	own, err := Load(latest.Entry)
	switch {
	case err == nil && SameText(own.Data, latest.Data):
		if c.InStore(latest.Entry) {
			latest.Path = own.Path
		}
	case err != nil || own.Kind != protocol.KindSnapshot:
		latest.Notices.Add(codes.SnapshotDamaged, "it is damaged, so latest.md is used").In(latest.Entry.Path())
	case c.vaultHasText(latest.ID, latest.Data):
		own.Notices.Add(codes.LatestStale, "%s was edited after it was written, so that file is used", own.ID).
			In(latest.Path)
		return own
	case bytes.HasPrefix(own.Data, latest.Data):
		own.Notices.Add(codes.LatestStale, "it is cut short, so %s is used", own.ID).In(latest.Path)
		return own
	default:
		latest.Notices.Add(codes.LatestAmended,
			"it was amended after %s was written, and is used as it is now; the next write saves it as a snapshot",
			latest.ID).In(latest.Path)
	}
	return latest
}

// noHandoff explains that there is nothing to take, and lists what an id would find.
func (c *Catalog) noHandoff(listing *store.Listing) error {
	root := c.location.Root
	if removed := keep(c.onlyInVault(listing, ""), c.isUnarchived); len(removed) > 0 {
		return problem.NotFound(codes.NoHandoff,
			"the store of %s has no handoff to pick up, but the vault has copies of removed ones; give an id:%s",
			root, candidates(removed))
	}
	if others := keep(c.family().others, c.IsLive); len(others) > 0 {
		return problem.NotFound(codes.NoHandoff,
			"%s has no handoff to pick up, but other worktrees or folders of its repository have; give an id:%s",
			root, candidates(others))
	}
	if len(listing.Entries) > 0 {
		return problem.NotFound(codes.NoHandoff, "every handoff in %s is archived; give an id:%s",
			root, candidates(listing.Entries)).
			WithRemedy("`handoff done --undo` or `handoff archive --undo ID` makes one live again.")
	}
	return problem.NotFound(codes.NoHandoff, "there is no handoff in %s", root).
		WithRemedy("`handoff write` makes one, and `handoff recover` extracts one from an agent's log")
}
