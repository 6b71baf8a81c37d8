package store

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// ToArchive resolves REFs, each once, for setting or clearing their archive marks.
// A task stands for its newest snapshot in this workspace that this would change.
func (c *Store) ToArchive(ctx context.Context, refs []string, archived bool) (entries []*Entry, err error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	wouldChange := func(e *Entry) bool { return c.IsArchived(e) != archived }
	resolve := func(ref string) (*Entry, error) {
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
		if !slices.Contains(IDs(entries), e.ID) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// storedEntry resolves a REF to a known snapshot, and passes its notices on.
func (c *Store) storedEntry(ctx context.Context, ref string) (*Entry, error) {
	snap, err := c.ResolveStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	c.warnings.Include(snap.Notices.List()...)
	return snap.Entry, nil
}

// Archive sets the archive marks, and warns of each task of which that leaves a part live.
func (c *Store) Archive(ctx context.Context, entries []*Entry) error {
	return c.changeMarks(ctx, func(t *Tx) error { return t.archive(entries) })
}

// Unarchive clears the archive marks.
func (c *Store) Unarchive(ctx context.Context, entries []*Entry) error {
	return c.changeMarks(ctx, func(t *Tx) error { return t.marked(t.writer.Unarchive(IDs(entries)...)) })
}

// changeMarks runs a change of archive marks under the locks, and moves latest.md to suit.
func (c *Store) changeMarks(ctx context.Context, change func(*Tx) error) error {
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

func (t *Tx) archive(entries []*Entry) error {
	if err := t.marked(t.writer.Archive(t.config.Now(), IDs(entries)...)); err != nil {
		return err
	}
	for _, left := range message.FirstFew(t.leftBehind(entries)) {
		unarchived := keep(t.withAncestors([]*Entry{left}), t.isUnarchived)
		t.warnings.Add(codes.TaskUnfinished,
			"the task still has %s not archived, and `handoff pickup` may deliver %s",
			message.Count(len(unarchived), "handoff"), left.ID).
			WithRemedy("`handoff done %s` finishes the whole task", message.Arg(left.ID))
	}
	return nil
}

// leftBehind lists the live snapshots that came before archived ones: their ancestors, and
// older ones under the same task's name.
func (c *Store) leftBehind(archived []*Entry) []*Entry {
	ancestors := byID(c.withAncestors(archived))
	newestByTask := map[string]*Entry{}
	for _, e := range archived {
		if newest := newestByTask[e.Task]; newest == nil || e.NewerThan(newest) {
			newestByTask[e.Task] = e
		}
	}

	return keep(c.family().all, func(e *Entry) bool {
		namesake := newestByTask[e.Task]
		isEarlier := ancestors[e.ID] != nil || (c.InStore(e) && namesake != nil && namesake.NewerThan(e))
		return isEarlier && c.IsLive(e)
	})
}
