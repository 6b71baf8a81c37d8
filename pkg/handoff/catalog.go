package handoff

import (
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// list returns this workspace's snapshots: the store's or, if the whole store
// is gone, the vault's copies of them.
func (v *view) list() (*store.Listing, error) {
	if v.listing != nil {
		return v.listing, nil
	}
	v.listing = &store.Listing{}
	gone := v.storeGone()
	if v.store != nil {
		scan := v.store.Scan
		if gone && len(v.shelves(true)) > 0 {
			scan = v.store.ScanUnindexed // an index would make the store look whole
		}
		listing, err := scan()
		if v.listing = listing; err != nil {
			return nil, fail(Environment, "io", "the store cannot be read: %w", err)
		}
	}
	if !gone {
		return v.listing, nil
	}
	if copies := v.missing(""); len(copies) > 0 {
		v.listing.Entries = slices.SortedFunc(slices.Values(append(copies, v.listing.Entries...)), store.Newest)
		v.warn("store-missing", "", "%s is gone, so the vault's copies are used; `handoff restore` or the next write puts it back", v.storeDir())
	}
	return v.listing, nil
}

// storeGone reports whether the store is missing, or has lost all but the
// snapshots that git tracks, as it does to `git clean -fdx`.
func (v *view) storeGone() bool {
	return v.store == nil || (!v.store.Ignored() && !v.store.Has(store.StateDir) && !v.store.Has(protocol.LatestName))
}

// shelves opens the folders of copies: this workspace's, or the other worktrees'.
func (v *view) shelves(own bool) (found []*store.Store) {
	for _, shelf := range v.recs().Shelves() {
		if shelf.Own == own {
			if s := v.openShelf(shelf); s != nil {
				found = append(found, s)
			}
		}
	}
	return found
}

func (v *view) openShelf(shelf records.Shelf) *store.Store {
	root, err := shelf.Open()
	if err != nil {
		return nil
	}
	s := store.Copies(root)
	v.opened = append(v.opened, s)
	return s
}

// siblings opens the stores of the other worktrees, for reading. They also hold
// what was written by hand or in a sandbox, of which the vault has no copy.
func (v *view) siblings() (found []*store.Store) {
	if v.repo == nil {
		return nil
	}
	for _, dir := range v.repo.Siblings() {
		if s, err := store.Peek(dir); err == nil {
			found, v.opened = append(found, s), append(v.opened, s)
		}
	}
	return found
}

// elsewhere lists the snapshots of the other worktrees, removed ones included.
func (v *view) elsewhere(own []*store.Entry) []*store.Entry {
	seen := byID(own)
	return slices.DeleteFunc(merge(append(v.siblings(), v.shelves(false)...)), func(e *store.Entry) bool { return seen[e.ID] != nil })
}

// merge lists several folders as one, newest first; the first to have an id wins.
func merge(stores []*store.Store) (all []*store.Entry) {
	seen := map[string]bool{}
	for _, s := range stores {
		listing, err := s.Scan()
		if err != nil {
			continue
		}
		for _, e := range listing.Entries {
			if !seen[e.ID] {
				all, seen[e.ID] = append(all, e), true
			}
		}
	}
	slices.SortFunc(all, store.Newest)
	return all
}

func byID(entries []*store.Entry) map[string]*store.Entry {
	index := make(map[string]*store.Entry, len(entries))
	for _, e := range entries {
		index[e.ID] = e
	}
	return index
}

// find looks for an exact id: in the store, among the copies, then in the
// other worktrees. The entry may be a damaged one.
func (v *view) find(id string) *store.Entry {
	if !protocol.ValidID(id) {
		return nil
	}
	if v.store != nil {
		if e := v.store.Entry(id); e != nil {
			return e
		}
	}
	if e := v.copyOf(id); e != nil {
		return e
	}
	for _, s := range v.siblings() {
		if e := s.Entry(id); e != nil {
			return e
		}
	}
	return nil
}

func (v *view) copyOf(id string) *store.Entry {
	if shelf, ok := v.recs().Find(id); ok {
		if s := v.openShelf(shelf); s != nil {
			return s.Entry(id)
		}
	}
	return nil
}

// missing lists this workspace's snapshots that have a copy but no file, of
// those whose ids are not below since. It follows list.
func (v *view) missing(since string) (found []*store.Entry) {
	present := map[string]bool{}
	for _, e := range v.listing.Entries {
		if e.ID >= since {
			present[e.ID] = true
		}
	}
	for _, shelf := range v.shelves(true) {
		names, _ := shelf.Names()
		for _, name := range names {
			if name >= since && !present[idOf(name)] && (v.store == nil || !v.store.Has(name)) {
				if e := shelf.Entry(idOf(name)); e != nil && e.Problem == "" {
					found, present[e.ID] = append(found, e), true
				}
			}
		}
	}
	slices.SortFunc(found, store.Newest)
	return found
}

// writtenLast reports whether a snapshot was copied as it was created, and none
// has been since. Then no copy is newer, and a large shelf need not be listed.
func (v *view) writtenLast(e *store.Entry) bool {
	shelves := v.shelves(true)
	if len(shelves) != 1 {
		return false
	}
	added, isLast := shelves[0].AddedLast(e.ID + ".md")
	return isLast && added.Sub(e.Rank()) < 2*time.Second
}

func (v *view) statusOf(id string) Status {
	switch recs := v.recs(); {
	case recs.Archived(id):
		return StatusArchived
	case recs.Loaded(id):
		return StatusLoaded
	}
	return StatusOpen
}

// newest returns the first entry that is not archived and that accept, if given, accepts.
func (v *view) newest(entries []*store.Entry, accept func(*store.Entry) bool) *store.Entry {
	for _, e := range entries {
		if (accept == nil || accept(e)) && !v.recs().Archived(e.ID) {
			return e
		}
	}
	return nil
}

func pathOf(e *store.Entry) string { return e.Store.Path(e.ID + ".md") }

func idsOf(entries []*store.Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}
