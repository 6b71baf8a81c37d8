package store

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// StrayMessage says what is wrong with a stray file, and what to do about it.
const StrayMessage = "its name is not a snapshot's, <YYMMDD>-<HHMM>-<task>.md; rename it or move it out of the store"

// Listing is a folder's content.
type Listing struct {
	// Entries are the snapshots, newest first.
	Entries []*Entry
	// Damaged are the files that have a snapshot's name and a Problem, newest first.
	Damaged []*Entry
	// Strays are the names of files that do not belong in a store, sorted.
	Strays []string
	// temps are the names of the temporary files that killed writers left.
	temps []string

	// scanned is when the scan began.
	scanned time.Time
}

// insert adds an entry in the place of any that has its id, unless it is nil or damaged.
func (l *Listing) insert(e *Entry) {
	if !e.isSound() {
		return
	}
	entries := slices.DeleteFunc(l.Entries, func(other *Entry) bool { return other.ID == e.ID })
	at, _ := slices.BinarySearchFunc(entries, e, newestFirst)
	l.Entries = slices.Insert(entries, at, e)
}

// Scan lists the folder. It parses only the files that the index does not know
// in their present state, and brings the index up to date if keepsIndex is set.
func (f *Folder) Scan() (*Listing, error) {
	listing := &Listing{scanned: time.Now()}
	var index []Entry
	var places map[string]int
	var reading sync.WaitGroup
	reading.Go(func() { index, places = f.readIndex() })
	names, stamps, err := f.stampAll()
	reading.Wait()
	if err != nil {
		return nil, err
	}

	// The index is in order, and new files are mostly the newest, so there is little to sort later.
	var added []*Entry
	known := make([]*Entry, len(index))
	for i, name := range names {
		id, isMarkdown := strings.CutSuffix(name, ".md")
		switch at, isIndexed := places[id]; {
		case isMarkdown && isIndexed && index[at].stamp == stamps[i]:
			known[at] = &index[at]
		case isMarkdown && protocol.ValidID(id):
			added = append(added, &Entry{Summary: Summary{ID: id, stamp: stamps[i]}, parsed: true})
		case fsutil.IsTemp(name):
			listing.temps = append(listing.temps, name)
		case !Expected(name):
			listing.Strays = append(listing.Strays, name)
		}
	}
	slices.Sort(listing.Strays)

	found := append(added, known...)
	entries := fsutil.Parallel(len(found), func(i int) *Entry { return f.complete(found[i], listing.scanned) })
	entries = sorted(slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil }))
	listing.Damaged = keep(entries, (*Entry).Damaged)
	listing.Entries = slices.DeleteFunc(entries, (*Entry).Damaged)
	f.updateIndex(listing, len(index))
	return listing, nil
}

// stampAll returns the names in the folder, and the stamp of each.
func (f *Folder) stampAll() ([]string, []stamp, error) {
	dir, err := f.root.Open(".")
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()

	names, err := dir.Readdirnames(-1)
	return names, fsutil.Parallel(len(names), func(i int) stamp { return f.stampIn(dir, names[i]) }), err
}

// Expected reports whether a name that is no snapshot's belongs in a store, or
// is one that file managers drop everywhere.
func Expected(name string) bool {
	switch name {
	case protocol.LatestName, ignoreFile, StateDir, ".DS_Store", "Thumbs.db", "desktop.ini":
		return true
	}
	return fsutil.IsTemp(name) || IsFingerprintsName(name)
}

// checkedFile, in the .state folder, holds the time up to which changes have been dealt with.
const checkedFile = "edits-checked"

// forEachChanged calls handle for each snapshot of the store's listing whose file has
// changed since the last call. If handle fails, the next call gets the same ones again.
// The caller must hold a lock that keeps other calls out.
func (f *Folder) forEachChanged(listing *Listing, handle func(*Entry) error) (err error) {
	// Without the time, all snapshots count as changed once more.
	const maxTimeBytes = 64
	since, _ := time.Parse(time.RFC3339Nano, string(f.readState(checkedFile, maxTimeBytes)))
	if since.After(listing.scanned) {
		// The clock has stepped back, so new changes are dated before the old ones.
		since = time.Time{}
	}

	upTo := since
	for _, e := range listing.Entries {
		changed := e.stamp.last()
		if e.Folder != f || !changed.After(since) {
			continue
		}
		err = errors.Join(err, handle(e))
		if e.stamp.settled(listing.scanned) && changed.After(upTo) {
			upTo = changed
		}
	}

	if err == nil && !upTo.Equal(since) {
		f.cacheInState(checkedFile, []byte(upTo.UTC().Format(time.RFC3339Nano)))
	}
	return err
}
