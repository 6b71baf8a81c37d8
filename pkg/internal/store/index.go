package store

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// The index is a cache of summaries: a header with a checksum, and then their gob. A summary
// counts only while its file has the stamp that it was made from, and the whole only while
// the header holds, so losing or damaging it costs time and nothing else.
const (
	indexFile     = "index"
	maxIndexBytes = 1 << 30
)

// indexHeader names the layout, and the time zone that a created without an
// offset was read in. The zone is given by its offsets in winter and in summer.
func indexHeader(content []byte) string {
	winter := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Local()
	summer := winter.AddDate(0, 6, 0)
	return fmt.Sprintf("handoff index 5 %s%s %08x",
		winter.Format("-0700"), summer.Format("-0700"), crc32.ChecksumIEEE(content))
}

// readIndex returns the summaries by id, or nil if there is no index that can be used.
func (f *Folder) readIndex() map[string]*Summary {
	data := f.readState(indexFile, maxIndexBytes)
	header, content, _ := bytes.Cut(data, []byte("\n"))
	var summaries []Summary
	if string(header) != indexHeader(content) || gob.NewDecoder(bytes.NewReader(content)).Decode(&summaries) != nil {
		return nil
	}

	index := make(map[string]*Summary, len(summaries))
	for i := range summaries {
		index[summaries[i].ID] = &summaries[i]
	}
	return index
}

// updateIndex rewrites the index if it names a file that is gone or has changed,
// or if parsing the new files on each run would cost more than rewriting it.
// indexed is how many summaries the index has now.
func (f *Folder) updateIndex(listing *Listing, indexed int) {
	entries := f.indexable(listing, listing.Entries)
	added := len(keep(entries, func(e *Entry) bool { return e.parsed }))
	if len(entries)-added != indexed || added > 3+len(entries)/512 {
		f.writeIndex(entries)
	}
}

// indexable returns those of a listing's entries that the index may hold.
func (f *Folder) indexable(listing *Listing, entries []*Entry) []*Entry {
	return keep(entries, func(e *Entry) bool {
		return e.Folder == f && (!e.parsed || e.Stamp.settled(listing.scanned))
	})
}

// writeIndex does what it can: a read-only store is read without an index.
func (f *Folder) writeIndex(entries []*Entry) {
	summaries := make([]*Summary, len(entries))
	for i, e := range entries {
		summaries[i] = &e.Summary
	}
	var content bytes.Buffer
	if f.KeepsIndex && gob.NewEncoder(&content).Encode(summaries) == nil {
		f.cacheInState(indexFile, slices.Concat([]byte(indexHeader(content.Bytes())+"\n"), content.Bytes()))
	}
}

// DropIndex removes the index, with any half-written one.
func (f *Folder) DropIndex() error {
	state, err := f.MakeState()
	if err != nil {
		return err
	}
	defer state.Close()

	names, err := fsutil.Names(state, ".")
	for _, name := range names {
		if name == indexFile || fsutil.IsTemp(name) {
			err = errors.Join(err, state.RemoveAll(name))
		}
	}
	return err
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

	unknown := keep(entries, func(e *Entry) bool { return !e.HasNextStep })
	steps := fsutil.Parallel(len(entries), func(i int) string {
		if latest != nil && latest.ID == entries[i].ID {
			return protocol.ParseOutline(latest.Body).NextStep
		}
		return entries[i].findNextStep()
	})
	if len(c.Folder.indexable(listing, unknown)) > few {
		c.Folder.writeIndex(c.Folder.indexable(listing, listing.Entries))
	}
	return steps, nil
}

func (e *Entry) findNextStep() string {
	if e.HasNextStep {
		return e.NextStep
	}
	if snap, _, err := e.Load(); err == nil {
		e.NextStep = protocol.ParseOutline(snap.Body).NextStep
		e.HasNextStep = true
	}
	return e.NextStep
}

// readState returns a cache in the .state folder, or nil if that cannot be read.
func (f *Folder) readState(name string, limit int64) []byte {
	state, err := f.OpenState()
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
	state, err := f.MakeState()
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
