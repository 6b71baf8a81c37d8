package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// State returns a snapshot's fingerprints, or nil if it has none.
func (r *Records) State(id string) (*changes.State, error) {
	for _, place := range r.places() {
		for _, dir := range []string{savedDir, statesDir} {
			state, err := readState(place, dir, id)
			if !errors.Is(err, fs.ErrNotExist) {
				return state, err
			}
		}
	}
	return nil, nil
}

// HasState reports whether a snapshot has fingerprints, without reading them.
func (r *Records) HasState(id string) bool {
	for _, place := range r.places() {
		if r.hasMark(place, savedDir, id+".json") || r.hasMark(place, statesDir, id+".json") {
			return true
		}
	}
	return false
}

func statePath(dir, id string) string { return filepath.Join(dir, id+".json") }

func readState(place *os.Root, dir, id string) (*changes.State, error) {
	name := statePath(dir, id)
	data, err := fsutil.ReadFile(place, name, maxRecordBytes)
	if err != nil {
		return nil, err
	}
	state, err := ParseState(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(place.Name(), name), err)
	}

	// Pruning moves a state without rewriting it, so its content may still be marked as saved.
	if dir == statesDir {
		for _, content := range state.Contents() {
			content.Pruned = content.Saved
			content.Saved = false
		}
	}
	return state, nil
}

// ParseState reads and checks the JSON of a state.
func ParseState(data []byte) (*changes.State, error) {
	state := new(changes.State)
	if err := json.Unmarshal(data, state); err != nil {
		return nil, err
	}
	if state.Created.IsZero() || state.Work == nil {
		return nil, errors.New("created or work is missing")
	}
	return state, state.Check()
}

// Object returns saved content, after checking it against its hash.
func (r *Records) Object(sum string) ([]byte, error) {
	problem := errors.New("it is missing from the records")
	for _, place := range r.places() {
		data, err := readObject(place, filepath.Join(objectsDir, sum))
		if err == nil {
			return data, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			problem = err
		}
	}
	return nil, problem
}

// intactObjects reports, for each hash, whether a place holds that content.
func intactObjects(place *os.Root, sums []string) []bool {
	objects, err := place.OpenRoot(objectsDir)
	if err != nil {
		return make([]bool, len(sums))
	}
	defer objects.Close()

	return fsutil.Parallel(len(sums), func(i int) bool {
		_, err := readObject(objects, sums[i])
		return err == nil
	})
}

// readObject reads a file that is named after its hash.
func readObject(root *os.Root, name string) ([]byte, error) {
	data, err := fsutil.ReadFile(root, name, changes.MaxFileBytes)
	if err != nil {
		return nil, err
	}
	if changes.Sum(data) != filepath.Base(name) {
		return nil, errors.New("it does not match its hash")
	}
	return data, nil
}
