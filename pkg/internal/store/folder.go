package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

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
	// keepsIndex lets a scan create the index, or bring it up to date. Without it, a scan writes nothing.
	keepsIndex bool
	root       *os.Root
}

// OpenFolder opens the folder at dir, or fails with [fs.ErrNotExist].
func OpenFolder(dir string) (*Folder, error) { return newFolder(os.OpenRoot(dir)) }

// newFolder takes the result of opening a folder.
func newFolder(root *os.Root, err error) (*Folder, error) {
	if err != nil {
		return nil, err
	}
	return &Folder{root: root}, nil
}

// openFolderWithin opens the store of another workspace. Unlike [OpenFolder], it follows no
// link out of that workspace.
func openFolderWithin(workspace string) (*Folder, error) {
	top, err := os.OpenRoot(workspace)
	if err != nil {
		return nil, err
	}
	defer top.Close()
	return newFolder(top.OpenRoot(filepath.FromSlash(protocol.StoreDir)))
}

// Close releases the folder.
func (f *Folder) Close() { f.root.Close() }

// Path returns the full path of a file in the store, or of the store itself for "".
func (f *Folder) Path(name string) string { return filepath.Join(f.root.Name(), name) }

// Has reports whether the store holds anything under a name. A nil folder holds nothing.
func (f *Folder) Has(name string) bool {
	if f == nil {
		return false
	}
	_, err := f.root.Lstat(name)
	return err == nil
}

// IsIgnored reports whether the store has the file that keeps it out of git's sight.
func (f *Folder) IsIgnored() bool { return f.Has(ignoreFile) }

// Names lists the folder, in no order.
func (f *Folder) Names() ([]string, error) { return fsutil.Names(f.root, ".") }

// Read returns a file's bytes. It fails with [protocol.ErrTooLarge] for one
// that cannot be within the limits, and with [ErrLink] for a link.
func (f *Folder) Read(name string) ([]byte, error) {
	data, err := fsutil.ReadFile(f.root, name, MaxFileBytes)
	if errors.Is(err, fsutil.ErrTooLarge) {
		return nil, fmt.Errorf("%w: the limit is %d MiB", protocol.ErrTooLarge, protocol.MaxBytes>>20)
	}
	return data, err
}

// Load reads and parses a file, and returns its bytes too.
func (f *Folder) Load(name string) (*protocol.Snapshot, []byte, error) {
	data, err := f.Read(name)
	if err != nil {
		return nil, nil, err
	}
	snap, err := protocol.Parse(data)
	return snap, data, err
}

// openState opens the .state folder, or fails with [fs.ErrNotExist], also for a nil folder.
func (f *Folder) openState() (*os.Root, error) {
	if f == nil {
		return nil, fs.ErrNotExist
	}
	if info, err := f.root.Lstat(StateDir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a link or a file, not a folder; remove it", f.Path(StateDir))
	}
	return f.root.OpenRoot(StateDir)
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
func (f *Folder) ReadFingerprints(name string) ([]byte, error) {
	return fsutil.ReadFile(f.root, name, maxFingerprintsBytes)
}

// makeFolder creates the store at dir with the files that fill puts in it. The folder
// appears whole or not at all; if another process makes it first, that one stands.
func makeFolder(dir string, fill func(*Folder) error) error {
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
	entries, _ := os.ReadDir(filepath.Dir(dir))
	for _, entry := range entries {
		if fsutil.IsTemp(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(dir), entry.Name()))
		}
	}
	return nil
}

func fillNew(dir string, fill func(*Folder) error) error {
	f, err := OpenFolder(dir)
	if err != nil {
		return err
	}
	defer f.Close()

	if err := f.createIfAbsent(ignoreFile, []byte(ignoreAll)); err != nil {
		return err
	}
	return errors.Join(fill(f), f.sync())
}

// filePerm follows the folder's permissions, and so the user's umask or choice.
func (f *Folder) filePerm() fs.FileMode {
	info, err := f.root.Stat(".")
	if err != nil {
		return 0o600
	}
	return info.Mode().Perm()&0o666 | 0o600
}

// createIfAbsent succeeds also if another process has just created the file.
func (f *Folder) createIfAbsent(name string, data []byte) error {
	if err := fsutil.Create(f.root, name, data, f.filePerm()); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// makeState opens the .state folder, and creates it if it is missing. The folder
// gets a .gitignore of its own, for the day that the snapshots are committed.
func (f *Folder) makeState() (*os.Root, error) {
	if !f.Has(StateDir) {
		if err := fsutil.MakeFolders(f.root, StateDir, 0o700); err != nil {
			return nil, err
		}
	}
	state, err := f.openState()
	if err != nil {
		return nil, err
	}

	ignore := filepath.Join(StateDir, ignoreFile)
	if f.Has(ignore) {
		return state, nil
	}
	// A failure does not matter if another process has written the file meanwhile.
	if err := fsutil.Put(state, ignoreFile, []byte(ignoreAll), 0o600); err != nil && !f.Has(ignore) {
		state.Close()
		return nil, err
	}
	return state, nil
}

// lock takes the lock that every change to the store is made under.
func (f *Folder) lock(ctx context.Context) (unlock func(), err error) {
	state, err := f.makeState()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	return fsutil.Lock(ctx, state, "lock")
}

// add creates a snapshot, or fails with [fs.ErrExist]. Its modification time
// is set to written, which orders snapshots of one instant.
func (f *Folder) add(id string, data []byte, written time.Time) error {
	if err := fsutil.Create(f.root, id+".md", data, f.filePerm()); err != nil {
		return err
	}
	// If this fails, the time that the system gave the file serves.
	_ = f.root.Chtimes(id+".md", time.Time{}, written)
	return nil
}

func (f *Folder) replace(name string, data []byte) error {
	return fsutil.Put(f.root, name, data, f.filePerm())
}

// setLatest makes latest.md hold data, or removes it if data is nil. It syncs the folder.
func (f *Folder) setLatest(data []byte) (err error) {
	if data == nil {
		err = f.remove(protocol.LatestName)
	} else if old, readErr := f.Read(protocol.LatestName); readErr != nil || !bytes.Equal(old, data) {
		err = f.replace(protocol.LatestName, data)
	}
	return errors.Join(err, f.sync())
}

// remove deletes files, as far as they are there.
func (f *Folder) remove(names ...string) (failures error) {
	for _, name := range names {
		if err := f.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// sync makes the names that were added or removed durable.
func (f *Folder) sync() error { return fsutil.SyncDir(f.root, ".") }
