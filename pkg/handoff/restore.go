package handoff

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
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
func (w *Workspace) Restore(ctx context.Context, ref string, opts RestoreOptions) (*Restored, error) {
	needs := purpose{Ref: ref, Loads: true, Enclosing: true, Status: true, ReadOnly: opts.DryRun}
	return run(ctx, w, needs, func(s *session) (*Restored, error) {
		snap := s.Snapshot
		s.Store.Lineage.WarnOfStanding(snap)
		s.Store.Tasks.WarnOfBranch(ctx, snap)
		s.Store.Catalog.WarnOfNewer(snap)

		r := &restoration{comparison: s.compare(snap), options: opts}
		err := r.plan(ctx)
		if err == nil && !opts.DryRun {
			err = r.apply(ctx)
		}
		if err != nil {
			return nil, err
		}
		return r.result(), r.incomplete()
	})
}

func (r *restoration) result() *Restored {
	paths := func(accept func(changes.Step) bool) []string {
		return lists.Map(lists.Filter(r.Steps, accept), changes.Step.Name)
	}
	catalog := r.Store.Catalog
	stagedCopy := func(f changes.File) string { return catalog.StagedCopyPath(r.snap.ID, f) }
	result := &Restored{
		ID:          r.snap.ID,
		Workspace:   r.Location.Root,
		Written:     paths(func(step changes.Step) bool { return step.Kind != changes.Absent }),
		Removed:     paths(func(step changes.Step) bool { return step.Kind == changes.Absent }),
		Merged:      paths(func(step changes.Step) bool { return step.Merged }),
		Overwritten: paths(changes.Step.Overwrites),
		Backup:      r.backup,
		Staged:      lists.Map(r.LostStaged, stagedCopy),
		Aside: lists.Map(r.Unplaceable, func(step changes.Step) AsideFile {
			return AsideFile{Path: step.Name(), Copy: catalog.AsidePath(r.snap.ID, step.File)}
		}),
		Warnings: r.AllWarnings(),
	}
	if r.backup != "" {
		result.Undo = copyCommand(r.backup, r.Location.Root)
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

	if err := r.backUp(tx); err != nil {
		return message.Environment(codes.IO,
			"nothing was restored, as the files to replace could not be saved first: %w", err)
	}
	done, err := changes.Apply(r.present.Tree, r.Steps)
	if err == nil {
		err = errors.Join(tx.PutStagedCopies(r.snap.ID, r.LostStaged), tx.PutAside(r.snap.ID, r.Unplaceable))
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

func (r *restoration) backUp(tx *store.Tx) error {
	steps := lists.Filter(r.Steps, changes.Step.NeedsBackup)
	if len(steps) == 0 {
		return nil
	}
	dest, err := tx.MakeBackupFolder()
	if err != nil {
		return err
	}
	defer dest.Close()

	for _, step := range steps {
		if err := changes.BackUp(r.present.Tree, step, dest); err != nil {
			return err
		}
	}
	r.backup = filepath.Clean(dest.Name())
	return nil
}

// copyCommand returns a shell line that copies one folder's files over another's.
func copyCommand(from, to string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("robocopy %s %s /E /SL /IS /IT", message.PowerShellArg(from), message.PowerShellArg(to))
	}
	// Unlike cp, tar replaces a link and does not write through it.
	return fmt.Sprintf("(cd %s && find . ! -type d -print0 | tar -cf - --null -T -) | tar -xpf - -C %s",
		message.Arg(from), message.Arg(to))
}
