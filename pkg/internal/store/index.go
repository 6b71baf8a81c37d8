package store

import (
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"
	"unsafe"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// The index is a cache of summaries. An entry counts only while its file's
// size and times are the ones that it was made from, and the whole counts only
// while its checksum holds, so losing or damaging it costs time and nothing else.
//
// It is a header, then each entry as varints and length-prefixed strings, then
// a CRC-32. Decoding JSON would take longer than looking at all the files.
const (
	indexFile     = "index"
	maxIndexBytes = 1 << 30
)

// indexHeader names the layout, and the time zone that a created without an
// offset was read in.
func indexHeader() string {
	return "handoff index 1 " + time.Unix(1767225600, 0).Format("-0700") + time.Unix(1782864000, 0).Format("-0700\n")
}

func (e *Entry) fields() ([6]*int64, [12]*string) {
	return [...]*int64{&e.stamp.size, &e.stamp.modified, &e.stamp.changed, &e.created, &e.offset, &e.bodyAt},
		[...]*string{
			&e.ID, &e.Problem, &e.Task, &e.Title, &e.Parent, &e.Workspace,
			&e.Agent, &e.AgentVersion, &e.Model, &e.Target, &e.Provenance, &e.tags,
		}
}

func encodeIndex(entries []*Entry) []byte {
	data := binary.AppendUvarint(append(make([]byte, 0, 200*len(entries)), indexHeader()...), uint64(len(entries)))
	for _, e := range entries {
		numbers, texts := e.fields()
		for _, n := range numbers {
			data = binary.AppendVarint(data, *n)
		}
		for _, text := range texts {
			data = append(binary.AppendUvarint(data, uint64(len(*text))), *text...)
		}
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// decodeIndex returns nil for anything but a whole index. The entries share
// data, which must not change afterwards.
func decodeIndex(data []byte) []Entry {
	header, end := indexHeader(), len(data)-crc32.Size
	if end < len(header) || string(data[:len(header)]) != header || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil
	}
	data = data[len(header):end]
	all := unsafe.String(unsafe.SliceData(data), len(data))
	count, at := binary.Uvarint(data)
	if at <= 0 || count > uint64(len(data)/16) {
		return nil
	}
	entries := make([]Entry, count)
	for i := range entries {
		numbers, texts := entries[i].fields()
		for _, n := range numbers {
			value, width := binary.Varint(data[at:])
			if width <= 0 {
				return nil
			}
			*n, at = value, at+width
		}
		for _, text := range texts {
			length, width := binary.Uvarint(data[at:])
			if at += width; width <= 0 || length > uint64(len(data)-at) {
				return nil
			}
			*text, at = all[at:at+int(length)], at+int(length)
		}
		if strings.ContainsAny(entries[i].ID, `/\`) { // it is about to be looked up as a file
			return nil
		}
	}
	return entries
}

func (s *Store) readIndex() []Entry {
	state, err := s.State(false)
	if err != nil {
		return nil
	}
	defer state.Close()
	data, _ := durable.ReadFile(state, indexFile, maxIndexBytes)
	return decodeIndex(data)
}

// updateIndex rewrites the index when it names a file that is gone or has
// changed, or when parsing the new files each time would cost more than that.
func (s *Store) updateIndex(entries []*Entry, indexed int, now time.Time) {
	keep, fresh := make([]*Entry, 0, len(entries)), 0
	for _, e := range entries {
		if e.fresh && (e.Problem != "" || !e.stamp.settled(now)) {
			continue
		}
		if keep = append(keep, e); e.fresh {
			fresh++
		}
	}
	if len(keep)-fresh == indexed && fresh <= 3+len(keep)/512 {
		return
	}
	state, err := s.State(true)
	if err != nil {
		return // a read-only store is read without an index
	}
	defer state.Close()
	// Readers take no lock, so this name is written whole and then moved.
	temp := durable.TempName(indexFile)
	if err := state.WriteFile(temp, encodeIndex(keep), 0o600); err != nil {
		_ = state.Remove(temp)
		return
	}
	_ = durable.Rename(state, temp, indexFile)
}

// settled reports whether any further edit would get a later stamp. File times
// advance in ticks: milliseconds, or up to two seconds where they are whole.
func (st stamp) settled(now time.Time) bool {
	last, tick := st.changed, 25*time.Millisecond
	if last == 0 {
		last = st.modified
	}
	if last%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(time.Unix(0, last)) > tick
}

// DropIndex removes the index, with any half-written one.
func (s *Store) DropIndex() error {
	state, err := s.State(true)
	if err != nil {
		return err
	}
	defer state.Close()
	names, err := durable.Names(state, ".")
	for _, name := range names {
		if name == indexFile || durable.IsTemp(name) {
			if problem := state.RemoveAll(name); problem != nil {
				err = problem
			}
		}
	}
	return err
}
