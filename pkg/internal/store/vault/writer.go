package vault

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// Writer changes the records of one place, and holds its lock until End.
type Writer struct {
	*Records
	// Moved are the snapshots whose commits are to be kept, of the records that Begin has moved to the vault.
	Moved []string

	place  *os.Root
	unlock func()
	// vaultErr says why the place is not the vault, if there is one.
	vaultErr error
}

// Begin locks the vault and moves any local records into it or, if the vault
// cannot be written, locks the local place. A caller that also needs the store's
// lock must have taken that first.
func (r *Records) Begin(ctx context.Context) (*Writer, error) {
	r.marks = nil
	w := &Writer{Records: r}
	if r.Vault != "" {
		w.vaultErr = w.beginVault(ctx)
		if w.vaultErr == nil {
			// What cannot be moved now is still read where it is.
			_ = w.moveLocalToVault(ctx)
			return w, nil
		}
	}

	// A vault that was given up on is not one that cannot be written.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := w.beginLocal(ctx); err != nil {
		return nil, errors.Join(w.vaultErr, err)
	}
	return w, nil
}

// End releases the lock.
func (w *Writer) End() { w.unlock() }

// VaultFailed reports whether the writer had to use the local place though there
// is a repository.
func (w *Writer) VaultFailed() bool { return w.vaultErr != nil }

// HasVault reports whether the writer changes the vault, and not the local place.
func (w *Writer) HasVault() bool { return w.place == w.vault }

// writablePlaces returns the local place, if there is one, and then the vault, if
// the writer has it.
func (w *Writer) writablePlaces() []*os.Root {
	if w.HasVault() {
		return w.places()
	}
	return []*os.Root{w.place}
}

func (w *Writer) beginVault(ctx context.Context) error {
	if w.vault == nil {
		if err := w.makeVault(); err != nil {
			return err
		}
	}
	unlock, err := fsutil.Lock(ctx, w.vault, "lock")
	if err != nil {
		return err
	}
	return w.takeOver(w.vault, unlock)
}

func (r *Records) makeVault() error {
	if err := fsutil.MakeFolder(r.Vault, 0o700); err != nil {
		return err
	}
	vault, err := os.OpenRoot(r.Vault)
	if err != nil {
		return err
	}
	if _, err := checkVersion(vault); err != nil {
		vault.Close()
		return err
	}
	r.vault = vault
	return nil
}

func (w *Writer) beginLocal(ctx context.Context) error {
	if err := w.StateFolder.TrustState(ctx); err != nil {
		return err
	}
	state, err := w.StateFolder.MakeState()
	if err != nil {
		return err
	}
	defer state.Close()

	unlock, err := lockLocal(ctx, state)
	if err != nil {
		return err
	}
	if err := errors.Join(fsutil.MakeFolders(state, localDir, 0o700), w.reopenLocal(state)); err != nil {
		unlock()
		return err
	}
	return w.takeOver(w.local, unlock)
}

func lockLocal(ctx context.Context, state *os.Root) (unlock func(), err error) {
	return fsutil.Lock(ctx, state, localDir+".lock")
}

// reopenLocal must follow each lock of the local place, as another process may
// have moved it to the vault meanwhile.
func (r *Records) reopenLocal(state *os.Root) (err error) {
	if r.local != nil {
		r.local.Close()
	}
	r.local, err = state.OpenRoot(localDir)
	return err
}

// takeOver makes a locked place the writer's. If that fails, it unlocks it.
func (w *Writer) takeOver(place *os.Root, unlock func()) error {
	w.place = place
	w.unlock = unlock
	if err := w.prepare(); err != nil {
		unlock()
		return err
	}
	return nil
}

// prepare clears what a killed writer left, and marks a new place with its version.
func (w *Writer) prepare() error {
	marked, err := checkVersion(w.place)
	if err != nil {
		return err
	}

	leftovers, _ := fsutil.Names(w.place, tempDir)
	for _, name := range leftovers {
		if err := w.place.RemoveAll(filepath.Join(tempDir, name)); err != nil {
			return err
		}
	}

	if marked {
		return nil
	}
	return w.commit(file{name: versionFile, data: []byte(strconv.Itoa(Version) + "\n")})
}

// MakeBackupFolder makes a new folder for the files that a forced restore
// replaces. Nothing prunes, moves or deletes it, as what it holds may exist
// nowhere else. For that reason it is beside the local place, and not in it.
func (w *Writer) MakeBackupFolder() (*os.Root, error) {
	parent := w.place
	if !w.HasVault() {
		state, err := w.StateFolder.MakeState()
		if err != nil {
			return nil, err
		}
		defer state.Close()
		parent = state
	}

	dir := filepath.Join(backupsDir, time.Now().UTC().Format("20060102-150405.000000000"))
	if err := fsutil.MakeFolders(parent, dir, 0o700); err != nil {
		return nil, err
	}
	return parent.OpenRoot(dir)
}
