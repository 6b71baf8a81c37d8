//go:build linux || darwin

package fsutil_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

func TestPermissionsAreExactWhateverTheUmask(t *testing.T) {
	const perm fs.FileMode = 0o664
	root := newRoot(t, "replaced", "old")
	usual := syscall.Umask(0o077)
	defer syscall.Umask(usual)

	must(t, fsutil.Put(root, "replaced", nil, perm))
	must(t, fsutil.Create(root, "created", nil, perm))

	for _, name := range []string{"replaced", "created"} {
		info, err := root.Stat(name)
		must(t, err)
		if info.Mode() != perm {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode(), perm)
		}
	}
}

// The pipe has no writer, so opening it would block for ever.
func TestReadFileDoesNotWaitOnAPipe(t *testing.T) {
	root := newRoot(t)
	must(t, syscall.Mkfifo(filepath.Join(root.Name(), "pipe"), 0o600))

	if _, err := fsutil.ReadFile(root, "pipe", 100); !errors.Is(err, fsutil.ErrNotRegular) {
		t.Errorf("got %v, want %v", err, fsutil.ErrNotRegular)
	}
}
