package handoff

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/protocol"
)

// Confirm is shown the handoffs that a call is about to change. An error from
// it ends the call with nothing changed. A nil Confirm agrees.
type Confirm func(entries []Entry) error

// Archive marks handoffs as done with, and moves latest.md past them. They
// stay loadable by id and searchable.
func (w *Workspace) Archive(ctx context.Context, refs ...string) (*Listing, error) {
	return w.setArchived(ctx, refs, true)
}

// Unarchive undoes [Workspace.Archive].
func (w *Workspace) Unarchive(ctx context.Context, refs ...string) (*Listing, error) {
	return w.setArchived(ctx, refs, false)
}

func (w *Workspace) setArchived(ctx context.Context, refs []string, archived bool) (*Listing, error) {
	if len(refs) == 0 {
		return nil, fail(Usage, "usage", "no handoff is named; give one or more ids, which `handoff list` shows")
	}
	v, _, err := w.lookAt(ctx, refs[0])
	if err != nil {
		return nil, err
	}
	defer v.close()
	var entries []*store.Entry
	for _, ref := range refs {
		if path := w.Path(ref); strings.HasSuffix(ref, ".md") && v.is(filepath.Dir(filepath.Dir(filepath.Dir(path)))) {
			ref = filepath.Base(path)
		}
		t, err := v.resolve(ref)
		if err != nil {
			return nil, err
		} else if t.entry == nil {
			return nil, notStored(t)
		}
		// A task stands for its newest snapshot that the call would change.
		if next := v.ofTask(t.Meta.Task, !archived); protocol.TaskName(ref) == t.Meta.Task && ref != "latest" && len(next) > 0 {
			t.entry = next[0]
		}
		if !slices.Contains(idsOf(entries), t.entry.ID) {
			entries = append(entries, t.entry)
		}
	}
	result, err := v.mark(entries, archived)
	if task := entries[0].Task; err == nil && archived && slices.Contains(refs, task) {
		if left := v.ofTask(task, false); len(left) > 0 {
			v.warn("task-unfinished", "", "the task still has %s not archived, of which `handoff pickup` may deliver one: %s", prose.Count(len(left), "handoff"), prose.Codes(idsOf(left)))
			result.Warnings = v.warnings
		}
	}
	return result, err
}

// ofTask lists a task's snapshots that are archived, or those that are not.
func (v *view) ofTask(task string, archived bool) []*store.Entry {
	listing, err := v.list()
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(listing.Entries), func(e *store.Entry) bool { return e.Task != task || v.recs().Archived(e.ID) != archived })
}

// Clear archives this workspace's open handoffs.
func (w *Workspace) Clear(ctx context.Context, confirm Confirm) (*Listing, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	entries, err := v.filter(ListOptions{Status: StatusOpen})
	if err != nil || len(entries) == 0 {
		return v.result(nil), err
	}
	if confirm != nil {
		if err := confirm(v.result(entries).Entries); err != nil {
			return nil, err
		}
	}
	return v.mark(entries, true)
}

func (v *view) mark(entries []*store.Entry, archived bool) (*Listing, error) {
	c, err := v.beginWithRecords()
	if err != nil {
		return nil, err
	}
	defer c.end()
	if _, err := c.rescue(); err != nil {
		return nil, v.writeError(err)
	}
	if err := c.writer.SetArchived(archived, idsOf(entries)...); err != nil {
		return nil, recordsError(err)
	}
	if err := c.follow(nil); err != nil {
		return nil, v.writeError(err)
	}
	return v.result(entries), nil
}

func (v *view) beginWithRecords() (*change, error) {
	c, err := v.begin()
	if err == nil && c.writerErr != nil {
		c.end()
		return nil, recordsError(c.writerErr)
	}
	return c, err
}

func recordsError(err error) error {
	return fail(Environment, "io", "the records cannot be written: %w; check the permissions and the free space", err)
}

// DeleteOptions say what to delete: IDs or All.
type DeleteOptions struct {
	// IDs must be exact.
	IDs []string
	// All takes every handoff of this workspace.
	All     bool
	Confirm Confirm
}

// Delete removes handoffs for good, with their copies, saved work and marks.
// If an id is unknown or a record is out of reach, it removes nothing.
func (w *Workspace) Delete(ctx context.Context, opts DeleteOptions) (*Listing, error) {
	if opts.All == (len(opts.IDs) > 0) {
		return nil, fail(Usage, "usage", "give either the exact ids to delete or --all")
	}
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	entries, err := v.toDelete(opts)
	if err != nil {
		return nil, err
	}
	result := v.result(entries)
	if len(entries) == 0 {
		return result, nil
	}
	if opts.Confirm != nil {
		if err := opts.Confirm(result.Entries); err != nil {
			return nil, err
		}
	}
	c, err := v.beginWithRecords()
	if err != nil {
		return nil, err
	}
	defer c.end()
	err = c.delete(entries, opts.All)
	result.Warnings = v.warnings
	return result, err
}

func (v *view) toDelete(opts DeleteOptions) ([]*store.Entry, error) {
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	if opts.All {
		return slices.Concat(listing.Entries, listing.Damaged, v.missing("")), nil
	}
	var entries []*store.Entry
	for _, id := range slices.Compact(slices.Sorted(slices.Values(opts.IDs))) {
		e := v.find(id)
		if e == nil {
			return nil, fail(NotFound, "not-found", "no handoff has the exact id %s, and nothing was deleted. `handoff list` shows the ids:%s",
				prose.Code(id), candidates(listing.Entries))
		}
		if shelf, ok := v.recs().Find(id); e.Store != v.store && (!ok || !shelf.Own) {
			for _, sibling := range v.siblings() {
				if sibling.Has(id + ".md") {
					root, _ := rootOfStore(sibling.Path(""))
					return nil, fail(Refused, "other-worktree", "%s belongs to another worktree; run `handoff delete -C %s %s`", id, prose.Arg(root), prose.Arg(id))
				}
			}
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// delete moves latest.md on first, or the next write would rescue what was
// deleted; and it ends with the vault's copy, so that it can be run again.
func (c *change) delete(entries []*store.Entry, all bool) error {
	ids := idsOf(entries)
	for _, id := range ids {
		if err := c.writer.CanDelete(id); err != nil {
			return fail(Environment, "io", "%s was not deleted, nor any other: %w; run this where the repository can be written", id, err)
		}
	}
	var err error
	if !all {
		_, err = c.rescue()
	}
	if err == nil {
		err = c.follow(byID(entries))
	}
	if err != nil {
		return c.writeError(err)
	}
	if c.repo != nil {
		if err := travel.DeleteKeptRefs(c.ctx, c.repo, ids); err != nil {
			return fail(Environment, "git-unavailable", "nothing was deleted, as the ref to a received handoff's commits cannot be removed: %w", err)
		}
	}
	state, err := c.store.State(true)
	if err != nil {
		return c.writeError(err)
	}
	defer state.Close()
	for _, id := range ids {
		err = errors.Join(err, state.RemoveAll(filepath.Join(stagedDir, id)), c.store.Remove(id+".md"))
	}
	if err = errors.Join(err, c.store.Sync(), c.store.DropIndex()); err != nil {
		return c.writeError(err)
	}
	if err := c.writer.Delete(ids); err != nil {
		return recordsError(err)
	}
	return nil
}
