package catalog

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/problem"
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

	entries := listing.Entries
	if filter.Worktrees {
		entries = slices.Concat(entries, c.inOtherWorktrees(entries))
		slices.SortFunc(entries, store.Newest)
	}
	task := protocol.TaskName(filter.Task)
	return keep(entries, func(e *store.Entry) bool {
		if filter.Task != "" && e.Task != task && e.Task != filter.Task {
			return false
		}
		return hasTags(e, filter.Tags) && (filter.Status == "" || c.Status(e.ID) == filter.Status)
	}), nil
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
