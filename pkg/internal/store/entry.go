package store

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/protocol"
)

// ClockSlack is how far ahead of this machine's clock a time may be and still count.
const ClockSlack = 2 * time.Minute

// Entry is what lists and lookups need of one file, so that they need not parse it.
type Entry struct {
	ID string
	// Folder is the folder that holds the file.
	Folder *Folder
	Summary

	stamp stamp
	// dated and rank are [Entry.Dated] and [Entry.Rank], in Unix microseconds.
	dated, rank int64
	// parsed says that the summary came from the file, and not from the index.
	parsed bool
	// editedBody, unless it is empty, is searched in place of the file's.
	editedBody string
}

// Summary is the part of an entry that comes from the file's content.
type Summary struct {
	// Problem says why the file is not a snapshot that can be trusted. If it is
	// set, the rest is empty.
	Problem string

	Task, Title, Parent, Workspace string
	Agent, AgentVersion, Model     string
	Target, Provenance             string
	// Branch is [git.Detached] for a detached HEAD. It is empty if the snapshot does not tell.
	Branch string

	// tags are joined by NUL.
	tags string
	// nextStep is empty until it is asked for. Then it is the step and a line end.
	nextStep string
	// created is in Unix microseconds, and is 0 if the snapshot has no such field.
	created int64
	// sortsAt is likewise.
	sortsAt int64
	// zoneOffset is created's, in seconds east of UTC.
	zoneOffset int64
	// bodyOffset is where the body starts in the file. It is 0 if the file's bytes
	// must be decoded to give the body.
	bodyOffset int64
}

// stamp is a file's size and times, one of which changes whenever the file does.
// The times are in Unix nanoseconds.
type stamp struct{ size, modified, changed int64 }

func stampOf(info fs.FileInfo) stamp {
	st := stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
	if changed := fsutil.ChangeTime(info); !changed.IsZero() {
		st.changed = changed.UnixNano()
	}
	return st
}

// last returns the time of the file's last change.
func (st stamp) last() time.Time { return time.Unix(0, cmp.Or(st.changed, st.modified)) }

// IDOf returns the id in a snapshot's file name or path.
func IDOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".md") }

// IDs returns the ids of the entries, in their order.
func IDs(entries []*Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}

// Tags returns the snapshot's tags. It is never nil.
func (s *Summary) Tags() []string {
	if s.tags == "" {
		return []string{}
	}
	return strings.Split(s.tags, "\x00")
}

// ParentID returns the parent's id, which people also write with ".md".
func (s *Summary) ParentID() string { return strings.TrimSuffix(s.Parent, ".md") }

// Damaged reports whether the file cannot be trusted as a snapshot.
func (s *Summary) Damaged() bool { return s.Problem != "" }

// Path returns the file's full path.
func (e *Entry) Path() string { return e.Folder.Path(e.ID + ".md") }

// Written returns the file's modification time.
func (e *Entry) Written() time.Time { return time.Unix(0, e.stamp.modified) }

// Size returns the file's length.
func (e *Entry) Size() int64 { return e.stamp.size }

// Created returns the time in the snapshot, or Written if it has none.
func (e *Entry) Created() time.Time {
	if e.created == 0 {
		return e.Written()
	}
	return time.UnixMicro(e.created).In(time.FixedZone("", int(e.zoneOffset)))
}

// Dated returns Created, unless that is a guess that lies in the future. Then it returns Written.
func (e *Entry) Dated() time.Time { return time.UnixMicro(e.dated) }

// Rank returns the instant that orders the snapshot: Dated, or its sorts_at if that is later.
func (e *Entry) Rank() time.Time { return time.UnixMicro(e.rank) }

// Future reports whether Created is still to come.
func (e *Entry) Future() bool { return e.created != 0 && e.dated != e.created }

// NewerThan reports whether e comes before other in the order of [Newest].
func (e *Entry) NewerThan(other *Entry) bool { return Newest(e, other) < 0 }

