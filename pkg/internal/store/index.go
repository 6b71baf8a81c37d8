package store

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// The index is a cache of summaries. An entry counts only while its file's
// size and times are the ones that it was made from, and the whole counts only
// while its checksum holds, so losing or damaging it costs time and nothing else.
//
// It is a header, then each entry as numbers and length-prefixed strings, then
// a CRC-32. Decoding JSON would take longer than looking at all the files.
const (
	indexFile     = "index"
	maxIndexBytes = 1 << 30

	// An encoded entry takes a byte for each field at the least.
	minEntryBytes     = 16
	typicalEntryBytes = 200
)

// indexHeader names the layout, and the time zone that a created without an
// offset was read in. The zone is given by its offsets in winter and in summer.
func indexHeader() string {
	winter := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Local()
	summer := winter.AddDate(0, 6, 0)
	return "handoff index 4 " + winter.Format("-0700") + summer.Format("-0700") + "\n"
}

// numberFields and textFields list what the index holds of an entry, in order.
func (e *Entry) numberFields() [7]*int64 {
	return [...]*int64{
		&e.stamp.size, &e.stamp.modified, &e.stamp.changed, &e.created, &e.sortsAt, &e.zoneOffset, &e.bodyOffset,
	}
}

func (e *Entry) textFields() [14]*string {
	return [...]*string{
		&e.ID, &e.Problem, &e.Task, &e.Title, &e.Parent, &e.Workspace,
		&e.Agent, &e.AgentVersion, &e.Model, &e.Target, &e.Provenance, &e.Branch, &e.tags, &e.nextStep,
	}
}

func encodeIndex(entries []*Entry) []byte {
	data := make([]byte, 0, typicalEntryBytes*len(entries))
	data = append(data, indexHeader()...)
	data = binary.AppendUvarint(data, uint64(len(entries)))
	for _, e := range entries {
		for _, number := range e.numberFields() {
			data = binary.LittleEndian.AppendUint64(data, uint64(*number))
		}
		for _, text := range e.textFields() {
			data = binary.AppendUvarint(data, uint64(len(*text)))
			data = append(data, *text...)
		}
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// decodeIndex reads an index of the given size. It returns nil for anything but a whole one.
func decodeIndex(file io.Reader, size int64) []Entry {
	if size < crc32.Size || size > maxIndexBytes {
		return nil
	}
	// The text is read into one string, which all the entries' strings are parts of.
	var text strings.Builder
	text.Grow(int(size))
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(io.MultiWriter(&text, sum), file, size-crc32.Size); err != nil {
		return nil
	}
	var stored uint32
	if err := binary.Read(file, binary.BigEndian, &stored); err != nil || stored != sum.Sum32() {
		return nil
	}
	content, isCurrent := strings.CutPrefix(text.String(), indexHeader())
	if !isCurrent {
		return nil
	}

	d := indexDecoder{rest: content}
	count := d.count()
	if d.failed || count > uint64(len(content)/minEntryBytes) {
		return nil
	}

	entries := make([]Entry, count)
	for i := range entries {
		e := &entries[i]
		for _, number := range e.numberFields() {
			*number = d.number()
		}
		for _, text := range e.textFields() {
			*text = d.string()
		}
		// The id is about to be looked up as a file, so it must not be a path.
		if d.failed || strings.ContainsAny(e.ID, `/\`) {
			return nil
		}
	}
	return entries
}

// indexDecoder reads the values of an index in turn. Once it has failed, what it
// returns means nothing.
type indexDecoder struct {
	rest   string
	failed bool
}

func (d *indexDecoder) number() int64 {
	const width = 8
	if len(d.rest) < width {
		d.failed = true
		return 0
	}
	value := binary.LittleEndian.Uint64([]byte(d.rest[:width]))
	d.rest = d.rest[width:]
	return int64(value)
}

func (d *indexDecoder) count() uint64 {
	const more = 0x80
	if d.rest != "" && d.rest[0] < more { // as nearly every length is
		value := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(value)
	}

	value, width := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	if width <= 0 {
		d.failed = true
		return 0
	}
	d.rest = d.rest[width:]
	return value
}

func (d *indexDecoder) string() string {
	length := d.count()
	if length > uint64(len(d.rest)) {
		d.failed = true
		return ""
	}
	text := d.rest[:length]
	d.rest = d.rest[length:]
	return text
}

// readIndex returns nil if there is no index that can be used.
func (s *Folder) readIndex() []Entry {
	state, err := s.OpenState()
	if err != nil {
		return nil
	}
	defer state.Close()

	info, err := state.Lstat(indexFile)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := state.Open(indexFile)
	if err != nil {
		return nil
	}
	defer file.Close()
	return decodeIndex(file, info.Size())
}

// updateIndex rewrites the index if it names a file that is gone or has changed,
// or if parsing the new files on each run would cost more than rewriting it.
// indexed is how many entries the index has now.
func (s *Folder) updateIndex(entries []*Entry, indexed int, now time.Time) {
	keep := s.indexable(entries, now)
	added := 0
	for _, e := range keep {
		if e.parsed {
			added++
		}
	}

	allStillHold := len(keep)-added == indexed
	fewAdded := added <= 3+len(keep)/512
	if allStillHold && fewAdded {
		return
	}
	s.writeIndex(keep)
}

// indexable returns those of the entries, which were read at the given time, that the index may hold.
func (s *Folder) indexable(entries []*Entry, now time.Time) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool {
		return e.Folder != s || (e.parsed && (e.Damaged() || !e.stamp.settled(now)))
	})
}

// writeIndex does what it can: a read-only store is read without an index.
func (s *Folder) writeIndex(entries []*Entry) {
	state, err := s.MakeState()
	if err != nil {
		return
	}
	defer state.Close()

	// Readers take no lock, so the index is written whole and then moved.
	temp := fsutil.TempName(indexFile)
	if err := state.WriteFile(temp, encodeIndex(entries), 0o600); err != nil {
		_ = state.Remove(temp)
		return
	}
	fsutil.GiveBack(state, temp)
	_ = fsutil.Rename(state, temp, indexFile)
}

// settled reports whether any further edit would get a later stamp. File times
// advance in ticks: milliseconds, or up to two seconds where they are whole.
func (st stamp) settled(now time.Time) bool {
	tick := 25 * time.Millisecond
	if st.last().UnixNano()%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(st.last()) > tick
}

// DropIndex removes the index, with any half-written one.
func (s *Folder) DropIndex() error {
	state, err := s.MakeState()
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
