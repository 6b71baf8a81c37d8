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
	// Temps are the names of the temporary files that killed writers left.
	Temps []string

	// scanned is when the scan began.
	scanned time.Time
}

// Scan lists the folder. It parses only the files that the index does not know
// in their present state, and brings the index up to date if KeepsIndex is set.
func (f *Folder) Scan() (*Listing, error) {
	listing := &Listing{scanned: time.Now()}
	var index map[string]*Summary
	var reading sync.WaitGroup
	reading.Go(func() { index = f.readIndex() })
	names, err := f.Names()
	reading.Wait()
	if err != nil {
		return nil, err
	}

	var ids []string
	for _, name := range names {
		id, isMarkdown := strings.CutSuffix(name, ".md")
		switch {
		case isMarkdown && (index[id] != nil || protocol.ValidID(id)):
			ids = append(ids, id)
		case fsutil.IsTemp(name):
			listing.Temps = append(listing.Temps, name)
		case !Expected(name):
			listing.Strays = append(listing.Strays, name)
		}
	}
	slices.Sort(listing.Strays)

	entries := fsutil.Parallel(len(ids), func(i int) *Entry { return f.entry(ids[i], index[ids[i]], listing.scanned) })
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil })
	slices.SortFunc(entries, Newest)
	listing.Damaged = keep(entries, (*Entry).Damaged)
	listing.Entries = slices.DeleteFunc(entries, (*Entry).Damaged)
	f.updateIndex(listing, len(index))
	return listing, nil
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

// ForEachChanged calls handle for each snapshot of the store's listing whose file has
// changed since the last call. If handle fails, the next call gets the same ones again.
// The caller must hold a lock that keeps other calls out.
func (f *Folder) ForEachChanged(listing *Listing, handle func(*Entry) error) (err error) {
	// Without the time, all snapshots count as changed once more.
	const maxTimeBytes = 64
	since, _ := time.Parse(time.RFC3339Nano, string(f.readState(checkedFile, maxTimeBytes)))
	if since.After(listing.scanned) {
		// The clock has stepped back, so new changes are dated before the old ones.
		since = time.Time{}
	}

	upTo := since
	for _, e := range listing.Entries {
		changed := e.Stamp.last()
		if e.Folder != f || !changed.After(since) {
			continue
		}
		err = errors.Join(err, handle(e))
		if e.Stamp.settled(listing.scanned) && changed.After(upTo) {
			upTo = changed
		}
	}

	if err == nil && !upTo.Equal(since) {
		f.cacheInState(checkedFile, []byte(upTo.UTC().Format(time.RFC3339Nano)))
	}
	return err
}
