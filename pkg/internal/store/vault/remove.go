package vault

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

// SavedIDs lists the snapshots that have saved work.
func (r *Records) SavedIDs() []string { return stateIDs(gather(r.places, savedDir, (*place).names)) }

// Prunable lists the snapshots whose saved work is in the writer's place, and those whose commits are kept.
func (w *Writer) Prunable() (saved, withCommits []string) {
	return stateIDs(w.place.names(savedDir)), w.place.names(commitsDir)
}

// Prune drops the saved work of some snapshots, and notes that the commits of some are no longer
// kept. Their fingerprints stay.
func (w *Writer) Prune(saved, withCommits []string) error {
	if err := w.removeMarks(commitsDir, withCommits); err != nil || len(saved) == 0 {
		return err
	}
	w.place.forget()
	if err := fsutil.MakeFolders(w.place.root, statesDir, 0o700); err != nil {
		return err
	}
	for _, id := range saved {
		if err := w.place.root.Rename(statePath(savedDir, id), statePath(statesDir, id)); err != nil {
			return err
		}
	}
	return w.place.removeUnusedObjects()
}

// stateIDs returns the ids that the names of states stand for.
func stateIDs(names []string) (ids []string) {
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// removeUnusedObjects removes the content that no state names. If any state
// cannot be read, what that one needs is unknown, so everything stays.
func (p *place) removeUnusedObjects() error {
	names, err := p.list(savedDir)
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, id := range stateIDs(names) {
		state, err := p.state(savedDir, id)
		if err != nil {
			return fmt.Errorf("%w; remove it with `%s delete %s`", err, message.Program(), id)
		}
		for _, sum := range state.Objects() {
			needed[sum] = true
		}
	}

	sums, err := p.list(objectsDir)
	if err != nil {
		return err
	}
	return p.remove(objectsDir, slices.DeleteFunc(sums, func(sum string) bool { return needed[sum] })...)
}

// CanDelete returns an error if a record of the snapshot is out of the writer's reach.
func (w *Writer) CanDelete(id string) error {
	if errors.Is(w.vaultErr, errNewer) || (w.vault == nil && w.vaultIsUnread) {
		return w.vaultErr
	}
	if w.vault == nil || w.HasVault() {
		return nil
	}
	names, err := w.vault.recordNames(id)
	for _, name := range names {
		if _, err := w.vault.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("its records in %s cannot be removed: %w", w.Vault, w.vaultErr)
		}
	}
	return err
}

// Delete removes every record of the snapshots. What the vault has of another
// worktree's snapshot under the same id stays.
func (w *Writer) Delete(ids []string) (err error) {
	clashing := lists.Set(w.clashingIDs())
	for _, p := range w.writable() {
		isOurs := func(id string) bool { return p != w.vault || !clashing[id] }
		err = errors.Join(err, p.delete(lists.Filter(ids, isOurs)))
	}
	return err
}

// delete removes the saved work first and the copies last. While a copy is
// there its id can be found, so a delete that was cut short can be repeated.
func (p *place) delete(ids []string) (err error) {
	for _, id := range ids {
		err = errors.Join(err, p.remove(savedDir, id+".json"))
	}
	err = errors.Join(err, p.removeUnusedObjects(), p.removeHolds(ids))
	for _, id := range ids {
		names, listErr := p.recordNames(id)
		err = errors.Join(err, listErr, p.root.RemoveAll(filepath.Join(earlierDir, id)))
		for _, name := range names {
			err = errors.Join(err, p.remove(".", name))
		}
	}
	return err
}

// removeHolds removes the notes that name one of the snapshots.
func (p *place) removeHolds(ids []string) error {
	names, err := p.list(heldDir)
	for _, name := range names {
		id, readErr := p.readFile(filepath.Join(heldDir, name))
		if err = errors.Join(err, readErr); slices.Contains(ids, string(id)) {
			err = errors.Join(err, p.remove(heldDir, name))
		}
	}
	return err
}

// recordNames lists every name that a snapshot's records may have, its copies last.
func (p *place) recordNames(id string) ([]string, error) {
	names := []string{statePath(savedDir, id), statePath(statesDir, id)}
	dirs := []string{pickupsDir, archivedDir, unarchivedDir, onBranchDir, commitsDir, lackingDir, stayedDir}
	for _, dir := range dirs {
		names = append(names, filepath.Join(dir, id))
	}
	owners, err := p.list(copiesDir)
	for _, owner := range owners {
		names = append(names, filepath.Join(copiesDir, owner, id+".md"))
	}
	return names, err
}
