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

// Kept is how many snapshots keep their saved work though nothing needs it.
const Kept = 20

// Prune drops the saved work of all but the snapshots that need it and the [Kept]
// newest others. Their fingerprints stay.
func (w *Writer) Prune(needsWork func(id string) bool) error {
	ids, err := savedIDs(w.place)
	if err != nil || len(ids) <= Kept {
		return err
	}
	ids = slices.DeleteFunc(ids, needsWork)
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
		if err := w.place.Rename(statePath(savedDir, id), statePath(statesDir, id)); err != nil {
			return err
		}
	}
	return removeUnusedObjects(w.place)
}

// savedIDs lists the snapshots whose work a place holds.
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

	sums, _ := durable.Names(place, objectsDir)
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
