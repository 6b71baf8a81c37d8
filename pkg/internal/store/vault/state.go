package vault

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// Entry is what is recorded for one snapshot.
type Entry struct {
	ID string
	// Snapshot is the file's bytes, and Written its modification time, which
	// orders snapshots of one instant.
	Snapshot []byte
	Written  time.Time
	// State may be nil. Data holds its saved content by hash.
	State *changes.State
	Data  map[string][]byte
	// Lacking is nil if the snapshot has all of its parent's work and commits. Otherwise it lists the files
	// of that work which it lacks.
	Lacking []changes.Path
	// KeepsCommits says that refs keep the commits of its state.
	KeepsCommits bool
	// Root is the workspace's path. It may be empty.
	Root string
}

// Save records a snapshot. The state follows the content that it names, so no
// reader meets one whose saved work is still missing.
func (w *Writer) Save(e Entry) error {
	var files []file
	// Without a state, a snapshot counts as relying on its parent, so this mark comes first.
	if e.Lacking != nil {
		files = append(files, pathsFile(lackingDir, e.ID, e.Lacking))
	}
	if e.State != nil {
		stateFiles, err := w.place.stateFiles(e)
		if err != nil {
			return err
		}
		files = append(files, stateFiles...)
	}
	if e.KeepsCommits {
		files = append(files, file{name: filepath.Join(commitsDir, e.ID)})
	}
	rootName := filepath.Join(rootsDir, w.Owner, fsutil.Sum([]byte(e.Root)))
	if _, err := w.place.root.Lstat(rootName); err != nil && e.Root != "" {
		files = append(files, file{name: rootName, data: []byte(e.Root)})
	}
	return w.place.commit(append(files, w.copyFile(e.ID+".md", e.Snapshot, e.Written))...)
}

// SaveCopies is [Writer.Save] for several snapshots that have no state, given by their ids.
func (w *Writer) SaveCopies(ids []string, snapshots map[string][]byte, written time.Time) error {
	copyOf := func(id string) file { return w.copyFile(id+".md", snapshots[id], written) }
	return w.place.commit(lists.Map(ids, copyOf)...)
}

// stateFiles returns the saved content that the place lacks or has only damaged, and then the state.
func (p *place) stateFiles(e Entry) (files []file, err error) {
	sums := e.State.Objects()
	isIntact := fsutil.Parallel(len(sums), func(i int) bool {
		_, err := p.object(sums[i])
		return err == nil
	})
	for i, sum := range sums {
		if !isIntact[i] {
			files = append(files, file{name: filepath.Join(objectsDir, sum), data: e.Data[sum]})
		}
	}

	dir := savedDir
	if len(sums) == 0 {
		dir = statesDir
	}
	data, err := json.Marshal(e.State)
	return append(files, file{name: statePath(dir, e.ID), data: append(data, '\n')}), err
}

// State returns a snapshot's fingerprints, or nil if it has none.
func (r *Records) State(id string) (*changes.State, error) {
	for _, p := range r.all() {
		for _, dir := range []string{savedDir, statesDir} {
			state, err := p.state(dir, id)
			if !errors.Is(err, fs.ErrNotExist) {
				return state, err
			}
		}
	}
	return nil, nil
}

// HasState reports whether a snapshot has fingerprints, without reading them.
func (r *Records) HasState(id string) bool {
	return r.has(savedDir, id+".json") || r.has(statesDir, id+".json")
}

// StateWritten returns when a snapshot's fingerprints were saved, or zero if it has none.
func (r *Records) StateWritten(id string) time.Time {
	return r.modified(statePath(savedDir, id), statePath(statesDir, id))
}

func statePath(dir, id string) string { return filepath.Join(dir, id+".json") }

func (p *place) state(dir, id string) (*changes.State, error) {
	name := statePath(dir, id)
	data, err := p.readFile(name)
	if err != nil {
		return nil, err
	}
	state, err := ParseState(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(p.root.Name(), name), err)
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
	for _, p := range r.all() {
		data, err := p.object(sum)
		if err == nil {
			return data, nil
		}
		if isFailure(err) {
			problem = err
		}
	}
	return nil, problem
}

func (p *place) object(sum string) ([]byte, error) {
	data, err := fsutil.ReadFile(p.root, filepath.Join(objectsDir, sum), changes.MaxFileBytes)
	if err == nil && fsutil.Sum(data) != sum {
		return nil, errors.New("it does not match its hash")
	}
	return data, err
}

// fingerprintsVersion is the format that this release reads and writes.
const fingerprintsVersion = 1

// fingerprintsFile is what stands in for the records on a branch. Its JSON is a stored format.
type fingerprintsFile struct {
	Version int             `json:"handoff_fingerprints"`
	State   json.RawMessage `json:"state"`
}

// FormatFingerprints returns the file for a state.
func FormatFingerprints(state *changes.State) ([]byte, error) {
	data, err := json.Marshal(state)
	if err != nil {
		return nil, err
	}
	data, err = json.Marshal(fingerprintsFile{Version: fingerprintsVersion, State: data})
	return append(data, '\n'), err
}

// ParseFingerprints reads such a file, which is not trusted. No content of the state counts as saved.
func ParseFingerprints(data []byte) (*changes.State, error) {
	var file fingerprintsFile
	if err := json.Unmarshal([]byte(protocol.Decode(data)), &file); err != nil {
		return nil, err
	}
	switch {
	case file.Version > fingerprintsVersion:
		return nil, fmt.Errorf("a newer handoff wrote it (format %d), so upgrade handoff", file.Version)
	case file.Version < fingerprintsVersion:
		return nil, errors.New("handoff_fingerprints is missing")
	}

	state, err := ParseState(file.State)
	if err != nil {
		return nil, err
	}
	for _, content := range state.Contents() {
		content.Saved = false
	}
	return state, nil
}
