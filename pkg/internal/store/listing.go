package store

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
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
	// done holds the ids that have the mark of a finished task.
	done map[string]bool
	// temps are the names of the temporary files that killed writers left.
	temps []string

	// scanned is when the scan began.
	scanned time.Time
}

// insert adds the sound ones among some entries, each in the place of any that has its id.
func (l *Listing) insert(entries ...*Entry) {
	addedByID := map[string]*Entry{}
	if added := learn(addedByID, entries); len(added) > 0 {
		others := slices.DeleteFunc(l.Entries, func(e *Entry) bool { return addedByID[e.ID] != nil })
		l.Entries = sorted(append(added, others...))
	}
}

// Scan lists the folder. It parses only the files that the index does not know
// in their present state, and brings the index up to date if keepsIndex is set.
func (f *Folder) Scan() (*Listing, error) {
	listing := &Listing{scanned: time.Now(), done: map[string]bool{}}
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
			added = append(added, &Entry{ID: id, stamp: stamps[i], parsed: true})
		case isDoneMark(name):
			listing.done[strings.TrimSuffix(name, doneEnding)] = true
		case fsutil.IsTemp(name):
			listing.temps = append(listing.temps, name)
		case !Expected(name):
			listing.Strays = append(listing.Strays, name)
		}
	}
	slices.Sort(listing.Strays)

	found := slices.Concat(added, known)
	entries := fsutil.Parallel(len(found), func(i int) *Entry { return f.complete(found[i], listing.scanned) })
	entries = sorted(slices.DeleteFunc(entries, func(e *Entry) bool { return e == nil }))
	listing.Damaged = lists.Filter(entries, (*Entry).Damaged)
	listing.Entries = slices.DeleteFunc(entries, (*Entry).Damaged)

	// The index is rewritten if it names a file that is gone or has changed,
	// or if parsing the new files on each run would cost more than rewriting it.
	entries = f.indexable(listing, listing.Entries)
	parsed := len(lists.Filter(entries, func(e *Entry) bool { return e.parsed }))
	if len(entries)-parsed != len(index) || parsed > 3+len(entries)/512 {
		f.writeIndex(entries)
	}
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
	return fsutil.IsTemp(name) || IsFingerprintsName(name) || isDoneMark(name)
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

// The index is a cache of summaries: a header with a checksum, and then their fields, each ended by NUL.
// A summary counts only while its file has the stamp that it was made from, and the whole only while the
// header holds, so losing or damaging it costs time and nothing else. With gob or JSON, pickup would miss
// its target in BenchmarkTenThousandSnapshots.
const (
	indexFile        = "index"
	maxIndexBytes    = 1 << 30
	fieldsPerSummary = 19
)

// indexHeader names the layout, and the time zone that a created without an
// offset was read in. The zone is given by its offsets in winter and in summer.
func indexHeader(content []byte) string {
	winter := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Local()
	summer := winter.AddDate(0, 6, 0)
	return fmt.Sprintf("handoff index 5 %s%s %08x",
		winter.Format("-0700"), summer.Format("-0700"), crc32.ChecksumIEEE(content))
}

// fields lists what the index holds of an entry, in order.
func (e *Entry) fields() (texts [13]*string, numbers [4]*int64, times [2]*time.Time) {
	texts = [...]*string{
		&e.ID, &e.Task, &e.Title, &e.Parent, &e.Workspace, &e.Agent, &e.AgentVersion, &e.Model,
		&e.Target, &e.Provenance, &e.Branch, &e.tags, &e.nextStep,
	}
	numbers = [...]*int64{&e.stamp.size, &e.stamp.modified, &e.stamp.changed, &e.bodyOffset}
	return texts, numbers, [...]*time.Time{&e.stated, &e.sortsAt}
}

