package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// CanDelete returns an error if a record of the snapshot is out of the writer's reach.
func (w *Writer) CanDelete(id string) error {
	if errors.Is(w.vaultErr, ErrNewer) || (w.vault == nil && w.vaultIsUnread) {
		return w.vaultErr
	}
	if w.vault == nil || w.HasVault() {
		return nil
	}
	names, err := recordNames(w.vault, id)
	for _, name := range names {
		if _, err := w.vault.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("its records in %s cannot be removed: %w", w.Vault, w.vaultErr)
		}
	}
	return err
}

// Delete removes every record of the snapshots. What the vault has of another
// worktree's snapshot under the same id stays.
func (w *Writer) Delete(ids []string) (err error) {
	w.marks = nil
	clashing := w.clashingIDs()
	for _, place := range w.writablePlaces() {
		ours := ids
		if place == w.vault {
			ours = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(clashing, id) })
		}
		err = errors.Join(err, deleteFrom(place, ours))
	}
	return err
}

// deleteFrom removes the saved work first and the copies last. While a copy is
// there its id can be found, so a delete that was cut short can be repeated.
func deleteFrom(place *os.Root, ids []string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, removeIfPresent(place, statePath(savedDir, id)))
	}
	err = errors.Join(err, removeUnusedObjects(place), removeHolds(place, ids))
	for _, id := range ids {
		names, listErr := recordNames(place, id)
		err = errors.Join(err, listErr, place.RemoveAll(filepath.Join(earlierDir, id)))
		for _, name := range names {
			err = errors.Join(err, removeIfPresent(place, name))
		}
	}
	return err
}

// recordNames lists every name that a snapshot's records may have, its copies last.
func recordNames(place *os.Root, id string) ([]string, error) {
	names := []string{
		statePath(savedDir, id),
		statePath(statesDir, id),
		filepath.Join(pickupsDir, id),
		filepath.Join(archivedDir, id),
		filepath.Join(unarchivedDir, id),
		filepath.Join(onBranchDir, id),
		filepath.Join(commitsDir, id),
		filepath.Join(lackingDir, id),
	}
	owners, err := namesIfPresent(place, copiesDir)
	for _, owner := range owners {
		names = append(names, filepath.Join(copiesDir, owner, id+".md"))
	}
	return names, err
}
