package store

import (
	"context"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// Finish archives the task that a REF stands for, but not the ancestors that another live
// task needs. It returns the snapshots that it has archived, newest first.
func (c *Store) Finish(ctx context.Context, ref string) (finished []*Entry, err error) {
	// A REF that stands for nothing must not create a store.
	if _, err := c.headsToFinish(ctx, ref); err != nil {
		return nil, err
	}

	err = c.changeMarks(ctx, func(t *Tx) error {
		heads, err := t.headsToFinish(ctx, ref)
		if err != nil {
			return err
		}
		finished = t.neededOnlyBy(heads)

		// The oldest is marked first, so that being cut short makes no earlier step live.
		ids := IDs(finished)
		slices.Reverse(ids)
		return t.marked(t.writer.Finish(t.config.Now(), ids...))
	})
	return finished, err
}

// headsToFinish returns the last snapshots of the tasks that a REF stands for. It refuses
// where it would have to guess.
func (c *Store) headsToFinish(ctx context.Context, ref string) ([]*Entry, error) {
	if _, err := c.List(); err != nil {
		return nil, err
	}
	if ref == "" {
		e, err := c.onlyTask(ctx)
		return []*Entry{e}, err
	}
	if task := c.taskRef(ref); task != "" {
		return c.headsNamed(task)
	}

	snap, err := c.ResolveStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	if c.Successor(snap.Entry) == nil {
		return []*Entry{snap.Entry}, nil
	}
	live := c.liveDescendants(snap.Entry)
	if len(live) > 1 {
		return nil, severalTasks(live, "continue "+snap.ID)
	}
	return live, nil
}

// headsNamed returns every live snapshot of a name. There is none if the task is finished.
func (c *Store) headsNamed(task string) ([]*Entry, error) {
	here, elsewhere := c.liveOfTask(task)
	newest := c.newestOfTask(task)
	if len(here)+len(elsewhere) > 0 || c.IsArchived(newest) {
		return slices.Concat(here, elsewhere), nil
	}
	return nil, message.Refused(codes.TaskNotLive, "the task %s goes on under another name:%s",
		message.Code(task), candidates(c.liveDescendants(newest))).
		WithRemedy("Give the id of the one that is finished.")
}

func (c *Store) liveDescendants(e *Entry) (live []*Entry) {
	for _, relative := range descend(e, childrenOf(c.family().all)) {
		if c.IsLive(relative.Entry) {
			live = append(live, relative.Entry)
		}
	}
	if len(live) == 0 {
		// The line runs through a snapshot whose file is gone.
		return []*Entry{c.family().newestLine(e)}
	}
	return live
}

// neededOnlyBy returns, newest first, the unarchived ones among some snapshots and their
// ancestors, without those that any other live snapshot descends from.
func (c *Store) neededOnlyBy(heads []*Entry) []*Entry {
	lines := c.withAncestors(heads)
	inLines := byID(lines)
	otherTasks := keep(c.family().all, func(e *Entry) bool { return inLines[e.ID] == nil && c.IsLive(e) })
	needed := byID(c.withAncestors(otherTasks))

	lines = keep(lines, func(e *Entry) bool { return needed[e.ID] == nil && c.isUnarchived(e) })
	slices.SortFunc(lines, Newest)
	return lines
}

// Reopen undoes the last [Store.Finish] of the task that a REF stands for or, for the empty
// REF, of any task. It returns the snapshots that are no longer archived, newest first.
func (c *Store) Reopen(ctx context.Context, ref string) ([]*Entry, error) {
	named, err := c.namedForReopening(ctx, ref)
	if err != nil {
		return nil, err
	}

	times := c.records.Finished()
	var last time.Time
	for _, e := range named {
		if times[e.ID].After(last) && c.isOfThisProject(e) {
			last = times[e.ID]
		}
	}
	if last.IsZero() {
		return nil, message.NotFound(codes.NotFound, "there is no such finished task, so nothing was undone").
			WithRemedy("`handoff archive --undo ID` takes any archive mark away")
	}

	var entries []*Entry
	for id, at := range times {
		if e := c.soundEntry(id); e != nil && at.Equal(last) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, Newest)
	return entries, c.Unarchive(ctx, entries)
}

// namedForReopening returns the snapshots that a REF may mean, whether finished or not.
func (c *Store) namedForReopening(ctx context.Context, ref string) ([]*Entry, error) {
	if _, err := c.List(); err != nil {
		return nil, err
	}
	if ref == "" {
		return c.family().all, nil
	}
	if task := c.taskRef(ref); task != "" {
		return ofTask(c.family().all, task), nil
	}
	e, err := c.storedEntry(ctx, ref)
	return []*Entry{e}, err
}
