package catalog

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// ToArchive resolves REFs, each once, for setting or clearing their archive marks.
// A task stands for its newest snapshot that this would change.
func (c *Catalog) ToArchive(refs []string, archived bool) (entries []*store.Entry, err error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	wouldChange := func(e *store.Entry) bool { return c.IsArchived(e) != archived }

	for _, ref := range refs {
		snap, err := c.Resolve(c.nameInOwnStore(ref))
		if err != nil {
			return nil, err
		}
		if err := snap.RequireStored(); err != nil {
			return nil, err
		}
		c.warnings.Include(snap.Notices.List()...)

		e := snap.Entry
		if isTask := ref != LatestRef && protocol.TaskName(ref) == e.Task; isTask {
			if changing := keep(ofTask(listing, e.Task), wouldChange); len(changing) > 0 {
				e = changing[0]
			}
		}
		if !slices.Contains(store.IDs(entries), e.ID) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// nameInOwnStore turns a path into this workspace's store into the file's name.
func (c *Catalog) nameInOwnStore(ref string) string {
	path := c.location.Abs(ref)
	root, inStore := store.WorkspaceOf(filepath.Dir(path))
	if inStore && strings.HasSuffix(ref, ".md") && c.location.IsRoot(root) {
		return filepath.Base(path)
	}
	return ref
}

// SetArchived sets or clears the archive marks, and moves latest.md to suit.
func (c *Catalog) SetArchived(ctx context.Context, entries []*store.Entry, archived bool) error {
	t, err := c.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()

	if _, err := t.saveAmendedLatest(); err != nil {
		return c.writeError(err)
	}
	if err := t.writer.SetArchived(archived, store.IDs(entries)...); err != nil {
		return recordsError(err)
	}
	if err := t.updateLatest(nil); err != nil {
		return c.writeError(err)
	}
	return nil
}

// WarnIfUnfinished warns if a task still has snapshots that are not archived.
func (c *Catalog) WarnIfUnfinished(task string) {
	listing, err := c.List()
	if err != nil {
		return
	}
	if left := keep(ofTask(listing, task), c.isUnarchived); len(left) > 0 {
		c.warnings.Add(codes.TaskUnfinished,
			"the task still has %s not archived, of which `handoff pickup` may deliver one: %s",
			prose.Count(len(left), "handoff"), prose.Codes(store.IDs(left)))
	}
}
