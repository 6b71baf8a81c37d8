package vault

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// Size adds up all the files of both places.
func (r *Records) Size() (total int64) {
	for _, place := range r.places() {
		total += sizeOf(place, ".")
	}
	return total
}

// Bulk is the part of the records that can grow large.
type Bulk struct {
	// SavedWork and Backups count bytes. The backups are what forced restores replaced.
	SavedWork, Backups int64
	// BackupFolder is where most of those are.
	BackupFolder string
}

// Bulk measures the saved work and the backups. Unlike [Records.Size], it costs
// nothing for the snapshots that have neither.
func (r *Records) Bulk() (bulk Bulk) {
	for _, place := range r.places() {
		bulk.SavedWork += sizeOfObjects(place)
	}

	if r.vault != nil {
		bulk.Backups = sizeOf(r.vault, backupsDir)
		bulk.BackupFolder = filepath.Join(r.vault.Name(), backupsDir)
	}
	if state, err := r.StateFolder.OpenState(); err == nil {
		defer state.Close()
		size := sizeOf(state, backupsDir)
		if size > bulk.Backups {
			bulk.BackupFolder = filepath.Join(state.Name(), backupsDir)
		}
		bulk.Backups += size
	}
	return bulk
}

// SavedIDs lists the snapshots that have saved work.
func (r *Records) SavedIDs() (ids []string) {
	for _, place := range r.places() {
		found, err := savedIDs(place)
		r.note(place, err)
		ids = append(ids, found...)
	}
	return ids
}

func sizeOfObjects(place *os.Root) (total int64) {
	objects, err := place.OpenRoot(objectsDir)
	if err != nil {
		return 0
	}
	defer objects.Close()

	names, _ := fsutil.Names(objects, ".")
	sizes := fsutil.Parallel(len(names), func(i int) int64 {
		info, err := objects.Lstat(names[i])
		if err != nil {
			return 0
		}
		return info.Size()
	})
	for _, size := range sizes {
		total += size
	}
	return total
}

// sizeOf adds up the files below a folder. What cannot be read counts as empty.
func sizeOf(root *os.Root, dir string) (total int64) {
	_ = fs.WalkDir(root.FS(), dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}
