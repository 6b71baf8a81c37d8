package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// MakeFolder creates the store at dir with the files that fill puts in it. The folder
// appears whole or not at all; if another process makes it first, that one stands.
func MakeFolder(dir string, fill func(*Folder) error) error {
	if err := fsutil.MakeFolder(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	temp := fsutil.TempName(dir)
	if err := fsutil.MakeFolder(temp, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(temp) //nolint:errcheck // it is gone unless the rename failed

	err := fillNew(temp, fill)
	if err == nil {
		err = os.Rename(temp, dir)
	}
	if _, missing := os.Stat(dir); missing != nil {
		return err
	}

	// Now that the store stands, any other attempt at it was killed or has lost the race.
	removeTemps(filepath.Dir(dir))
	return nil
}

func fillNew(dir string, fill func(*Folder) error) error {
	s, err := OpenFolder(dir)
	if err != nil {
		return err
	}
	defer s.Close()

	if err := s.Ignore(); err != nil {
		return err
	}
	return errors.Join(fill(s), s.Sync())
}

func removeTemps(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if fsutil.IsTemp(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// filePerm follows the folder's permissions, and so the user's umask or choice.
func (s *Folder) filePerm() fs.FileMode {
	info, err := s.root.Stat(".")
	if err != nil {
		return 0o600
	}
	return info.Mode().Perm()&0o666 | 0o600
}

// Ignore writes the .gitignore that keeps the store out of git's sight.
func (s *Folder) Ignore() error { return s.createIfAbsent(ignoreFile, []byte(ignoreAll)) }

// createIfAbsent succeeds also if another process has just created the file.
func (s *Folder) createIfAbsent(name string, data []byte) error {
	err := fsutil.Create(s.root, name, data, s.filePerm())
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// MakeState opens the .state folder, and creates it if it is missing. The folder
// gets a .gitignore of its own, for the day that the snapshots are committed.
func (s *Folder) MakeState() (*os.Root, error) {
	if !s.Has(StateDir) {
		if err := fsutil.MakeFolders(s.root, StateDir, 0o700); err != nil {
			return nil, err
		}
	}
	state, err := s.OpenState()
	if err != nil {
		return nil, err
	}

	ignored := func() bool {
		_, err := state.Lstat(ignoreFile)
		return err == nil
	}
	if ignored() {
		return state, nil
	}
	// A failure does not matter if another process has written the file meanwhile.
	if err := fsutil.Put(state, ignoreFile, []byte(ignoreAll), 0o600); err != nil && !ignored() {
		state.Close()
		return nil, err
	}
	return state, nil
}

// Lock takes the lock that every change to the store is made under.
func (s *Folder) Lock(ctx context.Context) (unlock func(), err error) {
	state, err := s.MakeState()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	return fsutil.Lock(ctx, state, "lock")
}

// Add creates a snapshot, or fails with [fs.ErrExist]. Its modification time
// is set to written, which orders snapshots of one instant.
func (s *Folder) Add(id string, data []byte, written time.Time) error {
	if err := fsutil.Create(s.root, id+".md", data, s.filePerm()); err != nil {
		return err
	}
	// If this fails, the time that the system gave the file serves.
	_ = s.root.Chtimes(id+".md", time.Time{}, written)
	return nil
}

// Replace puts an edited text in the place of a snapshot.
func (s *Folder) Replace(id string, data []byte) error {
	return fsutil.Put(s.root, id+".md", data, s.filePerm())
}

// SetLatest makes latest.md hold data, or removes it if data is nil.
func (s *Folder) SetLatest(data []byte) error {
	if data == nil {
		return s.Remove(protocol.LatestName)
	}
	if old, err := s.Read(protocol.LatestName); err == nil && bytes.Equal(old, data) {
		return nil
	}
	return fsutil.Put(s.root, protocol.LatestName, data, s.filePerm())
}

// CreateLatest creates latest.md, unless it exists by now. It needs no lock.
func (s *Folder) CreateLatest(data []byte) error { return s.createIfAbsent(protocol.LatestName, data) }

// SetAside renames a file that cannot be read, so that it is not lost, and
// returns its new name.
func (s *Folder) SetAside(name string) (string, error) {
	aside := name + time.Now().UTC().Format(".20060102-150405.000000000") + ".bak"
	return aside, s.root.Rename(name, aside)
}

// Remove deletes a file, if it is there.
func (s *Folder) Remove(name string) error {
	err := s.root.Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Sync makes the names that Add, SetLatest and Remove changed durable.
func (s *Folder) Sync() error { return fsutil.SyncDir(s.root, ".") }
