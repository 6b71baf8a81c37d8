package store

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// ClockSlack is how far ahead of this machine's clock a time may be and still count.
const ClockSlack = 2 * time.Minute

// Entry is what lists and lookups need of one file, so that they need not parse it. The index holds
// its summary, which is the fields that [Entry.fields] lists.
type Entry struct {
	ID string
	// Folder is the folder that holds the file.
	Folder *Folder
	// Problem says why the file is not a snapshot that can be trusted. If it is
	// set, nothing is taken from its text.
	Problem string

	Task, Title, Parent, Workspace string
	Agent, AgentVersion, Model     string
	Target, Provenance             string
	// Branch is [git.Detached] for a detached HEAD. It is empty if the snapshot does not tell.
	Branch string
	// Dated is [Entry.Created], unless that is a guess that lies in the future. Then it is [Entry.Written].
	Dated time.Time
	// Rank is the instant that orders the snapshot: Dated, or its sorts_at if that is later.
	Rank time.Time

	stamp stamp
	// stated and sortsAt are the frontmatter's created and sorts_at. Each is zero if that is missing.
	stated, sortsAt time.Time
	// tags are joined by tagSeparator.
	tags string
	// nextStep is empty until it is asked for. Then it is the step and a line end.
	nextStep string
	// bodyOffset is where the body starts in the file. It is 0 if the file's bytes
	// must be decoded to give the body.
	bodyOffset int64
	// parsed says that the summary came from the file, and not from the index.
	parsed bool
	// editedBody, unless it is empty, is searched in place of the file's.
	editedBody string
}

const tagSeparator = "\x1f"

// Tags returns the snapshot's tags. It is never nil.
func (e *Entry) Tags() []string {
	if e.tags == "" {
		return []string{}
	}
	return strings.Split(e.tags, tagSeparator)
}

// stamp is a file's size and times, one of which changes whenever the file does.
// The times are in Unix nanoseconds.
type stamp struct{ size, modified, changed int64 }

// stamp is zero for a file that cannot be looked at, which reading it then explains.
func (f *Folder) stamp(name string) (st stamp) {
	info, err := f.root.Lstat(name)
	if err != nil {
		return st
	}
	st = stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
	if changed := fsutil.ChangeTime(info); !changed.IsZero() {
		st.changed = changed.UnixNano()
	}
	return st
}

// last returns the time of the file's last change.
func (st stamp) last() time.Time { return time.Unix(0, cmp.Or(st.changed, st.modified)) }

// settled reports whether any further edit would get a later stamp. File times
// advance in ticks: milliseconds, or up to two seconds where they are whole.
func (st stamp) settled(now time.Time) bool {
	tick := 25 * time.Millisecond
	if st.last().UnixNano()%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(st.last()) > tick
}

// IDOf returns the id in a snapshot's file name or path.
func IDOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".md") }

// IDs returns the ids of the entries, in their order.
func IDs(entries []*Entry) []string {
	return lists.Map(entries, func(e *Entry) string { return e.ID })
}

func byID(entries []*Entry) map[string]*Entry {
	index := make(map[string]*Entry, len(entries))
	for _, e := range entries {
		index[e.ID] = e
	}
	return index
}

// sorted sorts the entries newest first, and returns them.
func sorted(entries []*Entry) []*Entry {
	slices.SortFunc(entries, newestFirst)
	return entries
}

// ParentID returns the parent's id, which people also write with ".md".
func (e *Entry) ParentID() string { return strings.TrimSuffix(e.Parent, ".md") }

// IsRecovered reports whether the snapshot is the record of a conversation.
func (e *Entry) IsRecovered() bool { return e.Provenance == protocol.ProvenanceTranscript }

// Damaged reports whether the file cannot be trusted as a snapshot.
func (e *Entry) Damaged() bool { return e.Problem != "" }

// isSound reports whether there is an entry, and it is not damaged.
func (e *Entry) isSound() bool { return e != nil && !e.Damaged() }

// Path returns the file's full path.
func (e *Entry) Path() string { return e.Folder.Path(e.ID + ".md") }

// Written returns the file's modification time.
func (e *Entry) Written() time.Time { return time.Unix(0, e.stamp.modified) }

// Created returns the time in the snapshot, or Written if it has none.
func (e *Entry) Created() time.Time {
	if e.stated.IsZero() {
		return e.Written()
	}
	return e.stated
}

// NewerThan reports whether e comes before other in the order of [newestFirst].
func (e *Entry) NewerThan(other *Entry) bool { return newestFirst(e, other) < 0 }

