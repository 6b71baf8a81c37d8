package handoff

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
)

// applyRestore writes what was planned: the store, the backup, the work, and
// the copies of staged versions.
func (v *view) applyRestore(tree *work.Tree, steps []work.Step, staged []work.File, result *Restored) error {
	c, err := v.begin()
	if err != nil {
		return err
	}
	defer c.end()
	if len(result.Overwritten) > 0 {
		if result.Backup, err = c.backUp(tree, steps); err != nil {
			return fail(Environment, "io", "nothing was restored, as the files to replace could not be saved first: %w", err)
		}
		result.Undo = copyCommand(result.Backup, v.root)
	}
	done, err := work.Apply(tree, steps)
	if err == nil {
		err = c.putOutStaged(result.ID, staged)
	}
	if err != nil {
		var backup string
		if result.Backup != "" {
			backup = "; what it replaced is in " + result.Backup
		}
		return fail(Environment, "io", "%w. It stopped after %d of %s; mend that and run it again%s", err, len(done), prose.Count(len(steps), "file"), backup)
	}
	return nil
}

func (c *change) backUp(tree *work.Tree, steps []work.Step) (dir string, err error) {
	if c.writerErr != nil {
		return "", c.writerErr
	}
	dest, err := c.writer.Overwritten()
	if err != nil {
		return "", err
	}
	defer dest.Close()
	for _, s := range slices.DeleteFunc(slices.Clone(steps), func(s work.Step) bool { return !overwrites(s) }) {
		if err := work.Keep(tree, s, dest); err != nil {
			return "", err
		}
	}
	return filepath.Clean(dest.Name()), nil
}

func copyCommand(from, to string) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("robocopy %s %s /E /SL /IS /IT", prose.PowerShellArg(from), prose.PowerShellArg(to))
	}
	// Unlike cp, tar replaces a link and does not write through it.
	return fmt.Sprintf("(cd %s && find . ! -type d -print0 | tar -cf - --null -T -) | tar -xpf - -C %s", prose.Arg(from), prose.Arg(to))
}

func (c *change) putOutStaged(id string, files []work.File) error {
	if len(files) == 0 {
		return nil
	}
	state, err := c.store.State(true)
	if err != nil {
		return err
	}
	defer state.Close()
	for _, f := range files {
		data, problem := c.recs().Object(f.Staged.SHA256)
		if problem == nil { // a link's target is put out as text
			problem = work.Place(state, stagedCopy(id, f), work.Content{Kind: work.Regular, Perm: f.Staged.Perm | 0o600}, data)
		}
		err = errors.Join(err, problem)
	}
	return err
}
