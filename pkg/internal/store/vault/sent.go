package vault

import (
	"encoding/json"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Push is a ref that this clone has pushed for a handoff. Its JSON is a stored format.
type Push struct {
	// ID is the handoff's here, which may differ from the one in Ref.
	ID     string `json:"id"`
	Ref    string `json:"ref"`
	Commit string `json:"commit"`
}

// AddPush records a push. Deleting the handoff leaves the record, so that it can still be withdrawn.
func (w *Writer) AddPush(push Push) error {
	data, err := json.Marshal(push)
	if err != nil {
		return err
	}
	return w.commit(file{name: filepath.Join(sentDir, changes.Sum(data)), data: data})
}

// Pushes lists what [Writer.AddPush] has recorded, in no order.
func (r *Records) Pushes() (pushes []Push) {
	for _, place := range r.places() {
		for _, name := range r.names(place, sentDir) {
			var push Push
			r.note(place, json.Unmarshal(r.read(place, filepath.Join(sentDir, name)), &push))
			pushes = append(pushes, push)
		}
	}
	return pushes
}