// newestFirst orders entries newest first, and those of one instant by order of writing.
func newestFirst(a, b *Entry) int {
	if order := b.Rank.Compare(a.Rank); order != 0 {
		return order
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

func (e *Entry) load() (*protocol.Snapshot, []byte, error) { return e.Folder.Load(e.ID + ".md") }

// entry describes one file without listing the folder. It is nil if the file is missing, or the folder is nil.
func (f *Folder) entry(id string) *Entry {
	if f == nil {
		return nil
	}
	return f.complete(&Entry{ID: id, stamp: f.stamp(id + ".md"), parsed: true}, time.Now())
}

// complete fills in what the index does not hold, and the summary too if the entry is marked as parsed.
// It returns nil for nil, and if the file is missing.
func (f *Folder) complete(e *Entry, now time.Time) *Entry {
	if e == nil {
		return nil
	}
	e.Folder = f
	if e.parsed {
		switch snap, data, err := e.load(); {
		case fsutil.IsMissing(err):
			return nil
		case errors.Is(err, ErrLink):
			e.Problem = "it is a link or a folder, not a file"
		case err != nil:
			e.Problem = err.Error()
		case snap.Kind != protocol.KindSnapshot:
			e.Problem = snap.Findings[0].Message // which says why it is of another kind
		default:
			e.summarise(snap, data)
		}
	}

	e.Dated = e.Created()
	if e.Dated.After(now.Add(ClockSlack)) {
		e.Dated = e.Written()
	}
	e.Rank = e.Dated
	if e.sortsAt.After(e.Dated) {
		e.Rank = e.sortsAt
	}
	return e
}

// summarise fills in the summary of a snapshot, given its file's bytes too.
func (e *Entry) summarise(snap *protocol.Snapshot, data []byte) {
	meta := snap.Meta
	e.Task = meta.Task
	e.Title = meta.Title
	e.Parent = meta.Parent
	e.Workspace = meta.Workspace
	e.Agent = meta.SourceAgent
	e.AgentVersion = meta.SourceAgentVersion
	e.Model = meta.SourceModel
	e.Target = meta.TargetAgent
	e.Provenance = meta.Provenance
	e.Branch = BranchOf(meta.Git)
	e.tags = strings.Join(meta.Tags, tagSeparator)
	e.stated = meta.Created
	if e.Title == "" {
		e.Title = cmp.Or(protocol.ParseOutline(snap.Body).Title, meta.Task)
	}
	// The next snapshot must be able to state a later time, and RFC 3339 ends with the year 9999.
	if meta.SortsAt.Year() < 9999 {
		e.sortsAt = meta.SortsAt
	}
	if start := len(data) - len(snap.Body); start > 0 && string(data[start:]) == snap.Body {
		e.bodyOffset = int64(start)
	}
}

// BranchOf returns a snapshot's branch as [Entry] holds it. A rebase detaches HEAD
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

// Snapshot is a file that has been read and parsed. It may be any Markdown text.
type Snapshot struct {
	*protocol.Snapshot
	ID   string
	Path string
	Data []byte
	// Entry is nil for a file that is no known snapshot.
	Entry *Entry
	// Notices say why this file was taken, where that is not what the REF suggests.
	// Whoever goes on to use the snapshot passes them on.
	Notices message.Warnings
	// Choice is nil if a REF named the snapshot.
	Choice *Choice

	// isLatestFile says that Path is that of latest.md, which stands for another snapshot after the next write.
	isLatestFile bool
	// written is the modification time of a file in a store, and otherwise zero.
	written time.Time
}

// Ref returns how a command should name the snapshot.
func (s *Snapshot) Ref() string {
	if s.Entry == nil {
		return s.Path
	}
	return s.ID
}

// ParentID returns the parent's id, which people also write with ".md".
func (s *Snapshot) ParentID() string { return strings.TrimSuffix(s.Meta.Parent, ".md") }

// IsRecovered reports whether the snapshot is the record of a conversation.
func (s *Snapshot) IsRecovered() bool { return s.Meta.Provenance == protocol.ProvenanceTranscript }

// RequireStored returns an error unless the file is a known snapshot.
func (s *Snapshot) RequireStored() error {
	if s.Entry != nil {
		return nil
	}
	return message.NotFound(codes.NotFound, "%s is not a snapshot of this workspace's store", s.Path).
		WithRemedy("`handoff list` shows those")
}

// Faults returns what the parser found wrong with the file.
func (s *Snapshot) Faults() (faults []protocol.Finding) {
	for _, f := range message.FirstFew(s.Findings) {
		if f.Severity != protocol.SeverityInfo {
			f.Path = s.Path
			faults = append(faults, f)
		}
	}
	return faults
}

// loadEntry reads an entry's file as it is.
func loadEntry(e *Entry) (*Snapshot, error) {
	parsed, data, err := e.load()
	if err != nil {
		return nil, ReadError(e.Path(), err)
	}
	return &Snapshot{Snapshot: parsed, ID: e.ID, Path: e.Path(), Data: data, Entry: e, written: e.Written()}, nil
}

// ReadBounded reads no more of a file than protocol.Parse needs to refuse it.
func ReadBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFileBytes+1))
}

// ReadError words the failure to read or parse the snapshot at path.
func ReadError(path string, err error) *message.Error {
	switch {
	case errors.Is(err, protocol.ErrTooLarge):
		return message.Refused(codes.TooLarge, "%s: %w", path, err)
	case errors.Is(err, ErrLink):
		return message.Refused(codes.StoreLink,
			"%s is a link or a folder, and links in a store are not followed", path).
			WithRemedy("put the file itself there")
	case errors.Is(err, fs.ErrNotExist):
		return message.NotFound(codes.NotFound, "%s does not exist", path).WithRemedy("check the path")
	}
	return message.Environment(codes.IO, "%s cannot be read: %w", path, err)
}

// SameText reports whether two files differ at most in the line ends, the encoding
// and the outer white space that editors and git change.
func SameText(a, b []byte) bool {
	return bytes.Equal(a, b) || strings.TrimSpace(protocol.Decode(a)) == strings.TrimSpace(protocol.Decode(b))
}

func isBlank(body string) bool { return strings.TrimSpace(body) == "" }

// namedID returns the id that a file's frontmatter gives as its own. It may be invalid.
func namedID(snap *protocol.Snapshot) string { return IDOf(snap.Meta.Snapshot) }
