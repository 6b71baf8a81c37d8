// Package durable writes files so that a crash leaves the old content or the
// new, never a mix, and takes locks that end with their process.
//
// Every name is relative to an [os.Root], so no link leads a write out of it.
package durable

import (
	"errors"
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
)

const tempPrefix = ".handoff-tmp-"

// TempName returns a fresh name for a temporary file or folder beside name.
func TempName(name string) string {
	return filepath.Join(filepath.Dir(name), tempPrefix+strconv.FormatUint(rand.Uint64(), 36))
}

// IsTemp reports whether a file name is one of [TempName]'s. Such a file
// outlives its write only when the process was killed.
func IsTemp(base string) bool { return strings.HasPrefix(base, tempPrefix) }

// InTemp reports whether a slash-separated path is such a file or lies in such a folder.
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
	err := root.Link(temp, name)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		if _, err = root.Lstat(name); errors.Is(err, fs.ErrNotExist) {
			return Rename(root, temp, name)
		} else if err == nil {
			err = &fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}
		}
	}
	_ = root.Remove(temp) // a leftover is swept by the next writer
	return err
}

// Rename moves temp to name, and removes temp if it cannot.
func Rename(root *os.Root, temp, name string) error {
	err := root.Rename(temp, name)
	// Windows refuses while a reader or a virus scanner has the target open.
	for wait := time.Millisecond; err != nil && runtime.GOOS == "windows" && wait < time.Second; wait *= 2 {
		time.Sleep(wait)
		err = root.Rename(temp, name)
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

// Names lists a folder, in no order.
func Names(root *os.Root, dir string) ([]string, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}

// ErrTooLarge is [ReadFile]'s answer to a file past the limit.
var ErrTooLarge = errors.New("file is too large")

// ErrNotRegular is [ReadFile]'s answer to a link, a folder, a pipe or a device.
var ErrNotRegular = errors.New("not a regular file")

// ReadFile reads a regular file of at most limit bytes. It follows no link at
// name and never waits on a pipe.
func ReadFile(root *os.Root, name string, limit int64) ([]byte, error) {
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	case info.Size() > limit:
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	// The file may have been replaced since Lstat, so its size is only a hint.
	data := make([]byte, info.Size()+1)
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return data[:n], nil
	} else if err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(io.LimitReader(f, limit+1-int64(n)))
	if int64(n+len(rest)) > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return append(data, rest...), err
}

// WriteNew creates the file name and syncs it. A crash can leave it torn, so it
// is for a temporary name that the caller goes on to [Rename].
func WriteNew(root *os.Root, name string, data []byte, perm fs.FileMode) error {
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_ = f.Chmod(perm) // undoes the umask; file systems without modes refuse
	if _, err = f.Write(data); err == nil {
		err = Sync(f)
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = root.Remove(name)
	}
	return err
}

// Sync flushes a file to the disk, unless its file system cannot.
func Sync(f *os.File) error {
	err := f.Sync()
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, syscall.ENOTTY) {
		return nil
	}
	return err
}
