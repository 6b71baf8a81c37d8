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
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Archived reports whether a snapshot is archived.
func (r *Records) Archived(id string) bool {
	return r.local.has(archivedDir, id) || (r.vault.has(archivedDir, id) && !r.local.has(unarchivedDir, id))
}

// ArchivedAt returns when a snapshot was last archived, which is its mark's modification time.
func (r *Records) ArchivedAt(id string) time.Time { return r.modified(filepath.Join(archivedDir, id)) }

// KeepsCommits reports whether refs are to keep a snapshot's commits. None do for one of release 0.2.0.
func (r *Records) KeepsCommits(id string) bool { return r.has(commitsDir, id) }

// MarkCommitsKept notes that refs keep a snapshot's commits from now on.
func (w *Writer) MarkCommitsKept(id string) error { return w.addMarks(commitsDir, id) }

// LacksAny reports whether a snapshot was written without some of its parent's work or commits.
func (r *Records) LacksAny(id string) bool { return r.has(lackingDir, id) }

// Lacking lists the files of its parent's work that a snapshot was written without.
func (r *Records) Lacking(id string) []changes.Path { return r.readPaths(lackingDir, id) }

// Stayed lists the files of a snapshot's work that a send from this clone has not carried.
func (r *Records) Stayed(id string) []changes.Path { return r.readPaths(stayedDir, id) }

// SetStayed replaces that list.
func (w *Writer) SetStayed(id string, paths []changes.Path) error {
	return w.place.commit(pathsFile(stayedDir, id, paths))
}

func (r *Records) readPaths(dir, id string) (paths []changes.Path) {
	if data, p := r.first(filepath.Join(dir, id)); data != nil {
		p.note(json.Unmarshal(data, &paths))
	}
	return paths
}

func pathsFile(dir, id string, paths []changes.Path) file {
	data, _ := json.Marshal(paths) // A path always marshals.
	return file{name: filepath.Join(dir, id), data: data}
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
	for _, p := range slices.Backward(r.all()) {
		for _, id := range p.names(archivedDir) {
			data := p.read(filepath.Join(archivedDir, id))
			at, err := time.Parse(time.RFC3339Nano, string(bytes.TrimSpace(data)))
			if err == nil && r.Archived(id) {
				times[id] = at
			}
		}
	}
	return times
}

func (w *Writer) archive(at time.Time, ids []string, content []byte) error {
	markOf := func(id string) file { return file{name: filepath.Join(archivedDir, id), data: content, modTime: at} }
	if err := w.place.commit(lists.Map(ids, markOf)...); err != nil {
		return err
	}
	return w.removeMarks(unarchivedDir, ids)
}

// Unarchive clears the archive marks of snapshots.
func (w *Writer) Unarchive(ids ...string) error {
	// Only the local place needs a mark for "not archived": it overrules a vault
	// that cannot be written.
	if !w.HasVault() {
		if err := w.addMarks(unarchivedDir, ids...); err != nil {
			return err
		}
	}
	return w.removeMarks(archivedDir, ids)
}

// MarkOnBranch notes that snapshots were sent on a branch.
func (w *Writer) MarkOnBranch(ids []string) error { return w.addMarks(onBranchDir, ids...) }

// OnBranch lists the snapshots that have that mark.
func (r *Records) OnBranch() []string { return gather(r.places, onBranchDir, (*place).names) }

// addMarks gives each id an empty file in dir.
func (w *Writer) addMarks(dir string, ids ...string) error {
	return w.place.commit(lists.Map(ids, func(id string) file { return file{name: filepath.Join(dir, id)} })...)
}

// removeMarks also covers the local place while the writer has the vault, as a
// mark that could not be moved from there would overrule the vault.
func (w *Writer) removeMarks(dir string, ids []string) error {
	for _, p := range w.writable() {
		if err := p.remove(dir, ids...); err != nil {
			return err
		}
	}
	return nil
}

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
	return filepath.Join(heldDir, fsutil.Sum([]byte(conversation)))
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
	// Received says that others have pushed the commit to a branch, which this clone has then taken back.
	Received bool `json:"received,omitempty"`
}

// AddPush records a push. Deleting the handoff leaves the record, so that it can still be withdrawn.
func (w *Writer) AddPush(push Push) error {
	data, err := json.Marshal(push)
	if err != nil {
		return err
	}
	return w.place.commit(file{name: filepath.Join(sentDir, fsutil.Sum(data)), data: data})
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
	return lists.SortedSet(roots)
}
