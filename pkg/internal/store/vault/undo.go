package vault

import (
	"encoding/json"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Undo is what a workspace's last restore with a merge or by force has changed. Its JSON is a stored format.
type Undo struct {
	// ID is the handoff whose work was restored.
	ID    string     `json:"id"`
	Files []Replaced `json:"files"`
	// IsUnderWay says that the restore has not ended, or was cut short.
	IsUnderWay bool `json:"under_way,omitempty"`
}

// Replaced is a file that a restore has changed.
type Replaced struct {
	Path   changes.Path    `json:"path"`
	Before changes.Content `json:"before"`
	After  changes.Content `json:"after"`
	// Backup is the name of the backup folder that has the file as it was before.
	Backup string `json:"backup"`
}

// LastUndo returns what [Writer.SetUndo] has recorded, which is empty if there is nothing to undo.
func (r *Records) LastUndo() (undo Undo) {
	if data, p := r.first(filepath.Join(undoDir, r.Owner)); data != nil {
		p.note(json.Unmarshal(data, &undo))
	}
	return undo
}

// SetUndo replaces the record of the last restore.
func (w *Writer) SetUndo(undo Undo) error {
	data, err := json.Marshal(undo)
	if err != nil {
		return err
	}
	return w.place.commit(file{name: filepath.Join(undoDir, w.Owner), data: data})
}

// ReadBackup returns the content that a file had before, or the target of a link.
func (r *Records) ReadBackup(f Replaced) (data []byte, err error) {
	name := filepath.Join(backupsDir, f.Backup, filepath.FromSlash(string(f.Path)))
	if r.vault != nil {
		if data, err = changes.ReadBackup(r.vault.root, name, f.Before); err == nil {
			return data, nil
		}
	}
	state, err := r.OpenState()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	return changes.ReadBackup(state, name, f.Before)
}
