package transfer

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// outputFile is the file that a bundle or an export goes to.
type outputFile struct {
	path string
	// isOurs reports whether a file that is there already may be replaced, and kind words what such a file is.
	isOurs func(io.Reader) bool
	kind   string
}

// check fails unless the folder exists, and the path is free, an empty file or one of ours.
func (o outputFile) check() error {
	info, err := os.Lstat(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Dir(o.path)); err != nil {
			return noOutputFolder(err)
		}
		return nil
	}
	if err != nil {
		return err
	}

	if info.Mode().IsRegular() {
		if file, err := os.Open(o.path); err == nil {
			defer file.Close()
			if info.Size() == 0 || o.isOurs(file) {
				return nil
			}
		}
	}
	return message.Refused(codes.OutputExists, "%s exists and is not %s", o.path, o.kind).
		WithRemedy("give --output another name")
}

func noOutputFolder(err error) error {
	return message.Environment(codes.IO, "%w", err).WithRemedy("make that folder, or give --output another")
}

// write checks the path and puts content there. The file appears whole or not at all, and only its owner can read it.
func (o outputFile) write(content io.Reader) error {
	dir, err := os.OpenRoot(filepath.Dir(o.path))
	if err != nil {
		return noOutputFolder(err)
	}
	defer dir.Close()
	if err := o.check(); err != nil {
		return err
	}

	name := filepath.Base(o.path)
	tempName := fsutil.TempName(name)
	temp, err := fsutil.OpenFile(dir, tempName, os.O_WRONLY|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(temp, content)

	// Another file may have appeared at the path meanwhile.
	if err := errors.Join(copyErr, fsutil.Sync(temp), temp.Close(), o.check()); err != nil {
		_ = dir.Remove(tempName)
		return err
	}
	if err := fsutil.Rename(dir, tempName, name); err != nil {
		return err
	}
	return fsutil.SyncDir(dir, ".")
}
