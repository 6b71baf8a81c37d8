package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Filter narrows a list. The zero value accepts every snapshot of this workspace.
type Filter struct {
	Status Status
	// Tags must all be present, in any letter case.
	Tags []string
	Task string
	// Worktrees adds the snapshots of the other worktrees, removed ones too.
	Worktrees bool
}

// Select returns the snapshots that the filter accepts, newest first. It warns of
// the store's damaged and stray files.
func (c *Store) Select(filter Filter) ([]*Entry, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	for _, e := range message.FirstFew(listing.Damaged) {
		c.warnings.Add(codes.SnapshotDamaged, "it is left out: %s", e.Problem).In(e.Path())
	}
	for _, name := range message.FirstFew(listing.Strays) {
		c.warnings.Add(codes.StrayFile, StrayMessage).In(c.store.Path(name))
	}

	return c.withEditedBodies(c.accepted(filter, c.inScope(filter))), nil
}

func (c *Store) inScope(filter Filter) []*Entry {
	if filter.Worktrees {
		return c.family().all
	}
	return c.listing.Entries
}

func (c *Store) accepted(filter Filter, entries []*Entry) []*Entry {
	task := protocol.TaskName(filter.Task)
	return keep(entries, func(e *Entry) bool {
		if filter.Task != "" && e.Task != task && e.Task != filter.Task {
			return false
		}
		return hasTags(e, filter.Tags) && c.hasStatus(e, filter.Status)
	})
}

func (c *Store) hasStatus(e *Entry, status Status) bool {
	if status == StatusLive {
		return c.IsLive(e)
	}
	return status == "" || c.Status(e.ID) == status
}

// WarnOfUnseen follows a [Store.Select] among whose snapshots find has found nothing. It
// says where find does find some: past the filter, in other worktrees, or in the vault.
func (c *Store) WarnOfUnseen(filter Filter, find func([]*Entry) []*Entry) {
	if narrows := filter.Status != "" || filter.Task != "" || len(filter.Tags) > 0; narrows {
		if found := find(c.inScope(filter)); len(found) > 0 {
			c.warnings.Add(codes.FilteredOut, "the filter leaves out %s (%s): %s",
				message.Count(len(found), "handoff"), c.countByStatus(found), message.Codes(IDs(found)))
		}
	}
	if found := find(c.accepted(filter, c.family().others)); len(found) > 0 {
		c.warnings.Add(codes.FoundElsewhere, "other worktrees or folders of this repository have %s: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("--worktrees includes them")
	}
	if found := find(c.accepted(filter, c.onlyInVault(c.listing, ""))); len(found) > 0 {
		c.warnings.Add(codes.FoundElsewhere, "the vault has %s whose file is gone: %s",
			message.Count(len(found), "handoff"), message.Codes(IDs(found))).
			WithRemedy("`handoff show ID` prints one")
	}
}

// countByStatus gives "2 open, 1 archived".
func (c *Store) countByStatus(entries []*Entry) string {
	var counts []string
	for _, status := range []Status{StatusOpen, StatusLoaded, StatusArchived} {
		if count := len(c.accepted(Filter{Status: status}, entries)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(counts, ", ")
}

func hasTags(e *Entry, tags []string) bool {
	for _, tag := range tags {
		if !slices.ContainsFunc(e.Tags(), func(have string) bool { return strings.EqualFold(have, tag) }) {
			return false
		}
	}
	return true
}

// keep returns a new list of the entries that accept accepts.
func keep(entries []*Entry, accept func(*Entry) bool) (kept []*Entry) {
	for _, e := range entries {
		if accept(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// WarnIfFuture warns if a snapshot's created is still to come.
func (c *Store) WarnIfFuture(e *Entry) {
	if e.Future() {
		c.warnOfFuture(e.Path())
	}
}

func (c *Store) warnOfFuture(path string) {
	c.warnings.Add(codes.CreatedFuture, "created lies in the future, so the file's own time orders it").In(path)
}
