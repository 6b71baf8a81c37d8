package store

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// This file is about the copies that restore puts in the .state folder, of content that it
// cannot put where that was.

// stagedFolder holds a snapshot's versions that only git's index had, as restore never writes the index.
func stagedFolder(id string) string { return path.Join("staged", id) }

// asideFolder holds a snapshot's files that this system cannot have at their paths.
func asideFolder(id string) string { return path.Join("aside", id) }

func stagedName(id string, f changes.File) string {
	if !changes.Safe(f.Name()) {
		return path.Join(stagedFolder(id), plainName(f))
	}
	return path.Join(stagedFolder(id), f.Name())
}

func asideName(id string, f changes.File) string { return path.Join(asideFolder(id), plainName(f)) }

// plainName returns a name that every system allows, and that no other path gets.
func plainName(f changes.File) string {
	const hashDigits, maxLetters = 12, 60
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, path.Base(f.Name())))
	end := string(letters[max(0, len(letters)-maxLetters):])
	return strings.TrimRight(fsutil.Sum([]byte(f.Path))[:hashDigits]+"-"+end, ".")
}

// AsidePath returns the full path at which the content of a file is put that cannot be placed.
func (c *Catalog) AsidePath(id string, f changes.File) string {
	return c.Location.Join(path.Join(StatePath, asideName(id, f)))
}

// StagedCopyPath returns the full path at which a file's staged version is put.
func (c *Catalog) StagedCopyPath(id string, f changes.File) string {
	return c.Location.Join(path.Join(StatePath, stagedName(id, f)))
}

// HasStagedCopy reports whether a file's staged version is already at that path.
func (c *Catalog) HasStagedCopy(id string, f changes.File) bool {
	data := c.Folder.readState(filepath.FromSlash(stagedName(id, f)), changes.MaxFileBytes)
	return data != nil && fsutil.Sum(data) == f.Staged.SHA256
}

// PutStagedCopies writes the files' staged versions.
func (t *Tx) PutStagedCopies(id string, files []changes.File) (err error) {
	for _, f := range files {
		err = errors.Join(err, t.putCopy(stagedName(id, f), *f.Staged))
	}
	return err
}

// PutAside writes the content of files that cannot be placed.
func (t *Tx) PutAside(id string, steps []changes.Step) (err error) {
	for _, step := range steps {
		err = errors.Join(err, t.putCopy(asideName(id, step.File), step.Content))
	}
	return err
}

// putCopy writes saved content below .state. A link becomes a file that holds its target.
func (t *Tx) putCopy(name string, content changes.Content) error {
	data, err := t.Records.Object(content.SHA256)
	if err != nil {
		return err
	}
	state, err := t.Catalog.Folder.makeState()
	if err != nil {
		return err
	}
	defer state.Close()
	return changes.Put(state, name, changes.Content{Kind: changes.Regular, Perm: content.Perm | 0o600}, data)
}

// MakeBackupFolder makes a new folder for the files that a restore replaces.
// The caller closes it.
func (t *Tx) MakeBackupFolder() (*os.Root, error) {
	if t.writerErr != nil {
		return nil, t.writerErr
	}
	return t.writer.MakeBackupFolder()
}

// SetUndo replaces the record of what `restore --undo` brings back.
func (t *Tx) SetUndo(undo vault.Undo) error {
	if t.writerErr != nil {
		return t.writerErr
	}
	return t.writer.SetUndo(undo)
}
