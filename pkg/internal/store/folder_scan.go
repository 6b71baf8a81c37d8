package store

import (
	"errors"
	"io/fs"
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

	// store is the one that was scanned, and scanned is when that began.
	store   *Folder
	scanned time.Time
}

// Scan lists the folder. It parses only the files that the index does not know
// in their present state, and brings the index up to date if the store's
// [IndexUse] allows that.
func (s *Folder) Scan() (*Listing, error) {
	dir, err := s.openBulk()
	if err != nil {
		return nil, err
	}
	defer dir.close()
	now := time.Now()

	// Listing the folder takes one processor, while the others check the index.
	index := sync.OnceValue(s.readIndex)
	listing := &Listing{store: s, scanned: now}
	var unindexed []string
	var listed sync.WaitGroup
	listed.Go(func() {
		var names []string
		names, err = s.Names()
		unindexed = listing.sortNames(names, index())
	})
	known := index()
	checked := fsutil.Parallel(len(known), func(i int) *Entry { return s.refresh(dir, known[i].ID, &known[i], now) })
	listed.Wait()
	if err != nil {
		return nil, err
	}
	added := fsutil.Parallel(len(unindexed), func(i int) *Entry { return s.refresh(dir, unindexed[i], nil, now) })

	// The index is in order, and new files are mostly the newest, so there is little to sort.
	entries := slices.DeleteFunc(slices.Concat(added, checked), func(e *Entry) bool { return e == nil })
	slices.SortFunc(entries, Newest)
	if s.IndexUse == UpdateIndex {
		s.updateIndex(entries, len(known), now)
	}
	listing.sortEntries(entries)
	return listing, nil
}

// refresh returns the entry of a file as that is now, or nil if it is gone. It
// parses the file unless known, which may be nil, still describes it.
func (s *Folder) refresh(dir *bulkReader, id string, known *Entry, now time.Time) *Entry {
	stamp, err := dir.stamp(id + ".md")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}

	e := known
	if known == nil || known.stamp != stamp {
		e = s.parseEntry(id, stamp)
	}
	if e != nil {
		e.attach(s, now)
	}
	return e
}

// sortNames notes the names that are no snapshot's, and returns the ids of the
// snapshots that the index lacks.
func (l *Listing) sortNames(names []string, index []Entry) (unindexed []string) {
	indexed := make(map[string]bool, len(index))
	for i := range index {
		indexed[index[i].ID] = true
	}

	for _, name := range names {
		id, isMarkdown := strings.CutSuffix(name, ".md")
		if isMarkdown && indexed[id] {
			continue
		}
		switch {
		case isMarkdown && protocol.ValidID(id):
			unindexed = append(unindexed, id)
		case fsutil.IsTemp(name):
			l.Temps = append(l.Temps, name)
		case !Expected(name):
			l.Strays = append(l.Strays, name)
		}
	}
	slices.Sort(l.Strays)
	return unindexed
}

// sortEntries parts the sound entries from the damaged ones, and keeps their order.
func (l *Listing) sortEntries(entries []*Entry) {
	l.Entries = entries[:0]
	for _, e := range entries {
		if e.Damaged() {
			l.Damaged = append(l.Damaged, e)
		} else {
			l.Entries = append(l.Entries, e)
		}
	}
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
