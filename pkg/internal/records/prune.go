package records

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
)

// Kept is how many snapshots that are no longer open keep their saved work.
const Kept = 20

// Prune drops the saved work of all but the open snapshots and the [Kept]
// newest others. Their fingerprints stay.
func (w *Writer) Prune() error {
	ids, err := savedIDs(w.place)
	if err != nil || len(ids) <= Kept {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !w.Loaded(id) && !w.Archived(id) })
	if len(ids) <= Kept {
		return nil
	}
	created := map[string]time.Time{}
	for _, id := range ids {
		if state, err := readState(w.place, savedDir, id); err == nil {
			created[id] = state.Created
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return created[b].Compare(created[a]) })
	if err := w.place.MkdirAll(statesDir, 0o700); err != nil {
		return err
	}
	for _, id := range ids[Kept:] {
		if err := w.place.Rename(filepath.Join(savedDir, id+".json"), filepath.Join(statesDir, id+".json")); err != nil {
			return err
		}
	}
	return sweep(w.place)
}

func savedIDs(place *os.Root) (ids []string, err error) {
	names, err := durable.Names(place, savedDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// sweep removes the content that no state names.
func sweep(place *os.Root) error {
	ids, err := savedIDs(place)
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, id := range ids {
		state, err := readState(place, savedDir, id)
		if err != nil { // what it needs is unknown, so everything stays
			return fmt.Errorf("%w; remove it with `handoff delete %s`", err, id)
		}
		for _, sum := range state.Objects() {
			needed[sum] = true
		}
	}
	sums, _ := durable.Names(place, objectsDir)
	for _, sum := range sums {
		if !needed[sum] {
			if err := remove(place, filepath.Join(objectsDir, sum)); err != nil {
				return err
			}
		}
	}
	return nil
}

// CanDelete returns an error if a record of the snapshot is out of the writer's reach.
func (w *Writer) CanDelete(id string) error {
	if errors.Is(w.vaultErr, ErrNewer) {
		return w.vaultErr
	}
	if w.vault != nil && w.place != w.vault {
		for _, name := range namesOf(w.vault, id) {
			if _, err := w.vault.Lstat(name); err == nil {
				return fmt.Errorf("its records in %s cannot be removed: %w", w.Vault, w.vaultErr)
			}
		}
	}
	return nil
}

// Delete removes every record of the snapshots. The copies go last: while one
// is there the id can be found, so a delete that was cut short can be repeated.
func (w *Writer) Delete(ids []string) (err error) {
	w.marks = nil
	namesakes := w.namesakes()
	for _, place := range w.places() {
		if place == w.vault && w.place != w.vault {
			continue
		} else if place == w.vault { // the last place
			ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(namesakes, id) })
		}
		for _, id := range ids {
			err = errors.Join(err, remove(place, filepath.Join(savedDir, id+".json")))
		}
		err = errors.Join(err, sweep(place))
		for _, id := range ids {
			for _, name := range namesOf(place, id) {
				err = errors.Join(err, remove(place, name))
			}
		}
	}
	return err
}

func namesOf(place *os.Root, id string) []string {
	names := []string{
		filepath.Join(savedDir, id+".json"), filepath.Join(statesDir, id+".json"),
		filepath.Join(pickupsDir, id), filepath.Join(archivedDir, id), filepath.Join(unarchivedDir, id),
	}
	owners, _ := durable.Names(place, copiesDir)
	for _, owner := range owners {
		names = append(names, filepath.Join(copiesDir, owner, id+".md"))
	}
	return names
}

// Overwritten makes a new folder for the files that a forced restore replaces.
// Nothing prunes, moves or deletes it: what it holds may exist nowhere else.
func (w *Writer) Overwritten() (*os.Root, error) {
	parent := w.place
	if w.place != w.vault {
		state, err := w.Config.State(true)
		if err != nil {
			return nil, err
		}
		defer state.Close()
		parent = state
	}
	dir := filepath.Join("overwritten", time.Now().UTC().Format("20060102-150405.000000000"))
	if err := parent.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return parent.OpenRoot(dir)
}
