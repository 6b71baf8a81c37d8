package fsutil

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/djherbis/times"
)

// ErrTooLarge means that a file is larger than the limit given to [ReadFile].
var ErrTooLarge = errors.New("file is too large")

// ErrNotRegular means that what was to be read is a link, a folder, a pipe or a device.
var ErrNotRegular = errors.New("not a regular file")

// ReadFile reads a regular file of at most limit bytes. It follows no link at
// name and never waits on a pipe.
func ReadFile(root *os.Root, name string, limit int64) ([]byte, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrNotRegular}
	}
	return ReadRegular(new(bytes.Buffer), root, name, info.Size(), limit)
}

// ReadRegular is [ReadFile] for a caller that has seen a regular file of this size at name. It
// overwrites the buffer, which holds the result.
func ReadRegular(data *bytes.Buffer, root *os.Root, name string, size, limit int64) ([]byte, error) {
	if size > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}

	// With this flag, a pipe that has taken the file's place cannot hold up the opening.
	f, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	// The file may have been replaced since it was seen, so its size is only a hint.
	data.Reset()
	data.Grow(int(size) + bytes.MinRead)
	if _, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, err
	}
	if int64(data.Len()) > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return data.Bytes(), nil
}

// Names lists a folder, in no order. It fails with [fs.ErrNotExist] only if nothing has that name.
func Names(root *os.Root, dir string) ([]string, error) {
	f, err := root.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	names, err := f.Readdirnames(-1)
	// On Windows, this error would count as fs.ErrNotExist.
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, &fs.PathError{Op: "list", Path: dir, Err: errors.New("not a folder")}
	}
	return names, err
}

// Exists reports whether anything has a name.
func Exists(name string) (bool, error) {
	_, err := os.Lstat(name)
	if IsMissing(err) {
		return false, nil
	}
	return err == nil, err
}

// IsMissing reports whether an error says that nothing has a name, also where a file is in the place of a folder.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ChangeTime is when a file or its metadata last changed. Unlike the
// modification time it cannot be set back. It is zero where the system has none.
func ChangeTime(info fs.FileInfo) time.Time {
	if all := times.Get(info); all.HasChangeTime() {
		return all.ChangeTime()
	}
	return time.Time{}
}

// Sum returns the SHA-256 hash of some content, in hexadecimal.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Parallel returns the results of job for 0 to n-1, in that order. The job must be
// safe for concurrent use. A few jobs are done on the caller's goroutine alone.
func Parallel[T any](n int, job func(i int) T) []T {
	const jobsPerHelper = 64

	results := make([]T, n)
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
			results[i] = job(i)
		}
	}

	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, n/jobsPerHelper) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return results
}
