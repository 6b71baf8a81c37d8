package vault

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// Writer changes the records of one place, and holds its lock until End.
type Writer struct {
	*places
	// Moved are the snapshots whose commits are to be kept, of the records that Begin has moved to the vault.
	Moved []string

	// place is the one that it changes.
	place  *place
	unlock func()
	// vaultErr says why the place is not the vault, if there is one.
	vaultErr error
}

// Begin locks the vault and moves any local records into it or, if the vault
// cannot be written, locks the local place. A caller that also needs the store's
// lock must have taken that first.
func (r *Records) Begin(ctx context.Context) (*Writer, error) {
	for _, p := range r.all() {
		p.forget()
	}
	w := &Writer{places: r.places}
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

// writable returns the local place, if there is one, and then the vault, if the writer has it.
func (w *Writer) writable() []*place {
	if w.HasVault() {
		return w.all()
	}
	return []*place{w.place}
}

func (w *Writer) beginVault(ctx context.Context) (err error) {
	if w.vault == nil {
		if err := fsutil.MakeFolder(w.Vault, 0o700); err != nil {
			return err
		}
		if w.vault, err = w.newPlace(os.OpenRoot(w.Vault)); err != nil {
			return err
		}
	}
	if w.unlock, err = fsutil.Lock(ctx, w.vault.root, "lock"); err != nil {
		return err
	}
	if err := w.takeOver(w.vault); err != nil {
		w.unlock()
		return err
	}
	return nil
}

func (w *Writer) beginLocal(ctx context.Context) error {
	state, unlock, err := w.lockLocal(ctx, w.MakeState)
	if err != nil {
		return err
	}
	defer state.Close()

	w.unlock = unlock
	err = errors.Join(fsutil.MakeFolders(state, localDir, 0o700), w.reopenLocal(state))
	if err == nil {
		err = w.takeOver(w.local)
	}
	if err != nil {
		unlock()
	}
	return err
}

// lockLocal opens the .state folder, if that can be trusted, and locks the local place in it.
func (w *Writer) lockLocal(ctx context.Context, open func() (*os.Root, error)) (*os.Root, func(), error) {
	if err := w.TrustState(ctx); err != nil {
		return nil, nil, err
	}
	state, err := open()
	if err != nil {
		return nil, nil, err
	}
	unlock, err := fsutil.Lock(ctx, state, localDir+".lock")
	if err != nil {
		state.Close()
		return nil, nil, err
	}
	return state, unlock, nil
}

// reopenLocal must follow each lock of the local place, as another process may
// have moved it to the vault meanwhile.
func (w *Writer) reopenLocal(state *os.Root) (err error) {
	if w.local != nil {
		w.local.root.Close()
	}
	w.local, err = w.newPlace(state.OpenRoot(localDir))
	return err
}

// takeOver makes a locked place the writer's. It clears what a killed writer left, and marks a new
// place with its version.
func (w *Writer) takeOver(p *place) error {
	w.place = p
	marked, err := p.checkVersion()
	if err != nil {
		return err
	}

	leftovers, _ := p.list(tempDir)
	for _, name := range leftovers {
		if err := p.root.RemoveAll(filepath.Join(tempDir, name)); err != nil {
			return err
		}
	}

	if marked {
		return nil
	}
	return p.commit(file{name: versionFile, data: []byte(strconv.Itoa(formatVersion) + "\n")})
}

// MakeBackupFolder makes a new folder for the files that a forced restore
// replaces. Nothing prunes, moves or deletes it, as what it holds may exist
// nowhere else. For that reason it is beside the local place, and not in it.
func (w *Writer) MakeBackupFolder() (*os.Root, error) {
	parent := w.place.root
	if !w.HasVault() {
		state, err := w.MakeState()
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

// moveLocalToVault needs the vault's lock. It copies everything before it removes
// anything, and doing it twice gives the same result, so it may be cut short at
// any point.
func (w *Writer) moveLocalToVault(ctx context.Context) error {
	if w.local == nil {
		return nil
	}
	state, unlock, err := w.lockLocal(ctx, w.OpenState)
	if err != nil {
		return err
	}
	defer state.Close()
	defer unlock()
	if err := w.reopenLocal(state); err != nil {
		return err
	}

	if len(w.clashingIDs()) > 0 {
		return errors.New("the vault has another worktree's snapshot under the same id")
	}
	if err := w.copyLocal(); err != nil {
		return err
	}
	return w.removeLocal(state)
}

// copyLocal copies each kind of record after those that it relies on.
func (w *Writer) copyLocal() error {
	dirs := []string{
		objectsDir, savedDir, statesDir, commitsDir, lackingDir, earlierDir, copiesDir,
		pickupsDir, heldDir, archivedDir, unarchivedDir, onBranchDir, sentDir, stayedDir, rootsDir, undoDir,
	}
	for _, dir := range dirs {
		err := fs.WalkDir(w.local.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			return w.copyLocalFile(dir, filepath.FromSlash(name), entry)
		})
		if isFailure(err) {
			return err
		}
	}
	return nil
}

func (w *Writer) copyLocalFile(dir, name string, entry fs.DirEntry) error {
	data, readErr := w.local.readFile(name)
	info, statErr := entry.Info()
	if err := cmp.Or(readErr, statErr); err != nil {
		return err
	}

	switch dir {
	case commitsDir:
		w.Moved = append(w.Moved, entry.Name())
	case pickupsDir:
		return w.place.appendPickups(entry.Name(), bytes.TrimSpace(data))
	case archivedDir:
		return w.archive(info.ModTime(), []string{entry.Name()}, data)
	case unarchivedDir:
		return w.Unarchive(entry.Name())
	case copiesDir:
		return w.place.commit(w.copyFile(entry.Name(), data, info.ModTime()))
	}
	return w.place.commit(file{name: name, data: data})
}

// removeLocal ends the local place for readers with one rename, and only then
// takes it apart.
func (w *Writer) removeLocal(state *os.Root) error {
	const moved = localDir + ".moved"
	w.local.root.Close()
	w.local = nil

	if err := errors.Join(state.RemoveAll(moved), state.Rename(localDir, moved)); err != nil {
		// Windows refuses while a folder in it is open. What stays must stay in reach of a delete.
		_ = w.reopenLocal(state)
		return err
	}
	return state.RemoveAll(moved)
}

// clashingIDs lists the ids of local snapshots that stand for different ones in
// the vault, as when two worktrees chose one id without seeing each other.
func (w *Writer) clashingIDs() (ids []string) {
	if w.local == nil || w.vault == nil {
		return nil
	}
	owners := w.vault.names(copiesDir)
	localCopies, _ := fs.Glob(w.local.root.FS(), copiesDir+"/*/*.md")
	for _, localCopy := range localCopies {
		name := path.Base(localCopy)
		for _, owner := range owners {
			theirs := w.vault.read(filepath.Join(copiesDir, owner, name))
			if theirs != nil && owner != w.Owner && !bytes.Equal(theirs, w.local.read(filepath.FromSlash(localCopy))) {
				ids = append(ids, strings.TrimSuffix(name, ".md"))
				break
			}
		}
	}
	return ids
}