// readIndex returns the entries as they were, newest first, and the place of each id among them. There
// are none if there is no index that can be used.
func (f *Folder) readIndex() (entries []Entry, places map[string]int) {
	header, content, _ := bytes.Cut(f.readState(indexFile, maxIndexBytes), []byte("\n"))
	if string(header) != indexHeader(content) {
		return nil, nil
	}
	rest := string(content)
	next := func() (field string) {
		field, rest, _ = strings.Cut(rest, "\x00")
		return field
	}

	entries = make([]Entry, strings.Count(rest, "\x00")/fieldsPerSummary)
	places = make(map[string]int, len(entries))
	for i := range entries {
		texts, numbers, times := entries[i].fields()
		for _, text := range texts {
			*text = next()
		}
		for _, number := range numbers {
			*number, _ = strconv.ParseInt(next(), 10, 64)
		}
		for _, at := range times {
			*at, _ = time.Parse(time.RFC3339Nano, next())
		}
		places[entries[i].ID] = i
	}
	return entries, places
}

// indexable returns those of a listing's entries that the index may hold.
func (f *Folder) indexable(listing *Listing, entries []*Entry) []*Entry {
	return lists.Filter(entries, func(e *Entry) bool {
		return e.Folder == f && (!e.parsed || e.stamp.settled(listing.scanned))
	})
}

// writeIndex does what it can: a read-only store is read without an index.
func (f *Folder) writeIndex(entries []*Entry) {
	if !f.keepsIndex {
		return
	}
	var content []byte
	for _, e := range entries {
		texts, numbers, times := e.fields()
		row := lists.Map(texts[:], func(text *string) string { return *text })
		for _, number := range numbers {
			row = append(row, strconv.FormatInt(*number, 10))
		}
		for _, at := range times {
			row = append(row, at.Format(time.RFC3339Nano))
		}
		if line := strings.Join(row, "\x00") + "\x00"; strings.Count(line, "\x00") == fieldsPerSummary {
			content = append(content, line...)
		}
	}
	f.cacheInState(indexFile, append([]byte(indexHeader(content)+"\n"), content...))
}

// NextSteps returns the next step of each snapshot, or "" if it has none or cannot be read. That of the
// latest, which may be nil, comes from its text as it was amended. Finding one takes the whole outline,
// so if that was needed for more than a few, the index keeps them.
func (c *Catalog) NextSteps(entries []*Entry, latest *Snapshot) ([]string, error) {
	const few = 8
	listing, err := c.List()
	if err != nil {
		return nil, err
	}

	unknown := lists.Filter(entries, func(e *Entry) bool { return e.nextStep == "" })
	steps := fsutil.Parallel(len(entries), func(i int) string {
		e := entries[i]
		if latest != nil && latest.ID == e.ID {
			return protocol.ParseOutline(latest.Body).NextStep
		}
		if e.nextStep == "" {
			if snap, _, err := e.load(); err == nil {
				e.nextStep = protocol.ParseOutline(snap.Body).NextStep + "\n"
			}
		}
		return strings.TrimSuffix(e.nextStep, "\n")
	})
	if len(c.Folder.indexable(listing, unknown)) > few {
		c.Folder.writeIndex(c.Folder.indexable(listing, listing.Entries))
	}
	return steps, nil
}

// readState returns a file of the .state folder, or nil if that cannot be read.
func (f *Folder) readState(name string, limit int64) []byte {
	state, err := f.openState()
	if err != nil {
		return nil
	}
	defer state.Close()

	data, _ := fsutil.ReadFile(state, name, limit)
	return data
}

// cacheInState writes a file whose loss costs only time, so it syncs nothing and may fail.
// Readers take no lock, so the file is written whole and then moved.
func (f *Folder) cacheInState(name string, data []byte) {
	state, err := f.makeState()
	if err != nil {
		return
	}
	defer state.Close()

	temp := fsutil.TempName(name)
	if err := state.WriteFile(temp, data, 0o600); err != nil {
		_ = state.Remove(temp)
		return
	}
	fsutil.GiveBack(state, temp)
	_ = fsutil.Rename(state, temp, name)
}
