package store

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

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
