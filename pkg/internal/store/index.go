package store

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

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

// fields lists what the index holds of a summary, in order.
func (s *Summary) fields() (texts [13]*string, numbers [4]*int64, times [2]*time.Time) {
	texts = [...]*string{
		&s.ID, &s.Task, &s.Title, &s.Parent, &s.Workspace, &s.Agent, &s.AgentVersion, &s.Model,
		&s.Target, &s.Provenance, &s.Branch, &s.tags, &s.nextStep,
	}
	numbers = [...]*int64{&s.stamp.size, &s.stamp.modified, &s.stamp.changed, &s.bodyOffset}
	return texts, numbers, [...]*time.Time{&s.stated, &s.sortsAt}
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
		var row []string
		texts, numbers, times := e.fields()
		for _, text := range texts {
			row = append(row, *text)
		}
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

	unknown := keep(entries, func(e *Entry) bool { return e.nextStep == "" })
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
