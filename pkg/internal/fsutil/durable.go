// Package fsutil has what any part needs of the disk. It writes files so that a crash leaves the old
// content or the new, takes locks, and knows the ways in which one path can be written.
package fsutil

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const tempPrefix = ".handoff-tmp-"

// TempName returns a fresh name for a temporary file or folder beside name.
func TempName(name string) string {
	return filepath.Join(filepath.Dir(name), tempPrefix+strconv.FormatUint(rand.Uint64(), 36))
}

// IsTemp reports whether a file name is one of [TempName]'s. Such a file outlives its write only
// when the process was killed or could not remove it, and the next writer removes it then.
func IsTemp(base string) bool { return strings.HasPrefix(base, tempPrefix) }

// InTemp reports whether any part of a slash-separated path is one of [TempName]'s names.
func InTemp(path string) bool { return IsTemp(path) || strings.Contains(path, "/"+tempPrefix) }

// Put puts data at name, in place of any file or link there, with exactly the
// permissions perm. The caller makes the new name durable with [SyncDir].
func Put(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	temp := TempName(name)
	if err := WriteNew(root, temp, data, perm); err != nil {
		return err
	}
	return Rename(root, temp, name)
}

// Create puts data at name, or fails with [fs.ErrExist] if the name is taken.
// Without hard links the check and the rename are two steps, so writers that
// may race hold a [Lock]. As with [Put], the caller syncs the folder.
func Create(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	temp := TempName(name)
	if err := WriteNew(root, temp, data, perm); err != nil {
		return err
	}

	// A link, unlike a rename, never replaces its target.
	err := root.Link(temp, name)
	if err != nil && !errors.Is(err, fs.ErrExist) { // which is taken to mean that there are no hard links
		if _, err = root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return Rename(root, temp, name)
		}
		if err == nil {
			err = &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
		}
	}
	_ = root.Remove(temp)
	return err
}

// WriteNew creates the file name with exactly the permissions perm, and syncs it.
// A crash can leave it half written, so it is for a temporary name that the
// caller goes on to [Rename].
func WriteNew(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	return CopyNew(root, name, bytes.NewReader(data), perm)
}

// CopyNew is [WriteNew] for content that is not in memory.
func CopyNew(root *os.Root, name string, content io.Reader, perm fs.FileMode) error {
	f, err := OpenFile(root, name, os.O_WRONLY|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_ = f.Chmod(perm) // undoes the umask; file systems without modes refuse

	if _, err = io.Copy(f, content); err == nil {
		err = Sync(f)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = root.Remove(name)
	}
	return err
}

// Rename moves temp to name, and removes temp if it cannot.
func Rename(root *os.Root, temp, name string) error {
	err := root.Rename(temp, name)
	if runtime.GOOS == "windows" {
		// Windows refuses while the target is read-only, or a reader or a virus scanner has it open.
		for wait := time.Millisecond; err != nil && wait < time.Second; wait *= 2 {
			if info, err := root.Lstat(name); err == nil && info.Mode().IsRegular() {
				_ = root.Chmod(name, 0o666)
			}
			time.Sleep(wait)
			err = root.Rename(temp, name)
		}
	}

	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}

// SyncDir makes the names in a folder durable, where the system can.
func SyncDir(root *os.Root, dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := root.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(Sync(f), f.Close())
}

// Sync flushes a file to the disk. On a file system that cannot, it does nothing.
func Sync(f *os.File) error {
	err := f.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENOTTY) {
		return nil
	}
	return err
}

// GiveBack gives what root has just made to the owner of the folder that it is in. Otherwise one
// run in a container would lock the project's owner out. For any other user it does nothing, and
// so it does on a file system that refuses.
func GiveBack(root *os.Root, name string) {
	if os.Geteuid() != 0 {
		return
	}
	if folder, err := root.Stat(filepath.Dir(name)); err == nil {
		if user, group := OwnerOf(folder); user != 0 {
			_ = root.Lchown(name, user, group)
		}
	}
}

// MakeFolders makes a folder and those above it, as far as they are missing, and calls [GiveBack] on each.
func MakeFolders(root *os.Root, dir string, perm fs.FileMode) error {
	err := root.Mkdir(dir, perm)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != "." {
		if err := MakeFolders(root, parent, perm); err != nil {
			return err
		}
		err = root.Mkdir(dir, perm)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		GiveBack(root, dir)
	}
	return err
}

// MakeFolder is [MakeFolders] for a full path whose parent exists.
func MakeFolder(path string, perm fs.FileMode) error {
	parent, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer parent.Close()
	return MakeFolders(parent, filepath.Base(path), perm)
}

// OpenFile is [os.Root.OpenFile] for flags that may create the file. It calls [GiveBack] on that.
func OpenFile(root *os.Root, name string, flag int, perm fs.FileMode) (*os.File, error) {
	f, err := root.OpenFile(name, flag|os.O_CREATE, perm)
	if err == nil {
		GiveBack(root, name)
	}
	return f, err
}

// lockTimeout bounds the wait for a lock that another process holds.
const lockTimeout = time.Minute

// Lock takes an exclusive lock on the file name, which it creates if need be. It
// waits for another holder until ctx ends, and at most for a minute.
//
// The system releases the lock when the process ends, however it ends, so the
// file's existence does not mean that the lock is held.
func Lock(ctx context.Context, root *os.Root, name string) (unlock func(), err error) {
	// flock opens by path, so first let the root refuse a link that leads out.
	// Opening for writing also tells the caller now that the folder is read-only.
	f, err := OpenFile(root, name, os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout,
		fmt.Errorf("another handoff process has held it for %s; end that process and try again", lockTimeout))
	defer cancel()

	// The wait is in the kernel, because many waiters that poll would starve the holder.
	lock := flock.New(filepath.Join(root.Name(), name), flock.SetFlag(os.O_RDWR))
	result := make(chan error)
	go func() {
		select {
		case result <- lock.Lock():
		case <-ctx.Done(): // that wait cannot be called off, so give the lock back once it has come
			_ = lock.Unlock()
		}
	}()
	select {
	case err = <-result:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}
