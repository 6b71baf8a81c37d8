package store

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/protocol"
)

// Listing is a folder's content.
type Listing struct {
	// Entries are the snapshots, newest first. Damaged are the files that have a
	// snapshot's name and a Problem, in the same order.
	Entries, Damaged []*Entry
	// Strays are other files. Temps are what killed writers left.
	Strays, Temps []string
}

// Scan lists the folder. It parses only the files that the index does not know
// in their present state, and brings the index up to date if it can.
func (s *Store) Scan() (*Listing, error) { return s.scan(s.indexed) }

// ScanUnindexed is Scan, but neither reads nor writes the index.
func (s *Store) ScanUnindexed() (*Listing, error) { return s.scan(false) }

func (s *Store) scan(indexed bool) (*Listing, error) {
	dir, err := s.openQuick()
	if err != nil {
		return nil, err
	}
	defer dir.close()
	now := time.Now()
	// current returns the entry as the file is now, or nil if that is gone.
	current := func(id string, known *Entry) *Entry {
		stamp, err := dir.stamp(id + ".md")
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if known == nil || known.stamp != stamp {
			known = s.parseEntry(id, stamp)
		}
		if known != nil {
			known.place(s, now)
		}
		return known
	}

	// Listing the folder takes one processor; the others check the index meanwhile.
	listing, index := &Listing{}, func() []Entry { return nil }
	if indexed {
		index = sync.OnceValue(s.readIndex)
	}
	var unknown []string
	var listed sync.WaitGroup
	listed.Go(func() {
		var names []string
		names, err = s.Names()
		unknown = listing.sortOut(names, index())
	})
	known := index()
	entries := make([]*Entry, len(known), len(known)+16)
	Each(len(known), func(i int) { entries[i] = current(known[i].ID, &known[i]) })
	if listed.Wait(); err != nil {
		return nil, err
	}
	added := make([]*Entry, len(unknown))
	Each(len(unknown), func(i int) { added[i] = current(unknown[i], nil) })

	entries = slices.DeleteFunc(slices.Insert(entries, 0, added...), func(e *Entry) bool { return e == nil })
	slices.SortFunc(entries, Newest)
	if indexed {
		s.updateIndex(entries, len(known), now)
	}
	listing.Entries = slices.DeleteFunc(entries, func(e *Entry) bool {
		if e.Problem != "" {
			listing.Damaged = append(listing.Damaged, e)
		}
		return e.Problem != ""
	})
	return listing, nil
}

// sortOut notes the names that are no snapshot's, and returns the ids of the
// others that the index lacks.
func (l *Listing) sortOut(names []string, index []Entry) (unknown []string) {
	known := make(map[string]struct{}, len(index))
	for i := range index {
		known[index[i].ID] = struct{}{}
	}
	for _, name := range names {
		id, isMarkdown := strings.CutSuffix(name, ".md")
		switch _, isKnown := known[id]; {
		case isMarkdown && isKnown:
		case isMarkdown && protocol.ValidID(id):
			unknown = append(unknown, id)
		case durable.IsTemp(name):
			l.Temps = append(l.Temps, name)
		case !Expected(name):
			l.Strays = append(l.Strays, name)
		}
	}
	slices.Sort(l.Strays)
	return unknown
}

// Expected reports whether a name that is no snapshot's belongs in a store, or
// is one that file managers drop everywhere.
func Expected(name string) bool {
	return name == protocol.LatestName || name == ignoreFile || name == StateDir ||
		name == ".DS_Store" || name == "Thumbs.db" || name == "desktop.ini" || durable.IsTemp(name)
}

// Each calls do for 0 to n-1, on all processors when n is large.
func Each(n int, do func(i int)) {
	const batch = 64
	var next atomic.Int64
	work := func() {
		for {
			end := int(next.Add(batch))
			if end-batch >= n {
				return
			}
			for i := end - batch; i < min(end, n); i++ {
				do(i)
			}
		}
	}
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/batch) {
		group.Go(work)
	}
	work()
	group.Wait()
}
