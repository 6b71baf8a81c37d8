package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// This file records which task a conversation holds, and finds the one that a new snapshot continues.

// MarkLoaded records a pickup at the present time, by a conversation whose id may be empty. A failure is
// only a warning, so that a read-only workspace still gets its delivery.
func (s *Store) MarkLoaded(ctx context.Context, snap *Snapshot, pickup vault.Pickup, conversation string) {
	if snap.Entry == nil && !snap.isLatestFile {
		return
	}
	pickup.At = s.Now()
	if err := s.addPickup(ctx, snap, pickup, conversation); err != nil {
		s.Warnings.Add(codes.PickupUnrecorded,
			"this pickup could not be recorded, so the status stays as it was: %v", err)
	}
}

// addPickup also gives the vault any edits, and a copy of a snapshot that was written
// without the tool. Unless there is an edit to settle, it takes only the records' lock.
func (s *Store) addPickup(ctx context.Context, snap *Snapshot, pickup vault.Pickup, conversation string) error {
	if own, _ := s.Texts.differing(); own != nil {
		// A store that cannot be written stays as it is, and is still read as one text.
		s.Settle(ctx)
	}
	s.settleOtherWorktrees(ctx)
	writer, err := s.beginRecords(ctx)
	if err != nil {
		return err
	}
	defer writer.End()

	s.Texts.keepEdits(writer)

	// The snapshot may have been deleted meanwhile.
	e := snap.Entry
	if e == nil || !e.Folder.Has(e.ID+".md") {
		return nil
	}
	if err := errors.Join(writer.AddPickup(e.ID, pickup), writer.Hold(conversation, e.ID)); err != nil {
		return err
	}

	if s.Catalog.InStore(e) && s.Lineage.IsLive(e) {
		s.keepOlderCommits(ctx, writer, e)
	}
	return s.Catalog.copyToVault(writer, e)
}

// copyToVault gives the vault a copy of a snapshot that was written without the tool. The entry may be nil.
func (c *Catalog) copyToVault(writer *vault.Writer, e *Entry) error {
	if !e.isSound() || !c.InStore(e) {
		return nil
	}
	if _, copied := c.records.FindCopy(e.ID); copied {
		return nil
	}
	data, err := e.Read()
	if err != nil {
		return err
	}
	return writer.Save(vault.Entry{ID: e.ID, Snapshot: data, Written: e.Written()})
}

// maxPossibleParents bounds the newest tasks that are looked at for one that was picked up.
const maxPossibleParents = 50

// Holder is a conversation, as far as it is known.
type Holder struct {
	// ID is the client's for it.
	ID string
	// Logged lists the snapshots that its log shows it to have picked up or written, the latest first.
	Logged []string
}

// HeldBy returns the live snapshot of the task that a conversation last picked up or wrote, or nil.
// Of the last in the log and the one in the records, the one that was used later counts.
func (t *Tasks) HeldBy(holder Holder) *Entry {
	ids := holder.Logged
	if holder.ID != "" {
		// The records miss a call that does not name its conversation, and the log one that it has yet to note.
		recorded := t.records.Held(holder.ID)
		if len(ids) == 0 || t.lastUsed(recorded).After(t.lastUsed(ids[0])) {
			ids = slices.Concat([]string{recorded}, ids)
		} else {
			ids = slices.Concat(ids, []string{recorded})
		}
	}

	for _, id := range ids {
		if live := t.lineage.LiveOf(id); live != nil {
			return live
		}
	}
	return nil
}

// lastUsed returns when a snapshot was last picked up, or else written. It is zero for an unknown one.
func (t *Tasks) lastUsed(id string) time.Time {
	e := t.lineage.soundEntry(id)
	if e == nil {
		return time.Time{}
	}
	if pickups := t.records.Pickups(id); len(pickups) > 0 {
		return pickups[len(pickups)-1].At
	}
	return e.Written()
}

