// Package fsutil has what any part needs of the disk. It writes files so that a crash leaves the old
// content or the new, takes locks, and knows the ways in which one path can be written.
package fsutil

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const tempPrefix = ".handoff-tmp-"

// TempName returns a fresh name for a temporary file or folder beside name.
func TempName(name string) string {
	return filepath.Join(filepath.Dir(name), tempPrefix+strconv.FormatUint(rand.Uint64(), 36))
}

// IsTemp reports whether a file name is one of [TempName]'s. Such a file
// outlives its write only when the process was killed.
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
	if err == nil || errors.Is(err, fs.ErrExist) {
		discard(root, temp)
		return err
	}

	// Any other failure is taken to mean that the file system has no hard links.
	if err := checkFree(root, name); err != nil {
		discard(root, temp)
		return err
	}
	return Rename(root, temp, name)
}

// checkFree fails with [fs.ErrExist] if anything is at name, even a broken link.
func checkFree(root *os.Root, name string) error {
	_, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
}

// WriteNew creates the file name with exactly the permissions perm, and syncs it.
// A crash can leave it half written, so it is for a temporary name that the
// caller goes on to [Rename].
func WriteNew(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	f, err := OpenFile(root, name, os.O_WRONLY|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_ = f.Chmod(perm) // undoes the umask; file systems without modes refuse

	writeErr := writeAndSync(f, data)
	if err := errors.Join(writeErr, f.Close()); err != nil {
		discard(root, name)
		return err
	}
	return nil
}

func writeAndSync(f *os.File, data []byte) error {
	if _, err := f.Write(data); err != nil {
		return err
	}
	return Sync(f)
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
		discard(root, temp)
	}
	return err
}

// discard removes a temporary file. It ignores a failure, as the next writer
// removes what is left over.
func discard(root *os.Root, temp string) { _ = root.Remove(temp) }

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
	unsupported := errors.Is(err, errors.ErrUnsupported) ||
		errors.Is(err, syscall.EINVAL) ||
		errors.Is(err, syscall.ENOTTY)
	if unsupported {
		return nil
	}
	return err
}
