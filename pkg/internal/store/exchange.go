package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file has the changes for handoffs that come from another machine or tool, or go to another machine.

// Arrival is a handoff from another machine, which has been checked.
type Arrival struct {
	ID string
	// Ancestors come nearest first.
	Ancestors []string
	// Snapshots holds the bytes of the handoff and of its ancestors, by id.
	Snapshots map[string][]byte
	// State is nil without records. Data holds its saved content by hash.
	State *changes.State
	Data  map[string][]byte
}

// IDOfArrival returns the id that a snapshot from another machine has here, in any version, or
// else its own if that is free. It returns "" if its own is another handoff's.
func (t *Texts) IDOfArrival(id string, data []byte) (string, error) {
	listing, err := t.catalog.List()
	if err != nil {
		return "", err
	}
	arrival, err := protocol.Parse(data)
	if err != nil {
		return "", err
	}
	hasSameOrigin := func(e *Entry) bool {
		hasSameWorkspace := e.Workspace == arrival.Meta.Workspace || isEitherSent(e, arrival)
		return hasSameWorkspace && e.Created().Equal(arrival.Meta.Created)
	}

	holder := t.catalog.Find(id)
	if holder != nil && hasSameOrigin(holder) {
		return id, nil
	}
	for _, e := range listing.Entries {
		isNumbered := strings.HasPrefix(e.ID, id+"-") || strings.HasPrefix(id, e.ID+"-")
		if isNumbered && hasSameOrigin(e) && !t.Clashes(e.ID, data) {
			return e.ID, nil
		}
	}
	if holder != nil {
		return "", nil
	}
	return id, nil
}

// Clashes reports whether the id is known here for other notes.
func (t *Texts) Clashes(id string, data []byte) bool {
	e := t.catalog.Find(id)
	if e == nil {
		return false
	}
	known, knownErr := t.Load(e)
	arrival, err := protocol.Parse(data)
	if knownErr != nil || err != nil {
		return true
	}
	hasSameNotes := isEitherSent(known.Entry, arrival) || SameText([]byte(known.Body), []byte(arrival.Body))
	return !known.Meta.Created.Equal(arrival.Meta.Created) || !hasSameNotes
}

// isEitherSent reports whether one of two snapshots is a copy from a sent branch, which has another
// workspace than its original, and may say less.
func isEitherSent(known *Entry, arrival *protocol.Snapshot) bool {
	return known.Workspace == protocol.SentWorkspace || arrival.Meta.Workspace == protocol.SentWorkspace
}

// Admit adds what is missing of an arrival, and reports whether that was anything.
// The transaction must have the records, and the id must not clash. The handoff's
// own file comes after all that it relies on, so it is never seen without them.
func (t *Tx) Admit(a Arrival) (added bool, err error) {
	if _, err := t.saveAmendedLatest(); err != nil {
		return false, err
	}

	// The ancestors that are new here are archived, as they are history and no tasks to pick up.
	unknown := lists.Filter(a.Ancestors, func(id string) bool { return t.Catalog.Find(id) == nil })
	if err := t.writer.Archive(t.Now(), unknown...); err != nil {
		return false, err
	}
	if err := t.addNew(unknown, a.Snapshots); err != nil {
		return false, err
	}
	isNew := lists.Set(unknown)
	for _, id := range slices.Backward(a.Ancestors) {
		if isNew[id] {
			continue
		}
		if t.Texts.Clashes(id, a.Snapshots[id]) {
			t.Warnings.Add(codes.IDTaken,
				"the sender has another text of the ancestor %s; yours stays, and only its rules count", id)
		} else if _, err := t.addMissing(vault.Entry{ID: id, Snapshot: a.Snapshots[id]}); err != nil {
			return false, err
		}
	}

	state, err := t.stateToRecord(a)
	if err != nil {
		return false, err
	}

	added, err = t.addMissing(vault.Entry{ID: a.ID, Snapshot: a.Snapshots[a.ID], State: state, Data: a.Data})
	return added, errors.Join(err, t.updateLatest(nil))
}

// addNew stores snapshots that are not known here, first all their copies and then their files. It writes them side
// by side, as BenchmarkReceiveChain needs.
func (t *Tx) addNew(ids []string, snapshots map[string][]byte) error {
	if len(ids) == 0 {
		return nil
	}
	now := t.Now()
	if err := t.writer.SaveCopies(ids, snapshots, now); err != nil {
		return err
	}
	err := changes.SideBySide(ids, func(id string) error { return t.Catalog.Folder.add(id, snapshots[id], now) })
	t.forget()
	_, listErr := t.Catalog.List()
	return errors.Join(err, listErr)
}

// stateToRecord returns nil if the arrival adds nothing to the state that is here.
// Saved work is only ever added.
func (t *Tx) stateToRecord(a Arrival) (*changes.State, error) {
	var known *changes.State
	if a.State != nil {
		known = t.Catalog.State(a.ID, protocol.Meta{Created: a.State.Created})
	}
	if known == nil {
		// If the handoff came before as another's ancestor, it was archived then. A mark that the user
		// set stays, unless the arrival brings something new.
		if bringsNews := a.State != nil || t.Catalog.Find(a.ID) == nil; bringsNews && t.Records.Archived(a.ID) {
			return a.State, t.writer.Unarchive(a.ID)
		}
		return a.State, nil
	}

	gained := false
	for _, content := range known.Contents() {
		if _, arrived := a.Data[content.SHA256]; !arrived {
			continue
		}
		if _, err := t.Records.Object(content.SHA256); err != nil || !content.Saved {
			gained = true
		}
		content.Saved = true
	}
	if !gained {
		return nil, nil
	}
	return known, known.Check()
}

