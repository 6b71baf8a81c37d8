package vault

import (
	"os"
	"path/filepath"
)

// CopyFolder holds the copies of one workspace's snapshots, laid out like a store.
type CopyFolder struct {
	// Own says that the copies are of this workspace's snapshots.
	Own bool

	place *os.Root
	dir   string
}

// Open opens the folder.
func (f CopyFolder) Open() (*os.Root, error) { return f.place.OpenRoot(f.dir) }

// CopyFolders lists the folders of copies, this workspace's first.
func (r *Records) CopyFolders() []CopyFolder {
	var own, others []CopyFolder
	for _, place := range r.places() {
		for _, owner := range r.names(place, copiesDir) {
			folder := CopyFolder{
				Own:   owner == r.Owner || place == r.local,
				place: place,
				dir:   filepath.Join(copiesDir, owner),
			}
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
		if r.stat(folder.place, filepath.Join(folder.dir, id+".md")) != nil {
			return folder, true
		}
	}
	return CopyFolder{}, false
}
