package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

const (
	// StateDir is the store's folder for the tool's own files.
	StateDir = ".state"
	// StatePath is that folder's path in the workspace.
	StatePath = protocol.StoreDir + "/" + StateDir

	// MaxFileBytes bounds what is read of a file. It leaves room for a snapshot
	// within the limits that was saved as UTF-16.
	MaxFileBytes = 2*protocol.MaxBytes + 2*protocol.MaxLines + 2

	ignoreFile = ".gitignore"
	ignoreAll  = "*\n"
)

// ErrLink is Read's answer to a link, or to anything else that is not a file.
var ErrLink = fsutil.ErrNotRegular

// IndexUse says what [Folder.Scan] may do with the folder's index.
type IndexUse int

// The uses of the index.
const (
	ReadIndex   IndexUse = iota // a scan writes nothing
	UpdateIndex                 // a scan creates the index, or brings it up to date
)

// Folder is an open folder of snapshots.
type Folder struct {
	IndexUse IndexUse
	root     *os.Root
	// lastParsed is what [Folder.Parse] was given last, and what came of it.
	lastParsed atomic.Pointer[parsedFile]
}

type parsedFile struct {
	data []byte
	snap protocol.Snapshot
}

// OpenFolder opens the folder at dir, or fails with [fs.ErrNotExist].
func OpenFolder(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return FolderAt(root), nil
}

// FolderAt takes over a folder that is already open.
func FolderAt(root *os.Root) *Folder { return &Folder{root: root} }

// OpenFolderWithin opens the store of another workspace. Unlike [OpenFolder], it follows no
// link out of that workspace.
func OpenFolderWithin(workspace string) (*Folder, error) {
	top, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer top.Close()

	root, err := top.OpenRoot(filepath.FromSlash(protocol.StoreDir))
	if err != nil {
		return nil, err
	}
	return FolderAt(root), nil
}

// Close releases the folder.
func (s *Folder) Close() { s.root.Close() }

// Path returns the full path of a file in the store, or of the store itself for "".
func (s *Folder) Path(name string) string { return filepath.Join(s.root.Name(), name) }

// Has reports whether the store holds anything under a name.
func (s *Folder) Has(name string) bool {
	_, err := s.root.Lstat(name)
	return err == nil
}

// Ignored reports whether the store has its .gitignore.
func (s *Folder) Ignored() bool { return s.Has(ignoreFile) }

// Stat describes a file of the store, without following a link.
func (s *Folder) Stat(name string) (fs.FileInfo, error) { return s.root.Lstat(name) }

// AddedLast reports whether the folder is known not to have changed since a file came into it.
func (s *Folder) AddedLast(name string) bool {
	dir, dirErr := s.Stat(".")
	file, err := s.Stat(name)
	if err != nil || dirErr != nil {
		return false
	}
	// Times in whole seconds are too coarse to tell.
	added := fsutil.ChangeTime(file)
	return added.Nanosecond() != 0 && added.Equal(dir.ModTime())
}

// Names lists the folder, in no order.
func (s *Folder) Names() ([]string, error) { return fsutil.Names(s.root, ".") }

// Read returns a file's bytes. It fails with [protocol.ErrTooLarge] for one
// that cannot be within the limits, and with [ErrLink] for a link.
func (s *Folder) Read(name string) ([]byte, error) {
	data, err := fsutil.ReadFile(s.root, name, MaxFileBytes)
	if errors.Is(err, fsutil.ErrTooLarge) {
		return nil, fmt.Errorf("%w: the limit is %d MiB", protocol.ErrTooLarge, protocol.MaxBytes>>20)
	}
	return data, err
}

// Load reads and parses a file, and returns its bytes too.
func (s *Folder) Load(name string) (*protocol.Snapshot, []byte, error) {
	data, err := s.Read(name)
	if err != nil {
		return nil, nil, err
	}
	snap, err := s.Parse(data)
	return snap, data, err
}

// Parse is [protocol.Parse], but does not parse the same bytes twice in a row. A call reads the
// newest snapshot up to six times, under its name and as latest.md, which BenchmarkAgainstGitStatus
// cannot afford. A nil store parses each time.
func (s *Folder) Parse(data []byte) (*protocol.Snapshot, error) {
	if s == nil {
		return protocol.Parse(data)
	}
	if last := s.lastParsed.Load(); last != nil && bytes.Equal(last.data, data) {
		return new(last.snap), nil
	}

	snap, err := protocol.Parse(data)
	if err == nil {
		s.lastParsed.Store(&parsedFile{data: data, snap: *snap})
	}
	return snap, err
}

// OpenState opens the .state folder, or fails with [fs.ErrNotExist].
func (s *Folder) OpenState() (*os.Root, error) {
	if info, err := s.root.Lstat(StateDir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder; remove it", s.Path(StateDir))
	}
	return s.root.OpenRoot(StateDir)
}