// addMissing saves a snapshot's records and then its file, as far as they are missing.
func (t *Tx) addMissing(entry vault.Entry) (added bool, err error) {
	stored := t.Catalog.Folder.entry(entry.ID)
	entry.Written = t.Now()
	if stored != nil {
		entry.Written = stored.Written()
	}

	if entry.State != nil || !t.Records.hasOwnCopy(entry.ID) {
		added = true
		err = t.writer.Save(entry)
	}
	if stored == nil && err == nil {
		added = true
		_, err = t.put(entry.ID, entry.Snapshot)
	}
	return added, err
}

// Relabel returns a snapshot's text with one id in place of another, where the frontmatter
// gives it as the snapshot's own or as its parent's. All else stays as it is.
func Relabel(data []byte, from, to string) []byte {
	const delimiters = 2

	var out strings.Builder
	passed := 0
	for line := range strings.Lines(protocol.Decode(data)) {
		key, value, _ := strings.Cut(line, ":")
		isLabel := strings.EqualFold(key, "snapshot") || strings.EqualFold(key, "parent")
		if passed < delimiters && isLabel && IDOf(strings.Trim(value, " \"'\n")) == from {
			line = strings.Replace(line, from, to, 1)
		}
		if strings.TrimSpace(line) == "---" {
			passed++
		}
		out.WriteString(line)
	}
	return []byte(out.String())
}

// formerIDField is the field of the frontmatter that holds an imported handoff's id in Passoff.
const formerIDField = "passoff_id"

// Import is a handoff from another tool, with the time that it was written there.
type Import struct {
	FormerID string
	Meta     protocol.Meta
	Body     string
	// Pickup is nil if it was not picked up.
	Pickup   *vault.Pickup
	Archived bool
}

// Imported returns the imported snapshots of all worktrees by their former ids.
func (l *Lineage) Imported() (map[string]*Entry, error) {
	if _, err := l.catalog.List(); err != nil {
		return nil, err
	}

	imported := map[string]*Entry{}
	for _, e := range l.family().all {
		// An imported snapshot has no state of git, so most files need not be read.
		if e.Branch != "" {
			continue
		}
		var id string
		if snap, _, err := e.load(); err == nil && json.Unmarshal(snap.Meta.Extra[formerIDField], &id) == nil {
			imported[id] = e
		}
	}
	return imported, nil
}

// Import stores a handoff. The transaction must have the records. The marks come before the file,
// so it is never seen with another status.
func (t *Tx) Import(in Import) (*Entry, error) {
	formerID, _ := json.Marshal(in.FormerID) // A string always marshals.
	in.Meta.Extra = map[string]json.RawMessage{formerIDField: formerID}

	id := ""
	for counter := 1; id == "" || t.taken(id); counter++ {
		in.Meta.Snapshot = protocol.FileName(in.Meta.Created, in.Meta.Task, counter)
		id = IDOf(in.Meta.Snapshot)
	}
	data, err := protocol.Marshal(in.Meta, in.Body)
	if err != nil {
		return nil, err
	}

	if in.Pickup != nil {
		err = t.writer.AddPickup(id, *in.Pickup)
	}
	if in.Archived && err == nil {
		err = t.writer.Archive(t.Now(), id)
	}
	if err == nil {
		_, err = t.addMissing(vault.Entry{ID: id, Snapshot: data})
	}
	if err != nil {
		return nil, t.Catalog.writeError(err)
	}
	return t.Catalog.Folder.entry(id), nil
}

// Importing runs change, which calls [Tx.Import], under the locks. It then brings latest.md up to date.
func (s *Store) Importing(ctx context.Context, change func(*Tx) error) error {
	return s.changeMarks(ctx, change)
}

// AddPush records a push that is about to be made. The snapshots of a branch stay listed, from their copies,
// as git takes their files over when that is checked out, and removes them when it is left.
func (s *Store) AddPush(ctx context.Context, push vault.Push, onBranch []string) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	for _, id := range onBranch {
		if err := t.Catalog.copyToVault(t.writer, t.Catalog.Find(id)); err != nil {
			return recordsError(err)
		}
	}
	return errors.Join(t.AddPush(push), recordsError(t.writer.MarkOnBranch(onBranch)))
}

// AddPush records a push. The transaction must have the records.
func (t *Tx) AddPush(push vault.Push) error { return recordsError(t.writer.AddPush(push)) }

// NoteCarried records which files of a snapshot's work a send leaves here, given those that it carries.
func (s *Store) NoteCarried(ctx context.Context, snap *Snapshot, carried []string) error {
	var stayed []changes.Path
	isCarried := lists.Set(carried)
	for _, f := range cmp.Or(s.Catalog.State(snap.ID, snap.Meta), &changes.State{}).Work {
		if !isCarried[f.Name()] {
			stayed = append(stayed, f.Path)
		}
	}
	if slices.Equal(stayed, s.Records.Stayed(snap.ID)) {
		return nil
	}
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	return recordsError(t.writer.SetStayed(snap.ID, stayed))
}

// MakeRoomForBranch removes the files of snapshots that were sent on a branch, so that their copies stand in.
// A sparse checkout of the branch would not replace them, and git would show them as changes that block a switch.
func (s *Store) MakeRoomForBranch(ctx context.Context, ids []string) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()
	defer t.forget()

	sent := t.Records.SentOnBranch()
	for _, id := range ids {
		name := id + ".md"
		data, readErr := t.Catalog.Folder.Read(name)
		if readErr != nil || !slices.Contains(sent, id) || !t.Records.matchesCopy(id, data) {
			continue
		}
		isTracked, err := t.Checkout.TracksWithin(ctx, protocol.StoreDir+"/"+name)
		if err == nil && !isTracked {
			err = t.Catalog.Folder.remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
