package records

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// absorbLocal moves the local records into the vault. It copies everything
// before it removes anything, and doing it twice gives the same result, so it
// may be cut short at any point.
func (w *Writer) absorbLocal(ctx context.Context) error {
	if w.local == nil {
		return nil
	}
	unlock, err := w.lockLocal(ctx, false)
	if err != nil {
		return err
	}
	defer unlock()
	if len(w.namesakes()) > 0 {
		return errors.New("the vault has another worktree's snapshot under the same id")
	}
	for _, dir := range []string{objectsDir, savedDir, statesDir, copiesDir, pickupsDir, archivedDir, unarchivedDir} {
		err := fs.WalkDir(w.local.FS(), dir, func(name string, d fs.DirEntry, err error) error {
			if err != nil || !d.Type().IsRegular() {
				return err
			}
			return w.absorb(dir, name, d)
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	state, err := w.Config.State(false)
	if err != nil {
		return err
	}
	defer state.Close()
	w.local.Close()
	w.local, w.marks = nil, nil
	// One rename ends the place for readers; only then is it taken apart.
	const gone = localDir + ".moved"
	if err := errors.Join(state.RemoveAll(gone), state.Rename(localDir, gone)); err != nil {
		// Windows refuses while a folder in it is open. What stays must stay in reach of a delete.
		w.local, _ = state.OpenRoot(localDir)
		return err
	}
	return state.RemoveAll(gone)
}

// namesakes lists the ids of local snapshots that stand for different ones in
// the vault, as when two worktrees chose one id without seeing each other.
func (w *Writer) namesakes() (ids []string) {
	if w.local == nil || w.vault == nil {
		return nil
	}
	owners, _ := durable.Names(w.vault, copiesDir)
	paths, _ := fs.Glob(w.local.FS(), copiesDir+"/*/*.md")
	for _, name := range paths {
		if slices.ContainsFunc(owners, func(owner string) bool {
			theirs, err := durable.ReadFile(w.vault, filepath.Join(copiesDir, owner, path.Base(name)), maxStateBytes)
			if err != nil || owner == w.Owner {
				return false
			}
			ours, _ := durable.ReadFile(w.local, filepath.FromSlash(name), maxStateBytes)
			return !bytes.Equal(ours, theirs)
		}) {
			ids = append(ids, strings.TrimSuffix(path.Base(name), ".md"))
		}
	}
	return ids
}

func (w *Writer) absorb(dir, name string, d fs.DirEntry) error {
	data, err := durable.ReadFile(w.local, filepath.FromSlash(name), maxStateBytes)
	if err != nil {
		return err
	}
	switch base := path.Base(name); dir {
	case pickupsDir:
		return w.appendPickups(base, []byte(strings.TrimSpace(string(data))))
	case archivedDir, unarchivedDir:
		return w.SetArchived(dir == archivedDir, base)
	case copiesDir:
		info, err := d.Info()
		if err != nil {
			return err
		}
		return w.commit(w.copyFile(base, data, info.ModTime()))
	}
	return w.commit(file{name: filepath.FromSlash(name), data: data})
}
