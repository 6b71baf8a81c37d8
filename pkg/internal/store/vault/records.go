// Package vault keeps what the tool knows beyond the snapshots: a copy of
// each, its fingerprints and saved work, pickups and archive marks.
//
// They are kept in two places of the same layout. The vault is inside git's own
// folder, where cleaning the working tree does not reach. The local place is in
// the store's .state folder, and is used only where the vault cannot be written.
// README.md describes the format.
package vault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// Version is the format that this package reads and writes.
const Version = 1

// The names in a place.
const (
	versionFile   = "VERSION"
	copiesDir     = "copies"
	savedDir      = "saved"
	statesDir     = "states"
	objectsDir    = "objects"
	pickupsDir    = "pickups"
	heldDir       = "held"
	archivedDir   = "archived"
	unarchivedDir = "unarchived"
	onBranchDir   = "on-branch"
	commitsDir    = "commits"
	lackingDir    = "lacking"
	sentDir       = "sent"
	earlierDir    = "earlier"
	amendedDir    = "amended"
	rootsDir      = "roots"
	tempDir       = "tmp"
	backupsDir    = "overwritten"
)

// localDir is the local place's name in the .state folder.
const localDir = "records"

// maxRecordBytes bounds what is read of any one file.
const maxRecordBytes = 256 << 20

// ErrNewer means that a later release wrote the records.
var ErrNewer = errors.New("a newer handoff wrote them")

// Config says where a workspace's records are.
type Config struct {
	// Vault is the vault's path; it is empty without a repository.
	Vault string
	// Owner tells this workspace from the others that share the vault.
	Owner string
	// StateFolder holds the local place.
	StateFolder StateFolder
	// OnProblem is told why records that may exist are not being read.
	OnProblem func(error)
}

// StateFolder is the store's .state folder.
type StateFolder interface {
	// OpenState fails with [fs.ErrNotExist] if there is no such folder.
	OpenState() (*os.Root, error)
	// MakeState creates the folder, and the store, if they are missing.
	MakeState() (*os.Root, error)
	// TrustState returns an error if the folder may have come from someone else.
	TrustState(ctx context.Context) error
}

// Records reads both places. What the local one holds is the later, so it is
// read first.
type Records struct {
	Config

	// local and vault are nil while they do not exist or cannot be used.
	local, vault *os.Root
	// vaultIsUnread says that there may be a vault, though it could not be opened.
	vaultIsUnread bool
	marks         markCache
}

// Open opens the places that exist. It creates nothing.
func Open(ctx context.Context, config Config) *Records {
	r := &Records{Config: config}
	if config.Vault != "" {
		vault, err := os.OpenRoot(config.Vault)
		r.vault = r.usable(vault, err)
		r.vaultIsUnread = r.vault == nil && !errors.Is(err, fs.ErrNotExist)
	}
	r.local = r.usable(r.openLocal(ctx))
	return r
}

func (r *Records) openLocal(ctx context.Context) (*os.Root, error) {
	state, err := r.StateFolder.OpenState()
	if err != nil {
		return nil, err
	}
	defer state.Close()

	if _, err := state.Lstat(localDir); err != nil {
		return nil, err
	}
	if err := r.StateFolder.TrustState(ctx); err != nil {
		return nil, err
	}
	return state.OpenRoot(localDir)
}

// usable takes the result of opening a place. It returns the place if its version
// can be read, and otherwise notes the problem, unless the place is just missing.
func (r *Records) usable(place *os.Root, err error) *os.Root {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		r.OnProblem(err)
		return nil
	}

	if _, err := checkVersion(place); err != nil {
		place.Close()
		r.OnProblem(err)
		return nil
	}
	return place
}

// checkVersion accepts a place of this version, and one that is not marked with
// a version yet.
func checkVersion(place *os.Root) (marked bool, err error) {
	data, err := fsutil.ReadFile(place, versionFile, 64)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("the records in %s cannot be read: %w", place.Name(), err)
	}

	version, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	switch {
	case version > Version:
		return false, fmt.Errorf(
			"the records in %s are left alone: %w (format %d, and this one reads %d); upgrade handoff",
			place.Name(), ErrNewer, version, Version)
	case version != Version:
		return false, fmt.Errorf("the records in %s are left alone: %s is damaged; remove that file to use them",
			place.Name(), versionFile)
	}
	return true, nil
}

// Close releases the places.
func (r *Records) Close() {
	for _, place := range r.places() {
		place.Close()
	}
}

// places returns those that are open, the local one first.
func (r *Records) places() (places []*os.Root) {
	for _, place := range []*os.Root{r.local, r.vault} {
		if place != nil {
			places = append(places, place)
		}
	}
	return places
}

func namesIfPresent(place *os.Root, dir string) ([]string, error) {
	names, err := fsutil.Names(place, dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return names, err
}

func removeIfPresent(place *os.Root, name string) error {
	err := place.Remove(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
