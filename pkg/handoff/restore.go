package handoff

import (
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/transfer"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// RestoreOptions describe a restore.
type RestoreOptions struct {
	// Paths limits it to these files and folders. They may lie outside the task's share.
	Paths []string
	// DryRun works out the result and writes nothing.
	DryRun bool
	// Force replaces newer edits too, after it has saved them.
	Force bool
	// Merge merges the saved edits into a file that has changed since. On any conflict,
	// nothing is changed. It cannot be combined with Force.
	Merge bool
	// Markers, with Merge, merges what merges and writes git's conflict markers in the rest.
	Markers bool
}

// Restored is what a restore did, or under DryRun would do.
type Restored struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Written and Removed are the files put back and the deletions redone.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	// Merged are those of Written that the saved edits were merged into.
	Merged []string `json:"merged"`
	// Conflicted are the files that hold a conflict for the user to settle.
	Conflicted []string `json:"conflicted"`
	// Overwritten are the files whose newer state Force replaced. Backup is the folder that
	// holds them, and any other file that was replaced and may exist nowhere else. Undo is
	// the shell line that brings them back.
	Overwritten []string `json:"overwritten"`
	Backup      string   `json:"backup,omitempty"`
	Undo        string   `json:"undo,omitempty"`
	// Staged are the full paths of copies of versions that only git's index had.
	Staged []string `json:"staged"`
	// Aside are the files that this system cannot have at their paths.
	Aside    []AsideFile        `json:"aside"`
	Warnings []protocol.Finding `json:"warnings"`
}

// AsideFile is a file of the work whose content was put in another place than its own.
type AsideFile struct {
	Path string `json:"path"`
	// Copy is the full path of the content. That of a link is its target.
	Copy string `json:"copy"`
}

// Restore puts a handoff's saved work back, byte for byte, and the store too if
// it is gone. It writes only where nothing would be lost: if any file has newer
// edits or a changed base, it changes nothing. It never touches git's index.
//
// If some work was never saved, was pruned, cannot be placed on this system or is in conflict, or the handoff has
// a blind spot, it restores the rest and returns both the result and an error.
func (w *Workspace) Restore(ctx context.Context, ref string, opts RestoreOptions) (*Restored, error) {
	restored, err := w.restore(ctx, ref, opts)
	return restored, publicError(ctx, err)
}

func (w *Workspace) restore(ctx context.Context, ref string, opts RestoreOptions) (*Restored, error) {
	s, err := w.open(ctx, purpose{Ref: ref, Loads: true, Enclosing: true, Status: true, ReadOnly: opts.DryRun})
	if err != nil {
		return nil, err
	}
	defer s.call.close()
	snap := s.Snapshot
	s.Store.Lineage.WarnOfStanding(snap)
	s.Store.Tasks.WarnOfBranch(ctx, snap)
	s.Store.Catalog.WarnOfNewer(snap)

	r := &restoration{comparison: s.compare(snap), options: opts}
	err = r.plan(ctx)
	if err == nil && !opts.DryRun {
		err = r.apply(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r.result(), r.incomplete()
}

// newRestored describes steps that were taken, or would be.
func newRestored(id, root string, steps []changes.Step) *Restored {
	paths := func(accept func(changes.Step) bool) []string {
		return lists.Map(lists.Filter(steps, accept), changes.Step.Name)
	}
	return &Restored{
		ID:          id,
		Workspace:   root,
		Written:     paths(func(step changes.Step) bool { return step.Kind != changes.Absent }),
		Removed:     paths(func(step changes.Step) bool { return step.Kind == changes.Absent }),
		Merged:      paths(func(step changes.Step) bool { return step.Merged }),
		Overwritten: paths(changes.Step.Overwrites),
		Conflicted:  []string{},
		Staged:      []string{},
		Aside:       []AsideFile{},
	}
}

func (r *restoration) result() *Restored {
	catalog := r.Store.Catalog
	result := newRestored(r.snap.ID, r.Location.Root, r.Steps)
	result.Conflicted = lists.Map(r.conflicted, changes.Step.Name)
	result.Staged = lists.Map(r.LostStaged, func(f changes.File) string { return catalog.StagedCopyPath(r.snap.ID, f) })
	result.Aside = lists.Map(r.Unplaceable, func(step changes.Step) AsideFile {
		return AsideFile{Path: step.Name(), Copy: catalog.AsidePath(r.snap.ID, step.File)}
	})
	result.Warnings = r.AllWarnings()
	result.Backup = r.backup
	if r.backup != "" {
		undo := transfer.Step{Program: message.Program(), Args: []string{"restore", "--undo"}, Dir: r.Location.Root}
		result.Undo = undo.Line()
	}
	return result
}

// apply writes, in this order: the store if it is gone, the backup, the work, and the
// copies of staged versions and of files that cannot be placed.
func (r *restoration) apply(ctx context.Context) error {
	tx, err := r.Store.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.End()

	if err := r.backUpForUndo(tx); err != nil {
		return message.Environment(codes.IO,
			"nothing was restored, as the files to replace could not be saved first: %w", err)
	}
	done, err := changes.Apply(r.present.Tree, r.Steps)
	if err == nil {
		err = errors.Join(r.endUndo(tx), tx.PutStagedCopies(r.snap.ID, r.LostStaged),
			tx.PutAside(r.snap.ID, r.Unplaceable))
	}
	if err == nil {
		return nil
	}

	remedy := "mend that and run it again"
	if r.backup != "" {
		remedy += "; what it replaced is in " + r.backup
	}
	return message.Environment(codes.IO, "%w. It stopped after %d of %s",
		err, done, message.Count(len(r.Steps), "file")).
		WithRemedy("%s", remedy)
}
