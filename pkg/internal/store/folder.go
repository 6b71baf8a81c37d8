package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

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

// Folder is an open folder of snapshots.
type Folder struct {
	// KeepsIndex lets a scan create the index, or bring it up to date. Without it, a scan writes nothing.
	KeepsIndex bool
	root       *os.Root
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
	snap, err := protocol.Parse(data)
	return snap, data, err
}

// OpenState opens the .state folder, or fails with [fs.ErrNotExist], also for a nil folder.
func (s *Folder) OpenState() (*os.Root, error) {
	if s == nil {
		return nil, fs.ErrNotExist
	}
	if info, err := s.root.Lstat(StateDir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder; remove it", s.Path(StateDir))
	}
	return s.root.OpenRoot(StateDir)
}

const (
	fingerprintsEnding = ".fingerprints.json"
	// maxFingerprintsBytes is the limit of a state in a bundle too.
	maxFingerprintsBytes = 64 << 20
)

// FingerprintsName returns the name of the file that holds a snapshot's fingerprints on a branch.
func FingerprintsName(id string) string { return id + fingerprintsEnding }

// IsFingerprintsName reports whether [FingerprintsName] gives this name.
func IsFingerprintsName(name string) bool {
	id, ok := strings.CutSuffix(name, fingerprintsEnding)
	return ok && protocol.ValidID(id)
}

// ReadFingerprints returns the bytes of such a file, without following a link.
func (s *Folder) ReadFingerprints(name string) ([]byte, error) {
	return fsutil.ReadFile(s.root, name, maxFingerprintsBytes)
}
