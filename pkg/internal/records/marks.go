package records

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
)

const maxPickupBytes = 64 << 20

// Pickup is one delivery of a snapshot. Its JSON is a stored format.
type Pickup struct {
	Agent   string    `json:"agent"`
	Version string    `json:"version,omitempty"`
	Model   string    `json:"model,omitempty"`
	At      time.Time `json:"at"`
}

type markDir struct {
	place *os.Root
	dir   string
}

// markSet answers whether a folder holds a name: for the first few names by
// looking at each, then from one listing, so that neither a single question nor
// ten thousand are slow.
type markSet struct {
	asked int
	names map[string]bool
}

func (r *Records) has(place *os.Root, dir, name string) bool {
	if place == nil {
		return false
	}
	set := r.marks[markDir{place, dir}]
	if set == nil {
		if set = new(markSet); r.marks == nil {
			r.marks = map[markDir]*markSet{}
		}
		r.marks[markDir{place, dir}] = set
	}
	if set.asked++; set.asked <= 64 {
		_, err := place.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if set.names == nil {
		names, _ := durable.Names(place, dir)
		set.names = make(map[string]bool, len(names))
		for _, name := range names {
			set.names[name] = true
		}
	}
	return set.names[name]
}

// Archived reports whether a snapshot is archived.
func (r *Records) Archived(id string) bool {
	return r.has(r.local, archivedDir, id) || (r.has(r.vault, archivedDir, id) && !r.has(r.local, unarchivedDir, id))
}

// Loaded reports whether a snapshot was ever picked up.
func (r *Records) Loaded(id string) bool {
	return r.has(r.local, pickupsDir, id) || r.has(r.vault, pickupsDir, id)
}

// Pickups lists a snapshot's pickups, oldest first.
func (r *Records) Pickups(id string) (all []Pickup) {
	seen := map[string]bool{} // a move that was cut short leaves lines in both places
	for _, place := range r.places() {
		if !r.has(place, pickupsDir, id) {
			continue
		}
		data, _ := durable.ReadFile(place, filepath.Join(pickupsDir, id), maxPickupBytes)
		for line := range bytes.SplitSeq(data, []byte("\n")) {
			var p Pickup
			if !seen[string(line)] && json.Unmarshal(line, &p) == nil && !p.At.IsZero() {
				all, seen[string(line)] = append(all, p), true
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Pickup) int { return a.At.Compare(b.At) })
	return all
}

// AddPickup records a delivery.
func (w *Writer) AddPickup(id string, p Pickup) error {
	line, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return w.appendPickups(id, line)
}

// appendPickups starts with a line end, which closes any line that a crash tore.
func (w *Writer) appendPickups(id string, lines []byte) error {
	w.marks = nil
	if err := w.place.MkdirAll(pickupsDir, 0o700); err != nil {
		return err
	}
	f, err := w.place.OpenFile(filepath.Join(pickupsDir, id), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte("\n"), lines...))
	return errors.Join(err, f.Close())
}

// SetArchived sets or clears the archive marks of snapshots.
func (w *Writer) SetArchived(archived bool, ids ...string) error {
	w.marks = nil
	set, unset := archivedDir, unarchivedDir
	if !archived {
		set, unset = unset, set
	}
	// Only the local place needs a mark for "not archived": it overrules a
	// vault that cannot be written.
	var marks []file
	for _, id := range ids {
		if archived || w.place != w.vault {
			marks = append(marks, file{name: filepath.Join(set, id)})
		}
	}
	err := w.commit(marks...)
	for _, id := range ids {
		if err == nil {
			err = remove(w.place, filepath.Join(unset, id))
		}
		if err == nil && w.local != nil { // a mark that could not be moved would overrule the vault
			err = remove(w.local, filepath.Join(unset, id))
		}
	}
	return err
}

func remove(place *os.Root, name string) error {
	if err := place.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
