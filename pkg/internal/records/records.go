// Package records keeps what the tool knows beyond the snapshots: a copy of
// each, its fingerprints and saved work, pickups and archive marks.
//
// They live in the vault, inside git's own folder, where cleaning the working
// tree does not reach; where that cannot be written, in the store's .state
// folder. README.md describes the format.
package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/work"
)

// Version is the format that this package reads and writes.
const Version = 1

// The names in a place, which is the vault or the local folder.
const (
	versionFile   = "VERSION"
	copiesDir     = "copies"
	savedDir      = "saved"
	statesDir     = "states"
	objectsDir    = "objects"
	pickupsDir    = "pickups"
	archivedDir   = "archived"
	unarchivedDir = "unarchived"
	tempDir       = "tmp"

	localDir      = "records"
	maxStateBytes = 256 << 20
)

// Config says where a workspace's records are.
type Config struct {
	// Vault is the vault's path; it is empty without a repository.
	Vault string
	// Owner tells this workspace from the others that share the vault.
	Owner string
	// State opens the store's .state folder, creating it if asked to.
	State func(create bool) (*os.Root, error)
	// Trust returns an error if .state may have come from someone else.
	Trust func() error
}

// Records reads both places. The local one is the later, so it goes first.
type Records struct {
	Config
	local, vault *os.Root
	// Problems say why a place that exists is not being read.
	Problems []error
	marks    map[markDir]*markSet
}

// Open opens the places that exist. It creates nothing.
func Open(config Config) *Records {
	r := &Records{Config: config}
	if config.Vault != "" {
		r.vault = r.admit(os.OpenRoot(config.Vault))
	}
	if state, err := config.State(false); err == nil {
		defer state.Close()
		if _, err := state.Lstat(localDir); err == nil {
			if err := config.Trust(); err != nil {
				r.Problems = append(r.Problems, err)
			} else {
				r.local = r.admit(state.OpenRoot(localDir))
			}
		}
	}
	return r
}

func (r *Records) admit(place *os.Root, err error) *os.Root {
	if err == nil {
		if _, err = checkVersion(place); err == nil {
			return place
		}
		place.Close()
	}
	if !errors.Is(err, fs.ErrNotExist) {
		r.Problems = append(r.Problems, err)
	}
	return nil
}

// ErrNewer means that a later release wrote the records.
var ErrNewer = errors.New("a newer handoff wrote them")

// checkVersion accepts a place of this version, or one that is still unmarked.
func checkVersion(place *os.Root) (marked bool, err error) {
	data, err := durable.ReadFile(place, versionFile, 64)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("the records in %s cannot be read: %w", place.Name(), err)
	}
	switch n, _ := strconv.Atoi(strings.TrimSpace(string(data))); {
	case n > Version:
		return false, fmt.Errorf("the records in %s are left alone: %w (format %d, and this one reads %d); upgrade handoff", place.Name(), ErrNewer, n, Version)
	case n != Version:
		return false, fmt.Errorf("the records in %s are left alone: %s is damaged; remove that file to use them", place.Name(), versionFile)
	}
	return true, nil
}

// Close releases the places.
func (r *Records) Close() {
	for _, place := range r.places() {
		place.Close()
	}
}

func (r *Records) places() (places []*os.Root) {
	for _, place := range []*os.Root{r.local, r.vault} {
		if place != nil {
			places = append(places, place)
		}
	}
	return places
}

// State returns a snapshot's fingerprints, or nil if it has none.
func (r *Records) State(id string) (*work.State, error) {
	for _, place := range r.places() {
		for _, dir := range []string{savedDir, statesDir} {
			if state, err := readState(place, dir, id); !errors.Is(err, fs.ErrNotExist) {
				return state, err
			}
		}
	}
	return nil, nil
}

func readState(place *os.Root, dir, id string) (*work.State, error) {
	name := filepath.Join(dir, id+".json")
	data, err := durable.ReadFile(place, name, maxStateBytes)
	if err != nil {
		return nil, err
	}
	state, err := ParseState(data)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(place.Name(), name), err)
	}
	if dir == statesDir { // its saved work was pruned
		for _, c := range state.Contents() {
			c.Saved = false
		}
	}
	return state, nil
}

// ParseState reads and checks the JSON of a state.
func ParseState(data []byte) (*work.State, error) {
	state := new(work.State)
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
	err := errors.New("it is missing from the records")
	for _, place := range r.places() {
		data, problem := readObject(place, sum)
		if problem == nil {
			return data, nil
		} else if !errors.Is(problem, fs.ErrNotExist) {
			err = problem
		}
	}
	return nil, err
}

func readObject(place *os.Root, sum string) ([]byte, error) {
	data, err := durable.ReadFile(place, filepath.Join(objectsDir, sum), work.MaxFileBytes)
	if err == nil && work.Sum(data) != sum {
		return nil, errors.New("it does not match its hash")
	}
	return data, err
}

// Shelf is a folder of snapshot copies, laid out like a store.
type Shelf struct {
	// Own says that the copies are of this workspace's snapshots.
	Own   bool
	place *os.Root
	dir   string
}

// Open opens the folder.
func (s Shelf) Open() (*os.Root, error) { return s.place.OpenRoot(s.dir) }

// Shelves lists the folders of copies, this workspace's first.
func (r *Records) Shelves() []Shelf {
	var own, others []Shelf
	for _, place := range r.places() {
		owners, _ := durable.Names(place, copiesDir)
		for _, owner := range owners {
			if shelf := (Shelf{owner == r.Owner || place == r.local, place, filepath.Join(copiesDir, owner)}); shelf.Own {
				own = append(own, shelf)
			} else {
				others = append(others, shelf)
			}
		}
	}
	return append(own, others...)
}

// Find returns the shelf that holds a copy of the snapshot.
func (r *Records) Find(id string) (Shelf, bool) {
	for _, shelf := range r.Shelves() {
		if _, err := shelf.place.Lstat(filepath.Join(shelf.dir, id+".md")); err == nil {
			return shelf, true
		}
	}
	return Shelf{}, false
}

// Size adds up the files of both places.
func (r *Records) Size() (total int64) {
	for _, place := range r.places() {
		_ = fs.WalkDir(place.FS(), ".", func(_ string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() {
				if info, err := d.Info(); err == nil {
					total += info.Size()
				}
			}
			return nil
		})
	}
	return total
}
