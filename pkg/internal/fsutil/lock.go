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

	path := filepath.Join(root.Name(), name)
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	if err := acquire(ctx, lock); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// acquire waits until it has the lock or ctx ends. It waits in the kernel,
// because many waiters that poll would starve the holder.
func acquire(ctx context.Context, lock *flock.Flock) error {
	result := make(chan error, 1)
	go func() { result <- lock.Lock() }()

	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		// The kernel's wait cannot be called off, so give the lock back once it comes.
		go func() {
			if err := <-result; err == nil {
				_ = lock.Unlock()
			}
		}()
		return context.Cause(ctx)
	}
}
