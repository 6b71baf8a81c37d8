package store

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// NewSnapshot is a snapshot to add. Its name and its time are yet to be chosen.
type NewSnapshot struct {
	Meta    protocol.Meta
	Body    string
	Capture *changes.Capture
	// Lacking is as in [vault.Entry].
	Lacking []changes.Path
}

// Add stores a new snapshot, makes it the latest, and notes that a conversation holds it. It calls complete
// once an amended latest.md has become a snapshot, which may then be the parent. After its file is written,
// nothing can fail the call: recorded says whether its records were saved too.
func (t *Tx) Add(
	ctx context.Context, conversation string, complete func() NewSnapshot,
) (snap *Snapshot, recorded bool, err error) {
	_, rescueErr := t.saveAmendedLatest()
	n := complete()

	earlier := t.Lineage.family().all
	n.Meta.Created = nextCreated(t.Now(), earlier)
	if len(earlier) > 0 && !earlier[0].Rank.Before(n.Meta.Created) {
		// The clock has stepped back.
		n.Meta.SortsAt = justAfter(earlier[0]).In(n.Meta.Created.Location())
	}
	snap, err = t.addUnderFreeID(n.Meta, n.Body)
	if errors.Is(err, protocol.ErrTooLarge) {
		return nil, false, message.Refused(codes.TooLarge, "%w", err)
	}
	if err != nil {
		return nil, false, t.Catalog.writeError(err)
	}

	// latest.md, the refs and the records go to the disk side by side. A latest.md that could
	// not be rescued stays as it is.
	var writes sync.WaitGroup
	var latestErr, commitsErr error
	if rescueErr == nil {
		writes.Go(func() { latestErr = t.Catalog.Folder.setLatest(snap.Data) })
	} else {
		latestErr = errors.Join(rescueErr, t.Catalog.Folder.sync())
	}
	n.Capture.Created = n.Meta.Created
	// If git's folder cannot be written now, the refs wait for the records to reach the vault.
	if t.writer != nil && !t.writer.VaultFailed() {
		writes.Go(func() { commitsErr = t.Checkout.KeepCommits(ctx, snap.ID, &n.Capture.State) })
	}
	recorded = t.record(snap, vault.Entry{
		State:        &n.Capture.State,
		Data:         n.Capture.Data,
		Lacking:      n.Lacking,
		KeepsCommits: n.Capture.CoversWork(),
	})
	writes.Wait()
	t.warnIfUnkept(snap.ID, commitsErr)
	if latestErr != nil {
		t.Warnings.Add(codes.LatestStale, "the snapshot is saved, but this file could not be replaced: %v", latestErr).
			In(t.Catalog.Folder.Path(protocol.LatestName))
	}

	clear(t.Texts.latests)
	if recorded {
		t.prune(ctx)
		t.Tasks.WarnIfRecordsLarge()
	}
	if t.writer != nil {
		_ = t.writer.Hold(conversation, snap.ID) // if this fails, its log may still tell
	}
	return snap, recorded, nil
}

// nextCreated returns the time for a new snapshot: whole seconds, unless it takes a
// fraction to come after the earlier ones, which are newest first. That keeps the order
// in the files themselves.
func nextCreated(now time.Time, earlier []*Entry) time.Time {
	second := now.Truncate(time.Second)
	last := lists.Find(earlier, func(e *Entry) bool { return e.Rank.Before(second.Add(time.Second)) })
	if last == nil || last.Rank.Before(second) {
		return second
	}

	earliest := justAfter(last)
	if now.After(earliest) {
		return now.Truncate(time.Millisecond)
	}
	return earliest.In(now.Location())
}

func justAfter(e *Entry) time.Time { return e.Rank.Truncate(time.Millisecond).Add(time.Millisecond) }

// addUnderFreeID stores a snapshot under the first name that is free in this store
// and in the vault, which all worktrees share.
func (t *Tx) addUnderFreeID(meta protocol.Meta, body string) (*Snapshot, error) {
	for counter := 1; ; counter++ {
		meta.Snapshot = protocol.FileName(meta.Created, meta.Task, counter)
		id := IDOf(meta.Snapshot)
		if t.taken(id) {
			continue
		}
		data, err := protocol.Marshal(meta, body)
		if err != nil {
			return nil, err
		}
		snap, err := t.put(id, data)
		if !errors.Is(err, fs.ErrExist) {
			return snap, err
		}
	}
}

func (t *Tx) taken(id string) bool {
	if t.Catalog.Folder.Has(id + ".md") {
		return true
	}
	// Where this worktree cannot write the vault, the others may not either, so
	// their ids are only in their stores.
	if t.writer != nil && t.writer.VaultFailed() && t.Catalog.Find(id) != nil {
		return true
	}
	_, inVault := t.Records.FindCopy(id)
	return inVault || t.Records.Status(id) != StatusOpen
}

// put stores a snapshot's exact bytes, and enters it in the listing.
func (t *Tx) put(id string, data []byte) (*Snapshot, error) {
	if err := t.Catalog.Folder.add(id, data, t.Now()); err != nil {
		return nil, err
	}
	e := t.Catalog.Folder.entry(id)
	if e == nil {
		return nil, errors.New("the new snapshot was removed at once")
	}
	t.Catalog.listing.insert(e)
	t.Lineage.kin = nil

	parsed, err := protocol.Parse(data)
	if err != nil {
		return nil, err
	}
	return &Snapshot{Snapshot: parsed, ID: id, Path: e.Path(), Data: data, Entry: e}, nil
}

// record saves a snapshot's copy with what the entry has of its work. The snapshot stands
// without them, so a failure is a warning.
func (t *Tx) record(snap *Snapshot, entry vault.Entry) (saved bool) {
	entry.ID = snap.ID
	entry.Snapshot = snap.Data
	entry.Written = snap.Entry.Written()
	entry.Root = t.Location.Root
	err := t.writerErr
	if err == nil {
		err = t.writer.Save(entry)
	}
	if err != nil {
		t.Warnings.Add(codes.RecordsUnsaved,
			"the snapshot is saved, but not its records, so its work cannot be compared or restored: %v", err)
	}
	return err == nil
}
