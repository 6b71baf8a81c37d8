package catalog

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
)

// stagedFolder is the folder below .state for a snapshot's versions that only git's
// index had. Restore never writes the index, so it puts them there as files.
func stagedFolder(id string) string { return path.Join("staged", id) }

func stagedName(id string, f work.File) string { return path.Join(stagedFolder(id), string(f.Path)) }

// StagedCopyPath returns the full path at which a file's staged version is put.
func (c *Catalog) StagedCopyPath(id string, f work.File) string {
	return c.location.Join(path.Join(store.StatePath, stagedName(id, f)))
}

// HasStagedCopy reports whether a file's staged version is already at that path.
func (c *Catalog) HasStagedCopy(id string, f work.File) bool {
	state, err := stateFolder{c}.OpenState()
	if err != nil {
		return false
	}
	defer state.Close()
	data, err := durable.ReadFile(state, filepath.FromSlash(stagedName(id, f)), work.MaxFileBytes)
	return err == nil && work.Sum(data) == f.Staged.SHA256
}

// PutStagedCopies writes the files' staged versions. That of a link becomes a
// file that holds its target.
func (t *Tx) PutStagedCopies(id string, files []work.File) error {
	if len(files) == 0 {
		return nil
	}
	state, err := t.store.MakeState()
	if err != nil {
		return err
	}
	defer state.Close()

	put := func(f work.File) error {
		data, err := t.Object(f.Staged.SHA256)
		if err != nil {
			return err
		}
		return work.Put(state, stagedName(id, f), work.Content{Kind: work.Regular, Perm: f.Staged.Perm | 0o600}, data)
	}
	for _, f := range files {
		err = errors.Join(err, put(f))
	}
	return err
}

// MakeBackupFolder makes a new folder for the files that a forced restore replaces.
// The caller closes it.
func (t *Tx) MakeBackupFolder() (*os.Root, error) {
	if t.writerErr != nil {
		return nil, t.writerErr
	}
	return t.writer.MakeBackupFolder()
}
