package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

const (
	lockName = "install.lock"
	// maxLockAttempts ends the attempts where the error is not a passing one, as
	// when the state folder is a link that leads nowhere.
	maxLockAttempts = 100
)

// lockState takes the lock in the state folder dir, and returns the folders
// that it had to create for that.
//
// A run that leaves nothing installed removes the lock's file and the folders
// around it. No lock can guard the steps that lead to the lock itself, so any of
// them may be undone by that run, and they then start again from the first.
func lockState(ctx context.Context, dir string) (unlock func(), created []string, err error) {
	for range maxLockAttempts {
		created = appendNew(created, missingFolders(dir)...)
		unlock, err = tryLock(ctx, dir)
		if !removedMeanwhile(err) {
			break
		}
	}
	return unlock, created, err
}

// removedMeanwhile reports whether an error of [tryLock] can come from another
// run's removal of the lock or of a folder. That shows as "file exists" too:
// [os.MkdirAll] returns it for a folder that it could not create because it was
// there, and that is gone when it looks again.
func removedMeanwhile(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist)
}

// tryLock creates the folder and the lock's file, and waits for the lock. It
// fails with [fs.ErrNotExist] if the file that it locked has been removed, since
// another run may by then hold a new file of that name.
func tryLock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, privateFolderMode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	// While the file is open, no new file can take over its identity.
	file, err := root.OpenFile(lockName, os.O_RDWR|os.O_CREATE, privateFileMode)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	unlock, err = fsutil.Lock(ctx, root, lockName)
	if err != nil {
		return nil, err
	}

	if err := checkStillNamed(file, filepath.Join(dir, lockName)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// checkStillNamed fails with [fs.ErrNotExist] if path no longer leads to an open file.
func checkStillNamed(file *os.File, path string) error {
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	current, err := os.Stat(path)
	if err == nil && !os.SameFile(opened, current) {
		return fs.ErrNotExist
	}
	return err
}
