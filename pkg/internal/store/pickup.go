package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/protocol/codes"
)

// StaleAfter is the age past which a handoff may no longer be wanted.
const StaleAfter = 7 * 24 * time.Hour

// maxDamagedNamed bounds the warnings of newer files that are damaged.
const maxDamagedNamed = 5

// WarnOfAge warns if a snapshot is stale, or is dated in the future.
func (c *Store) WarnOfAge(snap *Snapshot) {
	if snap.Meta.Created.IsZero() {
		return
	}
	switch age := c.config.Now().Sub(snap.Meta.Created); {
	case age > StaleAfter:
		c.warnings.Add(codes.Stale, "this handoff was written %s; check that it is still wanted", message.Age(age))
	case age < -ClockSlack:
		c.warnOfFuture(snap.Path)
	}
}

// WarnOfNewer names later snapshots that could not be taken in a snapshot's place,
// because their files are damaged or missing.
func (c *Store) WarnOfNewer(snap *Snapshot) {
	listing, err := c.List()
	if err != nil || snap.Entry == nil {
		return
	}
	for _, e := range listing.Damaged[:min(len(listing.Damaged), maxDamagedNamed)] {
		if e.ID != snap.ID && e.NewerThan(snap.Entry) && c.isUnarchived(e) {
			c.warnings.Add(codes.SnapshotDamaged, "it is newer than %s, but %s", snap.ID, e.Problem).In(e.Path()).
				WithRemedy("`handoff pickup %s` delivers it as text", message.Arg(e.ID))
		}
	}

	if c.writtenLast(snap) {
		return
	}
	// An id starts with the local time of writing, which is within a day of UTC.
	since := snap.Entry.Dated().Add(-24 * time.Hour).UTC().Format("060102-1504")
	for _, e := range c.onlyInVault(listing, since) {
		if e.NewerThan(snap.Entry) && c.Status(e.ID) == StatusOpen {
			c.warnings.Add(codes.SnapshotMissing, "%s is open and newer, but its file is missing", e.ID).
				WithRemedy("`handoff pickup %s` loads the vault's copy", message.Arg(e.ID))
		}
	}
}

// writtenLast reports whether the tool wrote the snapshot here, and has copied nothing
// to the vault since. Then no copy is newer, and the copies need not be listed, which
// would take pickup past its target in BenchmarkTenThousandSnapshots.
func (c *Store) writtenLast(snap *Snapshot) bool {
	copies := c.ownCopies()
	writtenHere := snap.Meta.Workspace == c.location.Root && c.records.HasState(snap.ID)
	return writtenHere && len(copies) == 1 && copies[0].AddedLast(snap.ID+".md")
}

// WarnOfStanding warns if a snapshot is not where its task stands: it is archived, or
// was continued.
func (c *Store) WarnOfStanding(snap *Snapshot) {
	e := snap.Entry
	if e == nil {
		return
	}
	if successor := c.Successor(e); successor != nil {
		c.warnings.Add(codes.Superseded, "%s is superseded by %s", e.ID, successor.ID).
			WithRemedy("`handoff pickup %s` delivers the task as it stands now",
				message.Arg(c.family().newestLine(e).ID))
	}

	continued := c.archivedSuccessor(e)
	switch {
	case c.IsArchived(e) && continued != "":
		c.warnings.Add(codes.Archived, "%s is archived, and so is its successor %s", e.ID, continued)
	case c.IsArchived(e):
		c.warnings.Add(codes.Archived, "%s is archived, so its work may be finished or given up", e.ID)
	case continued != "":
		c.warnings.Add(codes.SuccessorArchived,
			"%s was continued by %s, which is archived, so these notes may be out of date", e.ID, continued).
			WithRemedy("if the task is finished, run `handoff done %s`", message.Arg(e.ID))
	}
}

// archivedSuccessor returns the id of the newest child of a snapshot that is not
// superseded, if that child is archived. Otherwise it returns "".
func (c *Store) archivedSuccessor(e *Entry) string {
	if c.Successor(e) != nil {
		return ""
	}
	all := c.family().all
	at := slices.IndexFunc(all, func(child *Entry) bool { return child.ParentID() == e.ID })
	if at < 0 || c.isUnarchived(all[at]) {
		return ""
	}
	return all[at].ID
}

// WarnOfBranch warns if a snapshot was written on another branch than the current one.
func (c *Store) WarnOfBranch(ctx context.Context, snap *Snapshot) {
	then := BranchOf(snap.Meta.Git)
	if now := c.branch(ctx); branchesDiffer(then, now) {
		c.warnings.Add(codes.OtherBranch, "%s", writtenOnOtherBranch(snap.ID, then, now))
	}
}

// MarkLoaded records a pickup at the present time, by a conversation whose id may be empty. A failure is
// only a warning, so that a read-only workspace still gets its delivery.
func (c *Store) MarkLoaded(ctx context.Context, snap *Snapshot, pickup vault.Pickup, conversation string) {
	if snap.Entry == nil && !snap.IsLatestFile() {
		return
	}
	pickup.At = c.config.Now()
	if err := c.addPickup(ctx, snap, pickup, conversation); err != nil {
		c.warnings.Add(codes.PickupUnrecorded,
			"this pickup could not be recorded, so the status stays as it was: %v", err)
	}
}

// addPickup also gives the vault any edits, and a copy of a snapshot that was written
// without the tool. Unless there is an edit to settle, it takes only the records' lock.
func (c *Store) addPickup(ctx context.Context, snap *Snapshot, pickup vault.Pickup, conversation string) error {
	c.settleEdits(ctx)
	c.settleOtherWorktrees(ctx)
	writer, err := c.beginRecords(ctx)
	if err != nil {
		return err
	}
	defer writer.End()

	c.keepEdits(writer)

	// The snapshot may have been deleted meanwhile.
	e := snap.Entry
	if e == nil || !e.Folder.Has(e.ID+".md") {
		return nil
	}
	if err := errors.Join(writer.AddPickup(e.ID, pickup), writer.Hold(conversation, e.ID)); err != nil {
		return err
	}

	if c.InStore(e) && c.IsLive(e) {
		c.keepOlderCommits(ctx, writer, e)
	}
	return c.copyToVault(writer, e)
}
