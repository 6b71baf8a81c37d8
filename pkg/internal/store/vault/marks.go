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

// lookupsBeforeListing is how many names of one folder are looked up singly.
// After that the folder is listed once, so that neither one question nor ten
// thousand are slow.
const lookupsBeforeListing = 64

// markCache remembers what is known of the folders of marks. A writer empties it.
type markCache map[markFolder]*markListing

type markFolder struct {
	place *os.Root
	dir   string
}

type markListing struct {
	lookups int
	// names is nil until the folder has been listed.
	names map[string]bool
}

// hasMark reports whether a place, which may be nil, has a file for the id in dir.
func (r *Records) hasMark(place *os.Root, dir, id string) bool {
	if place == nil {
		return false
	}
	listing := r.markListing(markFolder{place: place, dir: dir})
	listing.lookups++
	if listing.lookups <= lookupsBeforeListing {
		return r.stat(place, filepath.Join(dir, id)) != nil
	}

	if listing.names == nil {
		names := r.names(place, dir)
		listing.names = make(map[string]bool, len(names))
		for _, name := range names {
			listing.names[name] = true
		}
	}
	return listing.names[id]
}

func (r *Records) markListing(folder markFolder) *markListing {
	if r.marks == nil {
		r.marks = markCache{}
	}
	listing := r.marks[folder]
	if listing == nil {
		listing = &markListing{}
		r.marks[folder] = listing
	}
	return listing
}

// Archived reports whether a snapshot is archived.
func (r *Records) Archived(id string) bool {
	if r.hasMark(r.local, archivedDir, id) {
		return true
	}
	return r.hasMark(r.vault, archivedDir, id) && !r.hasMark(r.local, unarchivedDir, id)
}

// ArchivedAt returns when a snapshot was last archived, which is its mark's modification time.
func (r *Records) ArchivedAt(id string) time.Time {
	for _, place := range r.places() {
		if info := r.stat(place, filepath.Join(archivedDir, id)); info != nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

// KeepsCommits reports whether refs are to keep a snapshot's commits. None do for one of release 0.2.0.
func (r *Records) KeepsCommits(id string) bool {
	return r.hasMark(r.local, commitsDir, id) || r.hasMark(r.vault, commitsDir, id)
}

// MarkCommitsKept notes that refs keep a snapshot's commits from now on.
func (w *Writer) MarkCommitsKept(id string) error {
	w.marks = nil
	return w.addMarks(commitsDir, []string{id}, file{})
}

// LacksAny reports whether a snapshot was written without some of its parent's work or commits.
func (r *Records) LacksAny(id string) bool {
	return r.hasMark(r.local, lackingDir, id) || r.hasMark(r.vault, lackingDir, id)
}

// Lacking lists the files of its parent's work that a snapshot was written without.
func (r *Records) Lacking(id string) (paths []changes.Path) {
	for _, place := range r.places() {
		if data := r.read(place, filepath.Join(lackingDir, id)); data != nil {
			r.note(place, json.Unmarshal(data, &paths))
			break
		}
	}
	return paths
}

// Loaded reports whether a snapshot was ever picked up.
func (r *Records) Loaded(id string) bool {
	return r.hasMark(r.local, pickupsDir, id) || r.hasMark(r.vault, pickupsDir, id)
}

// Pickups lists a snapshot's pickups, oldest first.
func (r *Records) Pickups(id string) (all []Pickup) {
	// A move to the vault that was cut short leaves the same lines in both places.
	seen := map[string]bool{}
	for _, place := range r.places() {
		if !r.hasMark(place, pickupsDir, id) {
			continue
		}
		data := r.read(place, filepath.Join(pickupsDir, id))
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
	return w.appendPickups(id, line)
}

// appendPickups starts with a line end, which closes any line that a crash tore.
func (w *Writer) appendPickups(id string, lines []byte) error {
	w.marks = nil
	if err := fsutil.MakeFolders(w.place, pickupsDir, 0o700); err != nil {
		return err
	}
	f, err := fsutil.OpenFile(w.place, filepath.Join(pickupsDir, id), os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append([]byte("\n"), lines...))
	return errors.Join(err, f.Close())
}

// Archive sets the archive marks of snapshots, as of a time.
func (w *Writer) Archive(at time.Time, ids ...string) error { return w.archive(at, ids, nil) }

// Finish is [Writer.Archive] for the snapshots of a task. Their marks hold the system's time,
// by which [Records.Finished] tells that they belong together.
func (w *Writer) Finish(at time.Time, ids ...string) error {
	return w.archive(at, ids, []byte(time.Now().UTC().Format(time.RFC3339Nano)+"\n"))
}

// Finished returns, by id, the time in each archive mark that has one.
func (r *Records) Finished() map[string]time.Time {
	times := map[string]time.Time{}
	for _, place := range slices.Backward(r.places()) {
		for _, id := range r.names(place, archivedDir) {
			data := r.read(place, filepath.Join(archivedDir, id))
			at, err := time.Parse(time.RFC3339Nano, string(bytes.TrimSpace(data)))
			if err == nil && r.Archived(id) {
				times[id] = at
			}
		}
	}
	return times
}

func (w *Writer) archive(at time.Time, ids []string, content []byte) error {
	w.marks = nil
	if err := w.addMarks(archivedDir, ids, file{data: content, modTime: at}); err != nil {
		return err
	}
	return w.removeMarks(unarchivedDir, ids)
}

// Unarchive clears the archive marks of snapshots.
func (w *Writer) Unarchive(ids ...string) error {
	w.marks = nil
	// Only the local place needs a mark for "not archived": it overrules a vault
	// that cannot be written.
	if !w.HasVault() {
		if err := w.addMarks(unarchivedDir, ids, file{}); err != nil {
			return err
		}
	}
	return w.removeMarks(archivedDir, ids)
}

// MarkOnBranch notes that snapshots were sent on a branch.
func (w *Writer) MarkOnBranch(ids []string) error { return w.addMarks(onBranchDir, ids, file{}) }

// OnBranch lists the snapshots that have that mark.
func (r *Records) OnBranch() (ids []string) {
	for _, place := range r.places() {
		ids = append(ids, r.names(place, onBranchDir)...)
	}
	return ids
}

// addMarks gives each id a file in dir that is like mark.
func (w *Writer) addMarks(dir string, ids []string, mark file) error {
	marks := make([]file, len(ids))
	for i, id := range ids {
		marks[i] = mark
		marks[i].name = filepath.Join(dir, id)
	}
	return w.commit(marks...)
}

// removeMarks also covers the local place while the writer has the vault, as a
// mark that could not be moved from there would overrule the vault.
func (w *Writer) removeMarks(dir string, ids []string) error {
	for _, id := range ids {
		for _, place := range w.writablePlaces() {
			if err := removeIfPresent(place, filepath.Join(dir, id)); err != nil {
				return err
			}
		}
	}
	return nil
}