// Newest orders entries newest first, and those of one instant by order of writing.
func Newest(a, b *Entry) int {
	if a.rank != b.rank {
		return cmp.Compare(b.rank, a.rank)
	}
	// The names decide only between files that nothing else tells apart. Of
	// those, the longer name has the higher counter.
	return cmp.Or(
		cmp.Compare(b.stamp.modified, a.stamp.modified),
		cmp.Compare(len(b.ID), len(a.ID)),
		strings.Compare(b.ID, a.ID),
	)
}

// Read returns the bytes of the entry's file.
func (e *Entry) Read() ([]byte, error) { return e.Folder.Read(e.ID + ".md") }

// Load reads and parses the entry's file.
func (e *Entry) Load() (*protocol.Snapshot, []byte, error) { return e.Folder.Load(e.ID + ".md") }

// Entry describes one file without listing the folder. It is nil if the file is missing.
func (s *Folder) Entry(id string) *Entry {
	info, err := s.Stat(id + ".md")
	if err != nil {
		return nil
	}
	e := s.parseEntry(id, stampOf(info))
	if e != nil {
		e.attach(s, time.Now())
	}
	return e
}

// attach sets the fields that the index does not hold.
func (e *Entry) attach(s *Folder, now time.Time) {
	e.Folder = s
	e.dated = e.created
	if e.created == 0 || e.created > now.Add(ClockSlack).UnixMicro() {
		e.dated = e.Written().UnixMicro()
	}
	e.rank = e.dated
	if e.sortsAt != 0 {
		e.rank = max(e.dated, e.sortsAt)
	}
}

// parseEntry reads a file to summarise it. It returns nil if the file is missing.
func (s *Folder) parseEntry(id string, st stamp) *Entry {
	e := &Entry{ID: id, stamp: st, parsed: true}
	snap, data, err := s.Load(id + ".md")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, ErrLink):
		e.Problem = "it is a link or a folder, not a file"
	case err != nil:
		e.Problem = err.Error()
	case snap.Kind == protocol.KindSnapshot:
		e.Summary = summarise(snap, data)
	case len(snap.Findings) > 0:
		e.Problem = snap.Findings[0].Message
	default:
		e.Problem = "it is not a snapshot"
	}
	return e
}

func summarise(snap *protocol.Snapshot, data []byte) Summary {
	meta := snap.Meta
	s := Summary{
		Task:         meta.Task,
		Title:        meta.Title,
		Parent:       meta.Parent,
		Workspace:    meta.Workspace,
		Agent:        meta.SourceAgent,
		AgentVersion: meta.SourceAgentVersion,
		Model:        meta.SourceModel,
		Target:       meta.TargetAgent,
		Provenance:   meta.Provenance,
		Branch:       BranchOf(meta.Git),
		tags:         strings.Join(meta.Tags, "\x00"),
	}
	if s.Title == "" {
		s.Title = cmp.Or(protocol.ParseOutline(snap.Body).Title, meta.Task)
	}

	if !meta.Created.IsZero() {
		_, offset := meta.Created.Zone()
		s.created = meta.Created.UnixMicro()
		s.zoneOffset = int64(offset)
	}
	// The next snapshot must be able to state a later time, and RFC 3339 ends with the year 9999.
	if !meta.SortsAt.IsZero() && meta.SortsAt.Year() < 9999 {
		s.sortsAt = meta.SortsAt.UnixMicro()
	}
	if start := len(data) - len(snap.Body); start > 0 && string(data[start:]) == snap.Body {
		s.bodyOffset = int64(start)
	}
	return s
}

// BranchOf returns a snapshot's branch as [Summary] holds it. A rebase detaches HEAD
// only for a while, so a snapshot from the middle of one does not tell its branch.
func BranchOf(state *protocol.Git) string {
	switch {
	case state == nil:
		return ""
	case state.Branch == "" && state.Commit != "" && state.Operation == "":
		return git.Detached
	}
	return state.Branch
}
