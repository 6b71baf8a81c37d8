package durable

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPatience = time.Minute

// Lock takes an exclusive lock on the file name, which it creates if need be.
// The system releases the lock when the process ends, however it ends, and the
// file itself means nothing.
func Lock(ctx context.Context, root *os.Root, name string) (unlock func(), err error) {
	// flock opens by path, so first let the root refuse a link that leads out.
	// Opening for writing also tells the caller now that the folder is read-only.
	f, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := f.Close(); err != nil {
		return nil, err
	}
	path := filepath.Join(root.Name(), name)
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	// Waiting in the kernel, not polling, keeps many waiters from starving the holder.
	locked := make(chan error, 1)
	go func() { locked <- lock.Lock() }()
	wait, cancel := context.WithTimeoutCause(ctx, lockPatience,
		fmt.Errorf("another handoff process has held it for %s; end that process and try again", lockPatience))
	defer cancel()
	select {
	case err = <-locked:
	case <-wait.Done():
		err = context.Cause(wait)
		go func() {
			if <-locked == nil {
				_ = lock.Unlock()
			}
		}()
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
