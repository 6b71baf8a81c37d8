package handoff

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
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
// If some work was never saved, was pruned or cannot be placed on this system, or the handoff has
// a blind spot, it restores the rest and returns both the result and an error.
func (w *Workspace) Restore(ctx context.Context, ref string, opts RestoreOptions) (_ *Restored, err error) {
	defer toPublicError(ctx, &err)
	s, snap, err := openRef(ctx, w.reading().WithStatus().WithReadOnly(opts.DryRun), ref)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	s.Store.Lineage.WarnOfStanding(snap)
	s.Store.Tasks.WarnOfBranch(ctx, snap)
	s.Store.Catalog.WarnOfNewer(snap)

	planned, err := prepareRestore(ctx, s, snap, restoreOptions(opts))
	if err != nil {
		return nil, err
	}
	var backup replacedFiles
	if !opts.DryRun {
		if backup, err = planned.Apply(ctx); err != nil {
			return nil, err
		}
	}
	return newRestored(s, snap.ID, planned.Plan, backup), planned.Incomplete()
}

func newRestored(s *session, id string, plan *changes.Plan, backup replacedFiles) *Restored {
	r := &Restored{
		ID:          id,
		Workspace:   s.Location.Root,
		Written:     []string{},
		Removed:     []string{},
		Merged:      []string{},
		Overwritten: []string{},
		Backup:      backup.Folder,
		Undo:        backup.Undo,
		Staged:      convert(plan.LostStaged, func(f changes.File) string { return s.Store.Catalog.StagedCopyPath(id, f) }),
		Aside: convert(plan.Unplaceable, func(step changes.Step) AsideFile {
			return AsideFile{Path: step.Name(), Copy: s.Store.Catalog.AsidePath(id, step.File)}
		}),
		Warnings: s.AllWarnings(),
	}
	for _, step := range plan.Steps {
		path := string(step.Path)
		if step.Kind == changes.Absent {
			r.Removed = append(r.Removed, path)
		} else {
			r.Written = append(r.Written, path)
		}
		if step.Merged {
			r.Merged = append(r.Merged, path)
		}
		if step.Overwrites() {
			r.Overwritten = append(r.Overwritten, path)
		}
	}
	return r
}
