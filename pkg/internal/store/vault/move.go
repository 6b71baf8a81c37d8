package vault

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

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
		pickupsDir, heldDir, archivedDir, unarchivedDir, onBranchDir, sentDir, rootsDir,
	}
	for _, dir := range dirs {
		err := fs.WalkDir(w.local.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			return w.copyLocalFile(dir, name, entry)
		})
		if isFailure(err) {
			return err
		}
	}
	return nil
}

func (w *Writer) copyLocalFile(dir, name string, entry fs.DirEntry) error {
	data, err := w.local.readFile(filepath.FromSlash(name))
	if err != nil {
		return err
	}

	info, err := entry.Info()
	if err != nil {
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
	return w.place.commit(file{name: filepath.FromSlash(name), data: data})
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
