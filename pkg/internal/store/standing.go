package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// This file has the warnings that a snapshot may not be the one to go on from.

// StaleAfter is the age past which a handoff may no longer be wanted.
const StaleAfter = 7 * 24 * time.Hour

// maxDamagedNamed bounds the warnings of newer files that are damaged.
const maxDamagedNamed = 5

// WarnOfChoice says which task was taken where no REF was given, if there are others and it is not the
// only one that fits.
func (t *Tasks) WarnOfChoice(ctx context.Context, snap *Snapshot) {
	if snap.Choice == nil {
		return
	}
	others := t.lineage.OtherTasks(snap)
	if snap.Choice.Why == "" && len(others) == 0 {
		return
	}
	if fitting, _ := t.ThatFit(ctx); slices.Equal(IDs(fitting), []string{snap.ID}) {
		return
	}

	text := snap.ID + " is taken, as the newest"
	if snap.Choice.Why != "" {
		text = fmt.Sprintf("%s is taken, and not the newest: %s", describe(snap.Entry), snap.Choice.Why)
	}
	if len(others) > 0 {
		text += ". Also live here: " + message.Codes(IDs(others))
	}
	t.Warnings.Add(codes.TaskChosen, "%s", text).WithRemedy("give a task or an id to take another")
}

// WarnOfAge warns if a snapshot is stale, or is dated in the future.
func (c *Catalog) WarnOfAge(snap *Snapshot) {
	if snap.Meta.Created.IsZero() {
		return
	}
	switch age := c.Now().Sub(snap.Meta.Created); {
	case age > StaleAfter:
		c.Warnings.Add(codes.Stale, "this handoff was written %s; check that it is still wanted", message.Age(age))
	case age < -ClockSlack:
		c.warnOfFuture(snap.Path)
	}
}

// WarnIfFuture warns if a snapshot's created is still to come.
func (c *Catalog) WarnIfFuture(e *Entry) {
	if !e.Dated.Equal(e.Created()) {
		c.warnOfFuture(e.Path())
	}
}

func (c *Catalog) warnOfFuture(path string) {
	c.Warnings.Add(codes.CreatedFuture, "created lies in the future, so the file's own time orders it").In(path)
}

// WarnOfNewer names later snapshots that could not be taken in a snapshot's place,
// because their files are damaged or missing.
func (c *Catalog) WarnOfNewer(snap *Snapshot) {
	listing, err := c.List()
	if err != nil || snap.Entry == nil {
		return
	}
	for _, e := range lists.First(listing.Damaged, maxDamagedNamed) {
		if e.ID != snap.ID && e.NewerThan(snap.Entry) && c.records.isUnarchived(e) {
			c.Warnings.Add(codes.SnapshotDamaged, "it is newer than %s, but %s", snap.ID, e.Problem).In(e.Path()).
				WithRemedy("`handoff pickup %s` delivers it as text", message.Arg(e.ID))
		}
	}

	if c.writtenLast(snap) {
		return
	}
	// An id starts with the local time of writing, which is within a day of UTC.
	since := snap.Entry.Dated.Add(-24 * time.Hour).UTC().Format("060102-1504")
	for _, e := range c.onlyInVault(listing, since) {
		if e.NewerThan(snap.Entry) && c.records.Status(e.ID) == StatusOpen {
			c.Warnings.Add(codes.SnapshotMissing, "%s is open and newer, but its file is missing", e.ID).
				WithRemedy("`handoff pickup %s` loads the vault's copy", message.Arg(e.ID))
		}
	}
}

// writtenLast reports whether the tool wrote the snapshot here, and has copied nothing
// to the vault since. Then no copy is newer, and the copies need not be listed, which
// would take pickup past its target in BenchmarkTenThousandSnapshots.
func (c *Catalog) writtenLast(snap *Snapshot) bool {
	copies := c.records.copyFolders(ownCopies)
	writtenHere := snap.Meta.Workspace == c.Location.Root && c.records.HasState(snap.ID)
	if !writtenHere || len(copies) != 1 {
		return false
	}
	dir, dirErr := copies[0].root.Lstat(".")
	file, err := copies[0].root.Lstat(snap.ID + ".md")
	if err != nil || dirErr != nil {
		return false
	}
	// Times in whole seconds are too coarse to tell.
	added := fsutil.ChangeTime(file)
	return added.Nanosecond() != 0 && added.Equal(dir.ModTime())
}

// WarnOfStanding warns if a snapshot is not where its task stands: it is archived, or
// was continued.
func (l *Lineage) WarnOfStanding(snap *Snapshot) {
	e := snap.Entry
	if e == nil {
		return
	}
	// continued is the id of its newest child, if that is archived and no other descendant supersedes it.
	continued := ""
	isChild := func(child *Entry) bool { return child.ParentID() == e.ID }
	if successor := l.Successor(e); successor != nil {
		l.Warnings.Add(codes.Superseded, "%s is superseded by %s", e.ID, successor.ID).
			WithRemedy("`handoff pickup %s` delivers the task as it stands now",
				message.Arg(l.family().newestLine(e).ID))
	} else if child := lists.Find(l.family().all, isChild); child != nil && l.records.IsArchived(child) {
		continued = child.ID
	}

	switch {
	case l.records.IsArchived(e) && continued != "":
		l.Warnings.Add(codes.Archived, "%s is archived, and so is its successor %s", e.ID, continued)
	case l.records.IsArchived(e):
		l.Warnings.Add(codes.Archived, "%s is archived, so its work may be finished or given up", e.ID)
	case continued != "":
		l.Warnings.Add(codes.SuccessorArchived,
			"%s was continued by %s, which is archived, so these notes may be out of date", e.ID, continued).
			WithRemedy("if the task is finished, run `handoff done %s`", message.Arg(e.ID))
	}
}

// WarnOfBranch warns if a snapshot is of another branch than the current one, or the one that it was just made from.
func (t *Tasks) WarnOfBranch(ctx context.Context, snap *Snapshot) {
	then := BranchOf(snap.Meta.Git)
	now := t.branch(ctx)
	if !branchesDiffer(then, now) || slices.Contains(t.ReturnedOn(snap.ID), now) {
		return
	}
	if origin, _ := t.Checkout.View().Repo.MadeFrom(now); origin != then {
		t.Warnings.Add(codes.OtherBranch, "%s", writtenOnOtherBranch(snap.ID, then, now))
	}
}
