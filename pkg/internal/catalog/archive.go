package catalog

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// ToArchive resolves REFs, each once, for setting or clearing their archive marks.
// A task stands for its newest snapshot in this workspace that this would change.
func (c *Catalog) ToArchive(ctx context.Context, refs []string, archived bool) (entries []*store.Entry, err error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	wouldChange := func(e *store.Entry) bool { return c.IsArchived(e) != archived }
	resolve := func(ref string) (*store.Entry, error) {
		task := c.taskRef(ref)
		if task == "" {
			return c.storedEntry(ctx, ref)
		}
		if changing := keep(ofTask(listing.Entries, task), wouldChange); len(changing) > 0 {
			return changing[0], nil
		}
		return c.headOfTask(ctx, task), nil
	}

	for _, ref := range refs {
		e, err := resolve(ref)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(store.IDs(entries), e.ID) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// storedEntry resolves a REF to a known snapshot, and passes its notices on.
func (c *Catalog) storedEntry(ctx context.Context, ref string) (*store.Entry, error) {
	snap, err := c.ResolveStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	c.warnings.Include(snap.Notices.List()...)
	return snap.Entry, nil
}

// Archive sets the archive marks, and warns of each task of which that leaves a part live.
func (c *Catalog) Archive(ctx context.Context, entries []*store.Entry) error {
	return c.changeMarks(ctx, func(t *Tx) error { return t.archive(entries) })
}

// Unarchive clears the archive marks.
func (c *Catalog) Unarchive(ctx context.Context, entries []*store.Entry) error {
	return c.changeMarks(ctx, func(t *Tx) error { return t.marked(t.writer.Unarchive(store.IDs(entries)...)) })
}

// changeMarks runs a change of archive marks under the locks, and moves latest.md to suit.
func (c *Catalog) changeMarks(ctx context.Context, change func(*Tx) error) error {
	t, err := c.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()

	if _, err := t.saveAmendedLatest(); err != nil {
		return c.writeError(err)
	}
	if err := change(t); err != nil {
		return err
	}
	if err := t.updateLatest(nil); err != nil {
		return c.writeError(err)
	}
	return nil
}

// marked takes the result of changing marks, after which other snapshots may be live.
func (t *Tx) marked(err error) error {
	t.kin = nil
	if err != nil {
		return recordsError(err)
	}
	return nil
}

func (t *Tx) archive(entries []*store.Entry) error {
	if err := t.marked(t.writer.Archive(t.config.Now(), store.IDs(entries)...)); err != nil {
		return err
	}
	for _, left := range problem.FirstFew(t.leftBehind(entries)) {
		unarchived := keep(t.withAncestors([]*store.Entry{left}), t.isUnarchived)
		t.warnings.Add(codes.TaskUnfinished,
			"the task still has %s not archived, and `handoff pickup` may deliver %s",
			prose.Count(len(unarchived), "handoff"), left.ID).
			WithRemedy("`handoff done %s` finishes the whole task", prose.Arg(left.ID))
	}
	return nil
}

// leftBehind lists the live snapshots that came before archived ones: their ancestors, and
// older ones under the same task's name.
func (c *Catalog) leftBehind(archived []*store.Entry) []*store.Entry {
	ancestors := byID(c.withAncestors(archived))
	newestByTask := map[string]*store.Entry{}
	for _, e := range archived {
		if newest := newestByTask[e.Task]; newest == nil || e.NewerThan(newest) {
			newestByTask[e.Task] = e
		}
	}

	return keep(c.family().all, func(e *store.Entry) bool {
		namesake := newestByTask[e.Task]
		isEarlier := ancestors[e.ID] != nil || (c.InStore(e) && namesake != nil && namesake.NewerThan(e))
		return isEarlier && c.IsLive(e)
	})
}
