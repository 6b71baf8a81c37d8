package vault

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// Prunable lists the snapshots whose saved work is in the writer's place, and those whose commits are kept.
func (w *Writer) Prunable() (saved, held []string) {
	saved, err := savedIDs(w.place)
	w.note(w.place, err)
	return saved, w.names(w.place, commitsDir)
}

// Prune drops the saved work of some snapshots, and notes that the commits of some are no longer
// kept. Their fingerprints stay.
func (w *Writer) Prune(saved, held []string) error {
	if err := w.removeMarks(commitsDir, held); err != nil || len(saved) == 0 {
		return err
	}
	if err := fsutil.MakeFolders(w.place, statesDir, 0o700); err != nil {
		return err
	}
	for _, id := range saved {
		if err := w.place.Rename(statePath(savedDir, id), statePath(statesDir, id)); err != nil {
			return err
		}
	}
	return removeUnusedObjects(w.place)
}

// savedIDs lists the snapshots whose work a place holds.
func savedIDs(place *os.Root) (ids []string, err error) {
	names, err := namesIfPresent(place, savedDir)
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// removeUnusedObjects removes the content that no state names. If any state
// cannot be read, what that one needs is unknown, so everything stays.
func removeUnusedObjects(place *os.Root) error {
	ids, err := savedIDs(place)
	if err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, id := range ids {
		state, err := readState(place, savedDir, id)
		if err != nil {
			return fmt.Errorf("%w; remove it with `handoff delete %s`", err, id)
		}
		for _, sum := range state.Objects() {
			needed[sum] = true
		}
	}

	sums, err := namesIfPresent(place, objectsDir)
	if err != nil {
		return err
	}
	for _, sum := range sums {
		if needed[sum] {
			continue
		}
		if err := removeIfPresent(place, filepath.Join(objectsDir, sum)); err != nil {
			return err
		}
	}
	return nil
}
