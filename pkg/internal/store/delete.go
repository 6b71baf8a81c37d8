package store

import (
	"context"
	"errors"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol/codes"
)

// Deletion is a set of snapshots that may be deleted from this workspace.
type Deletion struct {
	Entries []*Entry
	// all says that an amended latest.md goes too.
	all bool
}

// PlanDeletion finds the snapshots that have exactly these ids or, for no ids, all
// of this workspace. It refuses one whose file is in another worktree.
func (c *Catalog) PlanDeletion(ids []string) (*Deletion, error) {
	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		entries := slices.Concat(listing.Entries, listing.Damaged, c.onlyInVault(listing, ""))
		return &Deletion{Entries: entries, all: true}, nil
	}

	deletion := &Deletion{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		e := c.Find(id)
		if e == nil {
			return nil, message.NotFound(codes.NotFound,
				"no handoff has the exact id %s, and nothing was deleted. `handoff list` shows the ids:%s",
				message.Code(id), candidates(listing.Entries))
		}
		if !c.InStore(e) && !c.records.hasOwnCopy(id) {
			if root, ok := c.otherWorktreeWith(id); ok {
				return nil, message.Refused(codes.OtherWorktree, "%s belongs to another worktree", id).
					WithRemedy("run `handoff delete -C %s %s`", message.Arg(root), message.Arg(id))
			}
		}
		deletion.Entries = append(deletion.Entries, e)
	}
	return deletion, nil
}

func (c *Catalog) otherWorktreeWith(id string) (root string, found bool) {
	for _, sibling := range c.siblingStores() {
		if sibling.Has(id + ".md") {
			root, _ = workspace.RootOf(sibling.Path(""))
			return root, true
		}
	}
	return "", false
}

// Delete removes snapshots with all their records, and the refs that keep their commits.
// The vault's copies go last, so that a delete that was cut short can be repeated.
func (s *Store) Delete(ctx context.Context, d *Deletion) error {
	t, err := s.BeginWithRecords(ctx)
	if err != nil {
		return err
	}
	defer t.End()

	ids := IDs(d.Entries)
	for _, id := range ids {
		if err := t.writer.CanDelete(id); err != nil {
			return message.Environment(codes.IO, "%s was not deleted, nor any other: %w", id, err).
				WithRemedy("run this where the repository can be written")
		}
	}

	// latest.md moves on before the files go, or the next write would rescue a deleted snapshot from it.
	if d.all {
		t.dropAmendedLatest()
	} else if _, err := t.saveAmendedLatest(); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.updateLatest(d.Entries); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.releaseCommits(ctx, ids, git.KeptWritten, git.KeptReceived); err != nil {
		return message.Environment(codes.GitUnavailable,
			"nothing was deleted, as the ref that keeps a handoff's commits cannot be removed: %w", err)
	}
	if err := t.removeFiles(ids); err != nil {
		return s.Catalog.writeError(err)
	}
	if err := t.writer.Delete(ids); err != nil {
		return recordsError(err)
	}
	for _, id := range ids {
		if root, ok := s.Catalog.otherWorktreeWith(id); ok {
			s.Warnings.Add(codes.OtherWorktree, "another worktree still has the notes of %s", id).
				WithRemedy("`handoff delete -C %s %s` removes them", message.Arg(root), message.Arg(id))
		}
	}
	return nil
}

// removeFiles removes all that the store has of the snapshots, the index included.
func (t *Tx) removeFiles(ids []string) error {
	state, err := t.Catalog.Folder.MakeState()
	if err != nil {
		return err
	}
	defer state.Close()

	for _, id := range ids {
		err = errors.Join(err, state.RemoveAll(stagedFolder(id)), state.RemoveAll(asideFolder(id)))
		err = errors.Join(err, t.Catalog.Folder.remove(id+".md"))
		if name := FingerprintsName(id); t.Catalog.Folder.Has(name) {
			err = errors.Join(err, t.Catalog.Folder.remove(name))
		}
	}
	err = errors.Join(err, t.Catalog.Folder.sync())

	// A temporary file may be a half-written index.
	names, listErr := fsutil.Names(state, ".")
	for _, name := range names {
		if name == indexFile || fsutil.IsTemp(name) {
			err = errors.Join(err, state.RemoveAll(name))
		}
	}
	return errors.Join(err, listErr)
}
