// Package store reads and writes a folder of snapshots: .agent/handoff, or a
// folder of copies that is laid out like it. No link leads it out of the folder.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/protocol"
)

// StateDir is the store's folder for the tool's own files.
const StateDir = ".state"

const (
	ignoreFile = ".gitignore"
	// MaxFileBytes bounds what is read of a file. It leaves room for a snapshot
	// within the limits that was saved as UTF-16.
	MaxFileBytes = 2*protocol.MaxBytes + 2*protocol.MaxLines + 2
)

// ErrLink is Read's answer to a link, or to anything else that is not a file.
var ErrLink = durable.ErrNotRegular

var ignoreAll = []byte("*\n")

// Store is an open folder of snapshots.
type Store struct {
	root *os.Root
	// indexed is false for a folder of copies, which gets no .state.
	indexed bool
}

// Open opens the store at dir, or fails with [fs.ErrNotExist].
func Open(dir string) (*Store, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Store{root: root, indexed: true}, nil
}

// Copies takes over an open folder of copies, for reading.
func Copies(root *os.Root) *Store { return &Store{root: root} }

// Peek opens the store of another workspace, for reading. It follows no link
// out of that workspace.
func Peek(workspace string) (*Store, error) {
	top, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	root, err := top.OpenRoot(filepath.FromSlash(protocol.StoreDir))
	if err != nil {
		return nil, err
	}
	return Copies(root), nil
}

// Make creates the store at dir with the files that fill puts in it. The folder
// appears whole or not at all; if another process makes it first, that one stands.
func Make(dir string, fill func(*Store) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	temp := durable.TempName(dir)
	if err := os.Mkdir(temp, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(temp) //nolint:errcheck // it is gone unless the rename failed
	s, err := Open(temp)
	if err == nil {
		if err = s.Ignore(); err == nil {
			err = errors.Join(fill(s), s.Sync())
		}
		s.Close()
	}
	if err == nil {
		err = os.Rename(temp, dir)
	}
	if _, missing := os.Stat(dir); missing != nil {
		return err
	}
	// Now that the store stands, any other attempt at it is a dead or a lost one.
	siblings, _ := os.ReadDir(filepath.Dir(dir))
	for _, sibling := range siblings {
		if durable.IsTemp(sibling.Name()) {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), sibling.Name()))
		}
	}
	return nil
}

// Close releases the folder.
func (s *Store) Close() { s.root.Close() }

// Path is the full path of a file in the store.
func (s *Store) Path(name string) string { return filepath.Join(s.root.Name(), name) }

// Has reports whether the store holds anything under a name.
func (s *Store) Has(name string) bool {
	_, err := s.root.Lstat(name)
	return err == nil
}

// Stat describes a file of the store, without following a link.
func (s *Store) Stat(name string) (fs.FileInfo, error) { return s.root.Lstat(name) }

// AddedLast returns when a file came into the folder, and whether the folder is
// known not to have changed since.
func (s *Store) AddedLast(name string) (added time.Time, isLast bool) {
	dir, dirErr := s.Stat(".")
	file, err := s.Stat(name)
	if err != nil || dirErr != nil {
		return added, false
	}
	added = durable.ChangeTime(file)
	// Times in whole seconds are too coarse to tell.
	return added, added.Nanosecond() != 0 && added.Equal(dir.ModTime())
}

// Names lists the folder, in no order.
func (s *Store) Names() ([]string, error) { return durable.Names(s.root, ".") }

// Read returns a file's bytes. It fails with [protocol.ErrTooLarge] for one
// that cannot be within the limits, and [ErrLink] for a link.
func (s *Store) Read(name string) ([]byte, error) {
	data, err := durable.ReadFile(s.root, name, MaxFileBytes)
	if errors.Is(err, durable.ErrTooLarge) {
		err = fmt.Errorf("%w: the limit is %d MiB", protocol.ErrTooLarge, protocol.MaxBytes>>20)
	}
	return data, err
}

// filePerm follows the folder's permissions, and so the user's umask or choice.
func (s *Store) filePerm() fs.FileMode {
	info, err := s.root.Stat(".")
	if err != nil {
		return 0o600
	}
	return info.Mode().Perm()&0o666 | 0o600
}

// Ignored reports whether the store has its .gitignore.
func (s *Store) Ignored() bool { return s.Has(ignoreFile) }

// Ignore writes the .gitignore that keeps the store out of git's sight.
func (s *Store) Ignore() error { return s.ensure(ignoreFile, ignoreAll) }

// ensure creates a file unless it exists, also if another process is doing the same.
func (s *Store) ensure(name string, data []byte) error {
	if err := durable.Create(s.root, name, data, s.filePerm()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// State opens the .state folder. When asked to create it, it gives the folder
// a .gitignore of its own, for the day that the snapshots are committed.
func (s *Store) State(create bool) (*os.Root, error) {
	if create && !s.Has(StateDir) {
		if err := s.root.Mkdir(StateDir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
	}
	if info, err := s.root.Lstat(StateDir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder; remove it", s.Path(StateDir))
	}
	state, err := s.root.OpenRoot(StateDir)
	if err != nil || !create {
		return state, err
	}
	if _, err := state.Lstat(ignoreFile); err != nil {
		if err := durable.Put(state, ignoreFile, ignoreAll, 0o600); err != nil {
			if _, missing := state.Lstat(ignoreFile); missing != nil {
				state.Close()
				return nil, err
			}
		}
	}
	return state, nil
}

// Lock takes the lock that every change to the store is made under.
func (s *Store) Lock(ctx context.Context) (unlock func(), err error) {
	state, err := s.State(true)
	if err != nil {
		return nil, err
	}
	defer state.Close()
	return durable.Lock(ctx, state, "lock")
}

// Add creates a snapshot, or fails with [fs.ErrExist]. Its modification time
// is set to written, which orders snapshots of one instant.
func (s *Store) Add(id string, data []byte, written time.Time) error {
	if err := durable.Create(s.root, id+".md", data, s.filePerm()); err != nil {
		return err
	}
	_ = s.root.Chtimes(id+".md", time.Time{}, written) // without it the system's own time serves
	return nil
}

// SetLatest makes latest.md hold data, or removes it if data is nil.
func (s *Store) SetLatest(data []byte) error {
	if data == nil {
		return s.Remove(protocol.LatestName)
	}
	if old, err := s.Read(protocol.LatestName); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return durable.Put(s.root, protocol.LatestName, data, s.filePerm())
}

// StartLatest creates latest.md, unless it exists by now. It needs no lock.
func (s *Store) StartLatest(data []byte) error { return s.ensure(protocol.LatestName, data) }

// SetAside renames a file that cannot be read, so that it is not lost.
func (s *Store) SetAside(name string) (string, error) {
	aside := name + time.Now().UTC().Format(".20060102-150405.000000000") + ".bak"
	return aside, s.root.Rename(name, aside)
}

// Remove deletes a file, if it is there.
func (s *Store) Remove(name string) error {
	if err := s.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sync makes the names that Add, SetLatest and Remove changed durable.
func (s *Store) Sync() error { return durable.SyncDir(s.root, ".") }
