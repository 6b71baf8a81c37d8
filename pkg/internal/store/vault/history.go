package vault

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Pickup is one delivery of a snapshot. Its JSON is a stored format.
type Pickup struct {
	Agent   string    `json:"agent"`
	Version string    `json:"version,omitempty"`
	Model   string    `json:"model,omitempty"`
	At      time.Time `json:"at"`
}

// Loaded reports whether a snapshot was ever picked up.
func (r *Records) Loaded(id string) bool { return r.has(pickupsDir, id) }

// Pickups lists a snapshot's pickups, oldest first.
func (r *Records) Pickups(id string) (all []Pickup) {
	// A move to the vault that was cut short leaves the same lines in both places.
	seen := map[string]bool{}
	for _, p := range r.all() {
		if !p.has(pickupsDir, id) {
			continue
		}
		data := p.read(filepath.Join(pickupsDir, id))
		for line := range bytes.SplitSeq(data, []byte("\n")) {
			var pickup Pickup
			if seen[string(line)] || json.Unmarshal(line, &pickup) != nil || pickup.At.IsZero() {
				continue
			}
			seen[string(line)] = true
			all = append(all, pickup)
		}
	}
	slices.SortStableFunc(all, func(a, b Pickup) int { return a.At.Compare(b.At) })
	return all
}

// AddPickup records a delivery. It is not synced, so a power cut may undo it.
func (w *Writer) AddPickup(id string, pickup Pickup) error {
	line, err := json.Marshal(pickup)
	if err != nil {
		return err
	}
	return w.place.appendPickups(id, line)
}

// appendPickups starts with a line end, which closes any line that a crash tore.
func (p *place) appendPickups(id string, lines []byte) error {
	p.forget()
	if err := fsutil.MakeFolders(p.root, pickupsDir, 0o700); err != nil {
		return err
	}
	f, err := fsutil.OpenFile(p.root, filepath.Join(pickupsDir, id), os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte("\n"), lines...))
	return errors.Join(err, f.Close())
}

func heldPath(conversation string) string {
	return filepath.Join(heldDir, changes.Sum([]byte(conversation)))
}

// Held returns the id of the snapshot that a conversation last picked up or wrote, or "".
func (r *Records) Held(conversation string) string {
	id, _ := r.first(heldPath(conversation))
	return string(id)
}

// Hold notes that a conversation has picked a snapshot up, or written it. An empty id of a
// conversation is passed over.
func (w *Writer) Hold(conversation, id string) error {
	if conversation == "" {
		return nil
	}
	return w.place.commit(file{name: heldPath(conversation), data: []byte(id)})
}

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
	return w.place.commit(file{name: filepath.Join(sentDir, changes.Sum(data)), data: data})
}

// Pushes lists what [Writer.AddPush] has recorded, in no order.
func (r *Records) Pushes() (pushes []Push) {
	for _, p := range r.all() {
		for _, data := range p.readEach(sentDir) {
			var push Push
			p.note(json.Unmarshal(data, &push))
			pushes = append(pushes, push)
		}
	}
	return pushes
}

// Roots lists the paths at which handoffs were written in this workspace. Unlike a
// snapshot's own field, they never come from another machine.
func (r *Records) Roots() (roots []string) {
	for _, root := range gather(r.places, filepath.Join(rootsDir, r.Owner), (*place).readEach) {
		if root != nil {
			roots = append(roots, string(root))
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}
