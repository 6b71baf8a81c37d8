package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// ToArchive resolves REFs, each once, for setting or clearing their archive marks.
// A task stands for its newest snapshot in this workspace that this would change.
func (r *Refs) ToArchive(ctx context.Context, refs []string, archived bool) (entries []*Entry, err error) {
	listing, err := r.catalog.List()
	if err != nil {
		return nil, err
	}
	wouldChange := func(e *Entry) bool { return r.records.IsArchived(e) != archived }
	for _, ref := range refs {
		var e *Entry
		if task := r.taskRef(ref); task != "" {
			if e = lists.Find(ofTask(listing.Entries, task), wouldChange); e == nil {
				e = r.tasks.headOf(ctx, task)
			}
		} else if e, err = r.storedEntry(ctx, ref); err != nil {
			return nil, err
		}
		if !slices.Contains(IDs(entries), e.ID) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Archive sets the archive marks, and warns of each task of which that leaves a part live.
func (s *Store) Archive(ctx context.Context, entries []*Entry) error {
	return s.changeMarks(ctx, func(t *Tx) error {
		if err := t.marked(t.writer.Archive(t.Now(), IDs(entries)...)); err != nil {
			return err
		}
		for _, left := range message.FirstFew(t.Lineage.leftBehind(entries)) {
			unarchived := lists.Filter(t.Lineage.withAncestors(left), t.Records.isUnarchived)
			t.Warnings.Add(codes.TaskUnfinished,
				"the task still has %s not archived, and `handoff pickup` may deliver %s",
				message.Count(len(unarchived), "handoff"), left.ID).
				WithRemedy("`handoff done %s` finishes the whole task", message.Arg(left.ID))
		}
		return nil
	})
}

// Unarchive clears the archive marks.
func (s *Store) Unarchive(ctx context.Context, entries []*Entry) error {
	return s.changeMarks(ctx, func(t *Tx) error {
		return errors.Join(t.removeDoneMarks(IDs(entries)), t.marked(t.writer.Unarchive(IDs(entries)...)))
	})
}

// changeMarks runs a change of archive marks under the locks. It moves latest.md to suit even if the change
// fails, as a part of it may have been made by then.
func (s *Store) changeMarks(ctx context.Context, change func(*Tx) error) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()

	if _, err := t.saveAmendedLatest(); err != nil {
		return s.Catalog.writeError(err)
	}
	err = change(t)
	return errors.Join(err, s.Catalog.writeError(t.updateLatest(nil)))
}

// marked takes the result of changing marks, after which other snapshots may be live.
func (t *Tx) marked(err error) error {
	t.Lineage.kin = nil
	return recordsError(err)
}

// leftBehind lists the live snapshots that came before archived ones: their ancestors, and
// older ones under the same task's name.
func (l *Lineage) leftBehind(archived []*Entry) []*Entry {
	ancestors := byID(l.withAncestors(archived...))
	newestByTask := map[string]*Entry{}
	for _, e := range slices.Backward(sorted(slices.Clone(archived))) {
		newestByTask[e.Task] = e
	}

	return lists.Filter(l.family().all, func(e *Entry) bool {
		namesake := newestByTask[e.Task]
		isEarlier := ancestors[e.ID] != nil || (l.catalog.InStore(e) && namesake != nil && namesake.NewerThan(e))
		return isEarlier && l.IsLive(e)
	})
}

// Finish archives the tasks that some REFs stand for, all or none, but not the ancestors that another live
// task needs. It returns the snapshots that it has archived, newest first.
func (s *Store) Finish(ctx context.Context, refs ...string) (finished []*Entry, err error) {
	headsOf := func() (all []*Entry, err error) {
		for _, ref := range refs {
			heads, err := s.Refs.headsToFinish(ctx, ref)
			if err != nil {
				return nil, err
			}
			all = append(all, heads...)
		}
		return all, nil
	}
	// A REF that stands for nothing must not create a store.
	if _, err := headsOf(); err != nil || len(refs) == 0 {
		return nil, err
	}

	err = s.changeMarks(ctx, func(t *Tx) error {
		heads, err := headsOf()
		if err != nil {
			return err
		}
		finished = t.Lineage.neededOnlyBy(heads)

		// The oldest is marked first, so that being cut short makes no earlier step live.
		ids := IDs(finished)
		slices.Reverse(ids)
		if err := t.addDoneMarks(ctx, ids); err != nil {
			t.Warnings.Add(codes.DoneUncommitted, "the task is finished in this clone only: %v", err)
		}
		return t.marked(t.writer.Finish(t.Now(), ids...))
	})
	return finished, err
}

// headsToFinish returns the last snapshots of the tasks that a REF stands for. It refuses
// where it would have to guess.
func (r *Refs) headsToFinish(ctx context.Context, ref string) ([]*Entry, error) {
	if _, err := r.catalog.List(); err != nil {
		return nil, err
	}
	if ref == "" {
		e, err := r.tasks.only(ctx)
		return []*Entry{e}, err
	}
	if task := r.taskRef(ref); task != "" {
		return r.tasks.headsNamed(task)
	}

	snap, err := r.resolveStored(ctx, ref)
	if err != nil {
		return nil, err
	}
	if r.lineage.Successor(snap.Entry) == nil {
		return []*Entry{snap.Entry}, nil
	}
	live := r.lineage.liveDescendants(snap.Entry)
	if len(live) > 1 {
		return nil, severalTasks(live, "continue "+snap.ID)
	}
	return live, nil
}

// headsNamed returns every live snapshot of a name. There is none if the task is finished.
func (t *Tasks) headsNamed(task string) ([]*Entry, error) {
	here, elsewhere := t.liveOf(task)
	newest := t.newestOf(task)
	if len(here)+len(elsewhere) > 0 || t.records.IsArchived(newest) {
		return slices.Concat(here, elsewhere), nil
	}
	return nil, message.Refused(codes.TaskNotLive, "the task %s goes on under another name:%s",
		message.Code(task), candidates(t.lineage.liveDescendants(newest))).
		WithRemedy("Give the id of the one that is finished.")
}

func (l *Lineage) liveDescendants(e *Entry) []*Entry {
	if live := lists.Filter(l.withDescendants(e), l.IsLive); len(live) > 0 {
		return live
	}
	// The line runs through a snapshot whose file is gone.
	return []*Entry{l.family().newestLine(e)}
}

// neededOnlyBy returns, newest first, the unarchived ones among some snapshots and their
// ancestors, without those that any other live snapshot descends from.
func (l *Lineage) neededOnlyBy(heads []*Entry) []*Entry {
	lines := l.withAncestors(heads...)
	inLines := byID(lines)
	otherTasks := lists.Filter(l.family().all, func(e *Entry) bool { return inLines[e.ID] == nil && l.IsLive(e) })
	needed := byID(l.withAncestors(otherTasks...))
	return sorted(lists.Filter(lines, func(e *Entry) bool { return needed[e.ID] == nil && l.records.isUnarchived(e) }))
}

// Reopen undoes the last [Store.Finish] of the task that a REF stands for or, for the empty
// REF, of any task. It returns the snapshots that are no longer archived, newest first.
func (s *Store) Reopen(ctx context.Context, ref string) ([]*Entry, error) {
	if _, err := s.Catalog.List(); err != nil {
		return nil, err
	}
	named := s.Lineage.family().all
	if task := s.Refs.taskRef(ref); task != "" {
		named = ofTask(named, task)
	} else if ref != "" {
		e, err := s.Refs.storedEntry(ctx, ref)
		if err != nil {
			return nil, err
		}
		named = []*Entry{e}
	}

	times := s.Records.Finished()
	var last time.Time
	for _, e := range named {
		if times[e.ID].After(last) && s.Lineage.isOfThisProject(e) {
			last = times[e.ID]
		}
	}
	if last.IsZero() {
		return nil, message.NotFound(codes.NotFound, "there is no such finished task, so nothing was undone").
			WithRemedy("`handoff archive --undo ID` takes any archive mark away")
	}

	var entries []*Entry
	for id, at := range times {
		if e := s.Lineage.soundEntry(id); e != nil && at.Equal(last) {
			entries = append(entries, e)
		}
	}
	entries = sorted(entries)
	return entries, s.Unarchive(ctx, entries)
}
