package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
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
func (c *Catalog) Select(filter Filter) ([]*store.Entry, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	for _, e := range problem.FirstFew(listing.Damaged) {
		c.warnings.Add(codes.SnapshotDamaged, "it is left out: %s", e.Problem).In(e.Path())
	}
	for _, name := range problem.FirstFew(listing.Strays) {
		c.warnings.Add(codes.StrayFile, store.StrayMessage).In(c.store.Path(name))
	}

	return c.withEditedBodies(c.accepted(filter, c.inScope(filter))), nil
}

func (c *Catalog) inScope(filter Filter) []*store.Entry {
	if filter.Worktrees {
		return c.family().all
	}
	return c.listing.Entries
}

func (c *Catalog) accepted(filter Filter, entries []*store.Entry) []*store.Entry {
	task := protocol.TaskName(filter.Task)
	return keep(entries, func(e *store.Entry) bool {
		if filter.Task != "" && e.Task != task && e.Task != filter.Task {
			return false
		}
		return hasTags(e, filter.Tags) && c.hasStatus(e, filter.Status)
	})
}

func (c *Catalog) hasStatus(e *store.Entry, status Status) bool {
	if status == StatusLive {
		return c.IsLive(e)
	}
	return status == "" || c.Status(e.ID) == status
}

// WarnOfUnseen follows a [Catalog.Select] among whose snapshots find has found nothing. It
// says where find does find some: past the filter, in other worktrees, or in the vault.
func (c *Catalog) WarnOfUnseen(filter Filter, find func([]*store.Entry) []*store.Entry) {
	if narrows := filter.Status != "" || filter.Task != "" || len(filter.Tags) > 0; narrows {
		if found := find(c.inScope(filter)); len(found) > 0 {
			c.warnings.Add(codes.FilteredOut, "the filter leaves out %s (%s): %s",
				prose.Count(len(found), "handoff"), c.countByStatus(found), prose.Codes(store.IDs(found)))
		}
	}
	if found := find(c.accepted(filter, c.family().others)); len(found) > 0 {
		c.warnings.Add(codes.FoundElsewhere, "other worktrees or folders of this repository have %s: %s",
			prose.Count(len(found), "handoff"), prose.Codes(store.IDs(found))).
			WithRemedy("--worktrees includes them")
	}
	if found := find(c.accepted(filter, c.onlyInVault(c.listing, ""))); len(found) > 0 {
		c.warnings.Add(codes.FoundElsewhere, "the vault has %s whose file is gone: %s",
			prose.Count(len(found), "handoff"), prose.Codes(store.IDs(found))).
			WithRemedy("`handoff show ID` prints one")
	}
}

// countByStatus gives "2 open, 1 archived".
func (c *Catalog) countByStatus(entries []*store.Entry) string {
	var counts []string
	for _, status := range []Status{StatusOpen, StatusLoaded, StatusArchived} {
		if count := len(c.accepted(Filter{Status: status}, entries)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(counts, ", ")
}

func hasTags(e *store.Entry, tags []string) bool {
	for _, tag := range tags {
		if !slices.ContainsFunc(e.Tags(), func(have string) bool { return strings.EqualFold(have, tag) }) {
			return false
		}
	}
	return true
}

// keep returns a new list of the entries that accept accepts.
func keep(entries []*store.Entry, accept func(*store.Entry) bool) (kept []*store.Entry) {
	for _, e := range entries {
		if accept(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// WarnIfFuture warns if a snapshot's created is still to come.
func (c *Catalog) WarnIfFuture(e *store.Entry) {
	if e.Future() {
		c.warnOfFuture(e.Path())
	}
}

func (c *Catalog) warnOfFuture(path string) {
	c.warnings.Add(codes.CreatedFuture, "created lies in the future, so the file's own time orders it").In(path)
}