// ParentInTask returns the snapshot that a new one with a task's given name continues. It returns nil
// if the task is new, or was finished.
func (t *Tasks) ParentInTask(ctx context.Context, task string) *Entry {
	e := t.headOf(ctx, task)
	if e == nil || t.records.IsArchived(e) {
		return nil
	}
	t.warnIfOfOtherBranch(ctx, e)
	return e
}

// ParentByDefault returns the snapshot that a new one with no name continues, or nil: that of the task
// which its conversation holds, or else of this branch's task with its title. If those are two, it warns,
// and the title counts if its task was picked up too.
func (t *Tasks) ParentByDefault(ctx context.Context, holder Holder, title string) *Entry {
	held := t.HeldBy(holder)
	titled := t.withTitle(ctx, title)
	if held == nil || held == titled {
		return titled
	}

	parent := held
	if other := titled; other != nil && !hasTitle(held, title) {
		if t.records.Loaded(titled.ID) {
			parent, other = titled, held
		}
		t.Warnings.Add(codes.ParentPossible, "this conversation holds %s, and %s has this title; %s is continued",
			held.ID, titled.ID, parent.ID).
			WithRemedy("if that is wrong, delete this handoff, and write it again with --parent %s",
				message.Arg(other.ID))
	}
	t.warnIfOfOtherBranch(ctx, parent)
	return parent
}

// isTakenOver reports whether a snapshot was written in another clone, and picked up in this one. Its task
// may go on here on any branch, as the one that it names is its writer's.
func (t *Tasks) isTakenOver(e *Entry) bool {
	return !t.records.WasWrittenHere(e.Workspace) && t.records.Loaded(e.ID)
}

func (t *Tasks) warnIfOfOtherBranch(ctx context.Context, parent *Entry) {
	if now := t.branch(ctx); branchesDiffer(t.branchOf(parent, now), now) && !t.isTakenOver(parent) {
		t.Warnings.Add(codes.OtherBranch, "this continues the task %s, but %s",
			message.Code(parent.Task), writtenOnOtherBranch(parent.ID, parent.Branch, now)).
			WithRemedy("if the work is unrelated, delete this handoff, and write it again with --no-parent")
	}
}

// withTitle returns this workspace's newest live snapshot whose task a title names, and that is of this
// branch or taken over, or nil. With no branch, any is.
func (t *Tasks) withTitle(ctx context.Context, title string) *Entry {
	return lists.Find(t.lineage.liveHere(), func(e *Entry) bool {
		if !hasTitle(e, title) {
			return false
		}
		now := t.branch(ctx)
		return now == git.Detached || !branchesDiffer(t.branchOf(e, now), now) || t.isTakenOver(e)
	})
}

// hasTitle reports whether a title names a snapshot's task. As a name is short and has no signs, two
// titles that give the same one must also agree in what it leaves out.
func hasTitle(e *Entry, title string) bool {
	if e.Task == "" || e.Task != protocol.TaskName(title) {
		return false
	}
	isGap := func(r rune) bool { return r != '#' && (unicode.IsSpace(r) || unicode.IsPunct(r)) }
	words := func(title string) []string { return strings.FieldsFunc(strings.ToLower(title), isGap) }
	return e.Task != protocol.TaskName(e.Title) || slices.Equal(words(e.Title), words(title))
}

// PossibleParent returns a task that fits here, and that was picked up or has a name. Failing that, it
// returns one that was taken over, or nil.
func (t *Tasks) PossibleParent(ctx context.Context, task string) *Entry {
	// If git cannot tell the branch, the write has warned of that.
	fitting, _ := t.ThatFit(ctx)
	isPossible := func(e *Entry) bool { return (task != "" && e.Task == task) || t.records.Loaded(e.ID) }
	return cmp.Or(lists.Find(lists.First(fitting, maxPossibleParents), isPossible),
		lists.Find(lists.First(t.lineage.liveHere(), maxPossibleParents), t.isTakenOver))
}
