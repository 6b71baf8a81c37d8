package restore

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol/codes"
)

// Backup is where a restore has put the files that it replaced and that may exist nowhere else. It is zero if
// there were none.
type Backup struct {
	Folder string
	// Undo is the shell line that brings them back.
	Undo string
}

// Apply writes, in this order: the store if it is gone, the backup, the work, and the
// copies of staged versions and of files that cannot be placed.
func (r *Restore) Apply(ctx context.Context) (Backup, error) {
	tx, err := r.session.Catalog.Begin(ctx)
	if err != nil {
		return Backup{}, err
	}
	defer tx.End()

	backup, err := r.backUp(tx)
	if err != nil {
		return Backup{}, problem.Environment(codes.IO,
			"nothing was restored, as the files to replace could not be saved first: %w", err)
	}
	done, err := work.Apply(r.survey.Tree, r.Steps)
	if err != nil {
		return Backup{}, r.stopped(err, done, backup)
	}
	if err := errors.Join(tx.PutStagedCopies(r.id, r.LostStaged), tx.PutAside(r.id, r.Unplaceable)); err != nil {
		return Backup{}, r.stopped(err, done, backup)
	}
	return backup, nil
}

func (r *Restore) stopped(err error, done int, backup Backup) error {
	remedy := "mend that and run it again"
	if backup.Folder != "" {
		remedy += "; what it replaced is in " + backup.Folder
	}
	return problem.Environment(codes.IO, "%w. It stopped after %d of %s", err, done, prose.Count(len(r.Steps), "file")).
		WithRemedy("%s", remedy)
}

func (r *Restore) backUp(tx *catalog.Tx) (Backup, error) {
	if !slices.ContainsFunc(r.Steps, work.Step.NeedsBackup) {
		return Backup{}, nil
	}
	dest, err := tx.MakeBackupFolder()
	if err != nil {
		return Backup{}, err
	}
	defer dest.Close()

	for _, step := range r.Steps {
		if !step.NeedsBackup() {
			continue
		}
		if err := work.BackUp(r.survey.Tree, step, dest); err != nil {
			return Backup{}, err
		}
	}
	folder := filepath.Clean(dest.Name())
	return Backup{Folder: folder, Undo: copyCommand(folder, r.session.Location.Root)}, nil
}

// copyCommand returns a shell line that copies one folder's files over another's.
func copyCommand(from, to string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("robocopy %s %s /E /SL /IS /IT", prose.PowerShellArg(from), prose.PowerShellArg(to))
	}
	// Unlike cp, tar replaces a link and does not write through it.
	return fmt.Sprintf("(cd %s && find . ! -type d -print0 | tar -cf - --null -T -) | tar -xpf - -C %s",
		prose.Arg(from), prose.Arg(to))
}
