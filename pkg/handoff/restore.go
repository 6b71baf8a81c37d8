package handoff

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// RestoreOptions describe a restore.
type RestoreOptions struct {
	// Paths limits it to these files and folders.
	Paths []string
	// DryRun works out the result and writes nothing.
	DryRun bool
	// Force replaces newer edits too, after it has saved them.
	Force bool
}

// Restored is what a restore did, or under DryRun would do.
type Restored struct {
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
	// Written and Removed are the files put back and the deletions redone.
	Written []string `json:"written"`
	Removed []string `json:"removed"`
	// Overwritten are the files whose newer state Force replaced. Backup is the
	// folder that holds them, and Undo the shell line that brings them back.
	Overwritten []string `json:"overwritten"`
	Backup      string   `json:"backup,omitempty"`
	Undo        string   `json:"undo,omitempty"`
	// Staged are the full paths of copies of versions that only git's index had.
	Staged   []string           `json:"staged"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Restore puts a handoff's saved work back, byte for byte, and the store too if
// it is gone. It writes only where nothing would be lost: if any file has newer
// edits or a changed base, it changes nothing. It never touches git's index.
//
// If some work was never saved, it restores the rest and returns both the
// result and an error.
func (w *Workspace) Restore(ctx context.Context, ref string, opts RestoreOptions) (*Restored, error) {
	v, t, err := w.open(ctx, ref, true)
	if err != nil {
		return nil, err
	}
	defer v.close()
	if listing, err := v.list(); err == nil {
		v.warnOfNewer(t, listing)
	}
	state := v.state(t.id, t.Meta)
	if state == nil {
		return nil, v.noRecords(t, opts.DryRun)
	}
	files, err := v.selectWork(state, opts.Paths)
	if err != nil {
		return nil, err
	}
	present, err := v.present(state, files)
	if err != nil {
		return nil, err
	}
	steps := work.Plan(files, present, v.recs().Object)
	if err := refusal(t, steps, opts.Force); err != nil {
		return nil, err
	}
	var unsaved []string
	result := &Restored{ID: t.id, Workspace: v.root, Written: []string{}, Removed: []string{}, Overwritten: []string{}, Staged: []string{}}
	steps = slices.DeleteFunc(steps, func(s work.Step) bool {
		switch name := string(s.Path); {
		case s.Problem == work.NotSaved:
			unsaved = append(unsaved, prose.Code(name)+": "+s.Detail)
			return true
		case s.Kind == work.Absent:
			result.Removed = append(result.Removed, name)
		default:
			result.Written = append(result.Written, name)
		}
		if overwrites(s) {
			result.Overwritten = append(result.Overwritten, string(s.Path))
		}
		return false
	})
	staged := v.lostStaged(t.id, files, present.Status)
	for _, f := range staged {
		result.Staged = append(result.Staged, filepath.Join(v.root, filepath.FromSlash(stateDir+"/"+stagedCopy(t.id, f))))
	}
	if !opts.DryRun {
		if err := v.applyRestore(present.Tree, steps, staged, result); err != nil {
			return nil, err
		}
	}
	if result.Warnings = v.warnings; len(unsaved) > 0 {
		return result, fail(Refused, "work-unsaved", "%s cannot be restored:%s", prose.Count(len(unsaved), "file"), indented(unsaved))
	}
	return result, nil
}

func overwrites(s work.Step) bool { return s.Problem != "" && s.Now.Kind != work.Absent }

// noRecords still puts the store back, as that much can be done.
func (v *view) noRecords(t *target, dryRun bool) error {
	if t.entry != nil && !dryRun {
		if err := v.makeStore(); err != nil {
			return v.writeError(err)
		}
	}
	why := "it was written without the tool or in another clone (`handoff send` brings the work along)"
	if i := slices.IndexFunc(v.warnings, func(f protocol.Finding) bool { return f.Code == "records-unreadable" }); i >= 0 {
		return fail(Refused, "records-unreadable", "nothing was restored: %s", v.warnings[i].Message)
	}
	return fail(NotFound, "no-records", "%s has no saved work here: %s", t.id, why)
}

// selectWork keeps the files that the paths name. A path counts from the folder
// that the user is in or else, as findings show it, from the workspace's top.
func (v *view) selectWork(state *work.State, paths []string) ([]work.File, error) {
	if len(paths) == 0 {
		return state.Work, nil
	}
	chosen := make([]bool, len(state.Work))
	for _, path := range paths {
		fromHere, _ := v.relative(v.unlinked(v.Path(path)))
		found := false
		for _, name := range []string{fromHere, filepath.ToSlash(filepath.Clean(path))} {
			set := keyfiles.NewSet([]string{name})
			for i, f := range state.Work {
				if name == "." || set.Covers(string(f.Path)) {
					chosen[i], found = true, true
				}
			}
			if found {
				break
			}
		}
		if !found {
			return nil, fail(NotFound, "not-found", "%s is not part of the saved work; `handoff restore --dry-run` lists what is missing", prose.Code(path))
		}
	}
	var files []work.File
	for i, f := range state.Work {
		if chosen[i] {
			files = append(files, f)
		}
	}
	return files, nil
}

// present gathers what HEAD holds of the files now.
func (v *view) present(state *work.State, files []work.File) (work.Present, error) {
	status, err := v.status()
	p := work.Present{Tree: v.tree(status), Status: status, Head: map[string]git.Object{}}
	private := []string{v.storeDir()}
	if v.repo != nil {
		private = append(private, v.repo.GitDir, v.repo.CommonDir)
	}
	for _, dir := range private {
		if dir, err := filepath.EvalSymlinks(dir); err == nil {
			if name, inside := v.relative(dir); inside {
				p.Forbidden = append(p.Forbidden, name)
			}
		}
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i], p.Head[string(f.Path)] = string(f.Path), f.Base
	}
	if err == nil && state.Git != nil && state.Git.Commit != status.Commit {
		p.Head, err = v.git.Tree(v.ctx, status.Commit, paths)
	}
	if err != nil && len(files) > 0 && !errors.Is(err, git.ErrNoRepository) {
		return p, fail(Environment, "git-unavailable", "nothing was restored, as git cannot say what would be lost: %w", err)
	}
	return p, nil
}

func refusal(t *target, steps []work.Step, force bool) error {
	var lines []string
	remedy := fmt.Sprintf("See `handoff diff %[1]s`. `handoff restore %[1]s -- PATH...` restores other files, and --force replaces these after saving them.", prose.Arg(t.ref()))
	for _, s := range steps {
		if s.Problem == work.Blocked {
			remedy = "Move what is in the way, and run it again."
		}
		if s.Problem == work.Blocked || (!force && (s.Problem == work.NewerEdits || s.Problem == work.BaseChanged)) {
			lines = append(lines, prose.Code(string(s.Path))+": "+s.Detail)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return fail(Refused, "restore-conflict", "nothing was restored, because of %s:%s\n%s", prose.Count(len(lines), "file"), indented(lines), remedy)
}

func indented(lines []string) string {
	const most = 50
	if len(lines) > most {
		lines = append(slices.Clip(lines[:most]), fmt.Sprintf("and %d more", len(lines)-most))
	}
	return "\n  " + strings.Join(lines, "\n  ")
}

// lostStaged lists the files whose staged version is saved and no longer in the index.
func (v *view) lostStaged(id string, files []work.File, status *git.Status) (lost []work.File) {
	for _, f := range files {
		if f.Staged == nil || !f.Staged.Saved || v.stagedCopyExists(id, f) {
			continue
		}
		if status != nil {
			if entry, _ := status.Find(string(f.Path)); f.Staged.In(entry.Index) {
				continue
			}
		}
		lost = append(lost, f)
	}
	return lost
}
