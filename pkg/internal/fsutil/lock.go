package fsutil

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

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
