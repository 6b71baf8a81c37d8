package durable

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// ErrTooLarge means that a file is larger than the limit given to [ReadFile].
var ErrTooLarge = errors.New("file is too large")

// ErrNotRegular means that [ReadFile] met a link, a folder, a pipe or a device.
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
	if info.Size() > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}

	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()

	// The file may have been replaced since Lstat, so its size is only a hint.
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	size, err := content.ReadFrom(io.LimitReader(f, limit+1))
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, &fs.PathError{Op: "read", Path: name, Err: ErrTooLarge}
	}
	return content.Bytes(), nil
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
