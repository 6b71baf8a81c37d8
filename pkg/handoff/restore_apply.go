package handoff

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// replacedFiles is where a restore has put the files that it replaced and that may exist nowhere else. It is zero if
// there were none.
type replacedFiles struct {
	Folder string
	// Undo is the shell line that brings them back.
	Undo string
}

// Apply writes, in this order: the store if it is gone, the backup, the work, and the
// copies of staged versions and of files that cannot be placed.
func (r *restoration) Apply(ctx context.Context) (replacedFiles, error) {
	tx, err := r.session.Store.Begin(ctx)
	if err != nil {
		return replacedFiles{}, err
	}
	defer tx.End()

	backup, err := r.backUp(tx)
	if err != nil {
		return replacedFiles{}, message.Environment(codes.IO,
			"nothing was restored, as the files to replace could not be saved first: %w", err)
	}
	done, err := changes.Apply(r.survey.Tree, r.Steps)
	if err != nil {
		return replacedFiles{}, r.stopped(err, done, backup)
	}
	if err := errors.Join(tx.PutStagedCopies(r.id, r.LostStaged), tx.PutAside(r.id, r.Unplaceable)); err != nil {
		return replacedFiles{}, r.stopped(err, done, backup)
	}
	return backup, nil
}

func (r *restoration) stopped(err error, done int, backup replacedFiles) error {
	remedy := "mend that and run it again"
	if backup.Folder != "" {
		remedy += "; what it replaced is in " + backup.Folder
	}
	return message.Environment(codes.IO, "%w. It stopped after %d of %s", err, done,
		message.Count(len(r.Steps), "file")).
		WithRemedy("%s", remedy)
}

func (r *restoration) backUp(tx *store.Tx) (replacedFiles, error) {
	if !slices.ContainsFunc(r.Steps, changes.Step.NeedsBackup) {
		return replacedFiles{}, nil
	}
	dest, err := tx.MakeBackupFolder()
	if err != nil {
		return replacedFiles{}, err
	}
	defer dest.Close()

	for _, step := range r.Steps {
		if !step.NeedsBackup() {
			continue
		}
		if err := changes.BackUp(r.survey.Tree, step, dest); err != nil {
			return replacedFiles{}, err
		}
	}
	folder := filepath.Clean(dest.Name())
	return replacedFiles{Folder: folder, Undo: copyCommand(folder, r.session.Location.Root)}, nil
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
