package vault

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
)

// CopyFolder holds the copies of one workspace's snapshots, laid out like a store.
type CopyFolder struct {
	// Own says that the copies are of this workspace's snapshots.
	Own bool

	place *place
	dir   string
}

// Open opens the folder.
func (f CopyFolder) Open() (*os.Root, error) { return f.place.root.OpenRoot(f.dir) }

// CopyFolders lists the folders of copies, this workspace's first.
func (r *Records) CopyFolders() []CopyFolder {
	var own, others []CopyFolder
	for _, p := range r.all() {
		for _, owner := range p.names(copiesDir) {
			folder := CopyFolder{Own: owner == r.Owner || p == r.local, place: p, dir: filepath.Join(copiesDir, owner)}
			if folder.Own {
				own = append(own, folder)
			} else {
				others = append(others, folder)
			}
		}
	}
	return append(own, others...)
}

// FindCopy returns the folder that holds a copy of the snapshot.
func (r *Records) FindCopy(id string) (CopyFolder, bool) {
	for _, folder := range r.CopyFolders() {
		if folder.place.stat(filepath.Join(folder.dir, id+".md")) != nil {
			return folder, true
		}
	}
	return CopyFolder{}, false
}

func (w *Writer) copyFile(name string, data []byte, written time.Time) file {
	return file{name: filepath.Join(copiesDir, w.Owner, name), data: data, modTime: written}
}

// OwnCopy returns the copy of one of this workspace's snapshots.
func (w *Writer) OwnCopy(id string) (data []byte, err error) {
	for _, p := range w.all() {
		data, err = p.readFile(filepath.Join(copiesDir, w.Owner, id+".md"))
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return data, err
}

// ReplaceCopy makes an edited snapshot the copy, and keeps the earlier one.
func (w *Writer) ReplaceCopy(id string, earlier, edited []byte, written time.Time) error {
	return w.place.commit(earlierFile(id, earlier), w.copyFile(id+".md", edited, written))
}

// KeepEarlier keeps texts that a snapshot has had.
func (w *Writer) KeepEarlier(id string, texts ...[]byte) error {
	files := lists.Map(texts, func(text []byte) file { return earlierFile(id, text) })
	return w.place.commit(files...)
}

func earlierFile(id string, text []byte) file {
	return file{name: filepath.Join(earlierDir, id, fsutil.Sum(text)+".md"), data: text}
}

// EarlierCopies returns the texts that a snapshot had before it was edited, in no order.
func (r *Records) EarlierCopies(id string) [][]byte {
	return gather(r.places, filepath.Join(earlierDir, id), (*place).readEach)
}

func amendedPath(owner string) string { return filepath.Join(amendedDir, owner, protocol.LatestName) }

// AmendedLatest returns the vault's copy of this workspace's amended latest.md, and its path.
func (r *Records) AmendedLatest() (data []byte, path string, err error) {
	if r.vault == nil {
		return nil, "", os.ErrNotExist
	}
	data, err = r.vault.readFile(amendedPath(r.Owner))
	return data, filepath.Join(r.vault.root.Name(), amendedPath(r.Owner)), err
}

// SetAmendedLatest keeps the text of an amended latest.md or, given nil, drops it. Only the vault
// does, as whatever removes the store also removes the local place.
func (w *Writer) SetAmendedLatest(data []byte) error {
	if !w.HasVault() {
		return nil
	}
	if data == nil {
		return w.vault.remove(amendedPath(w.Owner))
	}
	if kept, err := w.vault.readFile(amendedPath(w.Owner)); err == nil && bytes.Equal(kept, data) {
		return nil
	}
	return w.place.commit(file{name: amendedPath(w.Owner), data: data})
}
