package fsutil_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const (
	lockName = "lock"
	// holderVar names a folder. If it is set, this program holds the lock there and runs no tests.
	holderVar = "HANDOFF_TEST_HOLD_LOCK"
)

func TestMain(m *testing.M) {
	dir := os.Getenv(holderVar)
	if dir == "" {
		testenv.Main(m)
		return
	}
	if err := holdLock(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// holdLock takes the lock in dir, prints a line, and holds it until standard input ends.
func holdLock(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	unlock, err := fsutil.Lock(context.Background(), root, lockName)
	if err != nil {
		return err
	}
	defer unlock()

	fmt.Println("locked")
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// startHolder returns another process that holds the lock in root.
func startHolder(t *testing.T, root *os.Root) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)

	holder := exec.CommandContext(t.Context(), self)
	holder.Env = append(os.Environ(), holderVar+"="+root.Name())
	holder.Stderr = os.Stderr
	_, err = holder.StdinPipe() // which stays open until the holder is waited for
	must(t, err)
	stdout, err := holder.StdoutPipe()
	must(t, err)
	must(t, holder.Start())

	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return holder
}

func mustLock(t *testing.T, root *os.Root) (unlock func()) {
	t.Helper()
	unlock, err := fsutil.Lock(t.Context(), root, lockName)
	must(t, err)
	return unlock
}

// expectHeld waits a moment for the lock, and expects to be waiting still when it cancels.
func expectHeld(t *testing.T, root *os.Root) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	time.AfterFunc(50*time.Millisecond, cancel)

	if _, err := fsutil.Lock(ctx, root, lockName); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want %v", err, context.Canceled)
	}
}

func TestLockHasOneHolderAtATime(t *testing.T) {
	root := newRoot(t)
	var holders atomic.Int32
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			unlock, err := fsutil.Lock(t.Context(), root, lockName)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()

			if n := holders.Add(1); n != 1 {
				t.Errorf("%d hold the lock", n)
			}
			time.Sleep(time.Millisecond)
			holders.Add(-1)
		})
	}
	group.Wait()
}

func TestACancelledWaitEndsAndDoesNotKeepTheLock(t *testing.T) {
	root := newRoot(t)
	unlock := mustLock(t, root)
	expectHeld(t, root)
	unlock()

	// The kernel now gives the lock to the wait that was cancelled.
	time.Sleep(50 * time.Millisecond)
	unlock = mustLock(t, root)
	unlock()
}

func TestLockEndsWithItsProcess(t *testing.T) {
	root := newRoot(t)
	holder := startHolder(t, root)
	expectHeld(t, root)

	must(t, holder.Process.Kill())
	_ = holder.Wait() // which only reports the kill

	unlock := mustLock(t, root)
	unlock()
}

func TestLockRefusesALinkThatLeadsOutOfTheRoot(t *testing.T) {
	root := newRoot(t)
	outside := newRoot(t, "file", "")
	symlink(t, root, filepath.Join(outside.Name(), "file"), lockName)

	if unlock, err := fsutil.Lock(t.Context(), root, lockName); err == nil {
		unlock()
		t.Error("the link was followed")
	}
}
