package records

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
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
	return errors.Join(state.RemoveAll(gone), state.Rename(localDir, gone), state.RemoveAll(gone))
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
