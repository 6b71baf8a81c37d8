package vault

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

func heldPath(conversation string) string {
	return filepath.Join(heldDir, changes.Sum([]byte(conversation)))
}

// Held returns the id of the snapshot that a conversation last picked up or wrote, or "".
func (r *Records) Held(conversation string) string {
	for _, place := range r.places() {
		if id := r.read(place, heldPath(conversation)); id != nil {
			return string(id)
		}
	}
	return ""
}

// Hold notes that a conversation has picked a snapshot up, or written it. An empty id of a
// conversation is passed over.
func (w *Writer) Hold(conversation, id string) error {
	if conversation == "" {
		return nil
	}
	return w.commit(file{name: heldPath(conversation), data: []byte(id)})
}

// removeHolds removes the notes that name one of the snapshots.
func removeHolds(place *os.Root, ids []string) error {
	names, err := namesIfPresent(place, heldDir)
	for _, name := range names {
		name = filepath.Join(heldDir, name)
		id, readErr := fsutil.ReadFile(place, name, maxRecordBytes)
		if err = errors.Join(err, readErr); slices.Contains(ids, string(id)) {
			err = errors.Join(err, removeIfPresent(place, name))
		}
	}
	return err
}
