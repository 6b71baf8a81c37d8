package handoff

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// backUpForUndo saves all that the restore replaces, if any of it may exist nowhere else, and records how to undo it.
func (r *restoration) backUpForUndo(tx *store.Tx) (err error) {
	r.undo = tx.Records.LastUndo()
	undo := &r.undo
	isContinued := undo.ID == r.snap.ID && undo.IsUnderWay
	if !slices.ContainsFunc(r.Steps, changes.Step.NeedsBackup) && (!isContinued || len(r.Steps) == 0) {
		return nil
	}
	if r.backup, err = backUp(tx, r.present.Tree, r.Steps); err != nil {
		return err
	}

	// What a run that was cut short has written is undone with the rest.
	isRewritten := lists.Set(lists.Map(r.Steps, changes.Step.Name))
	undo.Files = lists.Filter(undo.Files, func(f vault.Replaced) bool {
		name := string(f.Path)
		return isContinued && !isRewritten[name] && f.After.Equal(r.present.Tree.Fingerprint(name, f.After.Size))
	})
	undo.ID = r.snap.ID
	undo.IsUnderWay = true
	for _, step := range r.Steps {
		after := changes.Content{Kind: step.Kind}
		if step.HasBytes() {
			after.Perm = step.Perm
			after.Size = int64(len(step.Data))
			after.SHA256 = fsutil.Sum(step.Data)
		}
		replaced := vault.Replaced{Path: step.Path, Before: step.Now, After: after, Backup: filepath.Base(r.backup)}
		undo.Files = append(undo.Files, replaced)
	}
	return tx.SetUndo(r.undo)
}

// endUndo notes that a restore has written all its files.
func (r *restoration) endUndo(tx *store.Tx) error {
	if r.undo.ID != r.snap.ID || !r.undo.IsUnderWay {
		return nil
	}
	r.undo.IsUnderWay = false
	return tx.SetUndo(r.undo)
}

// backUp keeps the files that the steps replace in a new folder, and returns its path.
func backUp(tx *store.Tx, tree *changes.Tree, steps []changes.Step) (string, error) {
	dest, err := tx.MakeBackupFolder()
	if err != nil {
		return "", err
	}
	defer dest.Close()

	existing := lists.Filter(steps, func(step changes.Step) bool { return step.Now.Kind != changes.Absent })
	return filepath.Clean(dest.Name()), changes.BackUp(tree, existing, dest)
}

// UndoRestore puts every file back as it was before the last restore that merged or replaced any. If one has been
// edited since, it changes nothing unless Force is set, which saves that first. Of the options, only Force and
// DryRun count.
func (w *Workspace) UndoRestore(ctx context.Context, opts RestoreOptions) (*Restored, error) {
	return run(ctx, w, purpose{Enclosing: true, ReadOnly: opts.DryRun}, func(s *session) (*Restored, error) {
		undo := s.Store.Records.LastUndo()
		if len(undo.Files) == 0 {
			return nil, message.NotFound(codes.NotFound, "no restore has merged or replaced a file here since the "+
				"last undo").WithRemedy("`handoff restore --dry-run` shows what a restore would do")
		}
		tree := s.Checkout.Survey(ctx).Tree
		steps, err := s.stepsToUndo(undo, tree)
		if err != nil {
			return nil, err
		}
		edited := lists.Filter(steps, changes.Step.Overwrites)
		if len(edited) > 0 && !opts.Force {
			return nil, message.Refused(codes.RestoreConflict, "nothing was undone, because of %s:%s",
				message.Count(len(edited), "file"), message.Indented(details(edited))).
				WithRemedy("`handoff restore --undo --force` saves these, and undoes it all the same.")
		}

		result := newRestored(undo.ID, s.Location.Root, steps)
		if !opts.DryRun {
			if result.Backup, err = s.takeUndoSteps(ctx, tree, steps); err != nil {
				return nil, err
			}
		}
		result.Warnings = s.AllWarnings()
		return result, nil
	})
}

func (s *session) stepsToUndo(undo vault.Undo, tree *changes.Tree) (steps []changes.Step, err error) {
	for _, f := range undo.Files {
		step := changes.Step{File: changes.File{Path: f.Path, Content: f.Before}}
		step.Now = tree.Fingerprint(step.Name(), changes.MaxHashedBytes)
		if step.Now.Equal(f.Before) {
			continue
		}
		if !step.Now.Equal(f.After) {
			step.Obstacle = changes.NewerEdits
			step.Detail = "it was edited after the restore"
		}
		if step.Kind != changes.Absent {
			if step.Data, err = s.Store.Records.ReadBackup(f); err != nil {
				return nil, message.Environment(codes.IO, "nothing was undone, as a saved file is gone: %w", err)
			}
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// takeUndoSteps returns the folder that holds the edited files, if there are any.
func (s *session) takeUndoSteps(ctx context.Context, tree *changes.Tree, steps []changes.Step) (string, error) {
	tx, err := s.Store.Begin(ctx)
	if err != nil {
		return "", err
	}
	defer tx.End()

	backup := ""
	if edited := lists.Filter(steps, changes.Step.Overwrites); len(edited) > 0 {
		if backup, err = backUp(tx, tree, edited); err != nil {
			return "", err
		}
	}
	if _, err := changes.Apply(tree, steps); err != nil {
		return "", message.Environment(codes.IO, "%w", err).WithRemedy("mend that and run it again")
	}
	return backup, tx.SetUndo(vault.Undo{})
}
