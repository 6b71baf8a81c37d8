package store

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/protocol"
)

// Entry is what lists and lookups need of one file, so that they need not parse it.
type Entry struct {
	ID string
	// Store is the folder that holds the file.
	Store *Store
	Summary
	stamp stamp
	// rank is the instant that orders it, in Unix microseconds.
	rank int64
	// fresh says that the summary came from the file, not from the index.
	fresh bool
}

// Summary is the part of an entry that comes from the file's content.
type Summary struct {
	// Problem says why the file is not a snapshot that can be trusted. If it is
	// set, the rest is empty.
	Problem string

	Task, Title, Parent, Workspace string
	Agent, AgentVersion, Model     string
	Target, Provenance             string

	tags    string // joined by NUL
	created int64  // Unix microseconds; 0 if it is missing
	offset  int64  // seconds east of UTC
	bodyAt  int64  // where the body starts in the file; 0 if it must be decoded
}

// stamp is what changes whenever a file does.
type stamp struct{ size, modified, changed int64 }

// Tags returns the snapshot's tags.
func (s *Summary) Tags() []string {
	if s.tags == "" {
		return []string{}
	}
	return strings.Split(s.tags, "\x00")
}

// Written is the file's modification time.
func (e *Entry) Written() time.Time { return time.Unix(0, e.stamp.modified) }

// Size is the file's length.
func (e *Entry) Size() int64 { return e.stamp.size }

// Created is the time in the snapshot, or Written if it has none.
func (e *Entry) Created() time.Time {
	if e.created == 0 {
		return e.Written()
	}
	return time.UnixMicro(e.created).In(time.FixedZone("", int(e.offset)))
}

// Rank is the instant that orders the snapshot: Created, unless that is a guess
// that lies in the future.
func (e *Entry) Rank() time.Time { return time.UnixMicro(e.rank) }

// Future reports whether Created is still to come.
func (e *Entry) Future() bool { return e.created != 0 && e.rank != e.created }

// Newest orders entries newest first, and those of one instant by order of writing.
func Newest(a, b *Entry) int {
	if a.rank != b.rank {
		return cmp.Compare(b.rank, a.rank)
	}
	// The names decide only between files that nothing else tells apart; there
	// the longer one has the higher counter.
	return cmp.Or(cmp.Compare(b.stamp.modified, a.stamp.modified), cmp.Compare(len(b.ID), len(a.ID)), strings.Compare(b.ID, a.ID))
}

// Entry describes one file without listing the folder. It is nil if the file is missing.
func (s *Store) Entry(id string) *Entry {
	info, err := s.Stat(id + ".md")
	if err != nil {
		return nil
	}
	e := s.parseEntry(id, stampOf(info))
	if e != nil {
		e.place(s, time.Now())
	}
	return e
}

func stampOf(info fs.FileInfo) stamp {
	st := stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
	if changed := durable.ChangeTime(info); !changed.IsZero() {
		st.changed = changed.UnixNano()
	}
	return st
}

// ClockSlack is how far ahead of this machine's clock a time may be and still count.
const ClockSlack = 2 * time.Minute

func (e *Entry) place(s *Store, now time.Time) {
	if e.Store, e.rank = s, e.created; e.created == 0 || e.created > now.Add(ClockSlack).UnixMicro() {
		e.rank = e.stamp.modified / 1000
	}
}

func (s *Store) parseEntry(id string, st stamp) *Entry {
	e := &Entry{ID: id, stamp: st, fresh: true}
	data, err := s.Read(id + ".md")
	var snap *protocol.Snapshot
	if err == nil {
		snap, err = protocol.Parse(data)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, durable.ErrNotRegular):
		e.Problem = "it is a link or a folder, not a file"
	case err != nil:
		e.Problem = err.Error()
	case snap.Kind != protocol.KindSnapshot:
		if e.Problem = "it is not a snapshot"; len(snap.Findings) > 0 {
			e.Problem = snap.Findings[0].Message
		}
	default:
		e.Summary = summarise(snap)
		if at := len(data) - len(snap.Body); at > 0 && string(data[at:]) == snap.Body {
			e.bodyAt = int64(at)
		}
	}
	return e
}

func summarise(snap *protocol.Snapshot) Summary {
	m := snap.Meta
	s := Summary{
		Task: m.Task, Title: m.Title, Parent: m.Parent, Workspace: m.Workspace,
		Agent: m.SourceAgent, AgentVersion: m.SourceAgentVersion, Model: m.SourceModel,
		Target: m.TargetAgent, Provenance: m.Provenance, tags: strings.Join(m.Tags, "\x00"),
	}
	if s.Title == "" {
		s.Title = cmp.Or(protocol.ParseOutline(snap.Body).Title, m.Task)
	}
	if !m.Created.IsZero() {
		_, offset := m.Created.Zone()
		s.created, s.offset = m.Created.UnixMicro(), int64(offset)
	}
	return s
}

// Load reads and parses the entry's file.
func (e *Entry) Load() (*protocol.Snapshot, []byte, error) {
	data, err := e.Store.Read(e.ID + ".md")
	if err != nil {
		return nil, nil, err
	}
	snap, err := protocol.Parse(data)
	return snap, data, err
}
