package handoff

import (
	"cmp"
	"context"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// merging is what merging the saved edits into a file gives.
type merging struct {
	// step writes the result, if hasResult says that there is one. That has markers if there is a conflict.
	step      changes.Step
	hasResult bool
	// conflict says why the file does not merge. It is empty if it does.
	conflict string
	// isMarked says that the file has the markers of an earlier run.
	isMarked bool
}

// merge works out, for each step that newer edits or a changed base stand against, what
// merging the saved edits into the file gives. A step is dropped if the file has them already.
// Without the option Merge that is all, and is done only where new commits have changed the file.
func (r *restoration) merge(ctx context.Context) error {
	isWanted := func(step changes.Step) bool {
		return !r.options.Force && (undoesCommits(step) || (r.options.Merge && step.Obstacle == changes.NewerEdits))
	}
	bases, err := r.readBases(ctx, lists.Filter(r.Steps, isWanted))
	if err != nil {
		return err
	}

	var steps []changes.Step
	for _, step := range r.Steps {
		if !isWanted(step) {
			steps = append(steps, step)
			continue
		}
		m := r.mergeStep(step, bases)
		switch {
		case m.conflict == "" && fsutil.Sum(m.step.Data) == step.Now.SHA256 && m.step.Perm == step.Now.Perm:
		case !r.options.Merge:
			steps = append(steps, step)
		case m.conflict == "":
			steps = append(steps, m.step)
		case !r.options.Markers:
			step.Detail = m.conflict
			steps = append(steps, step)
		default:
			r.noteConflict(step, m)
			if m.hasResult {
				steps = append(steps, m.step)
			}
		}
	}
	r.Steps = steps
	return nil
}

// noteConflict leaves a file to the user. If markers cannot show both sides, its saved content is put aside.
func (r *restoration) noteConflict(step changes.Step, m merging) {
	step.Detail = m.conflict
	r.conflicted = append(r.conflicted, step)
	if !m.hasResult && !m.isMarked && step.HasBytes() {
		step.Detail = "the newer version stays"
		r.Unplaceable = append(r.Unplaceable, step)
	}
}

func (r *restoration) mergeStep(step changes.Step, bases map[string][]byte) merging {
	result := step
	result.Obstacle = changes.NoObstacle
	result.Merged = true
	switch {
	case step.Kind == changes.Absent:
		return merging{conflict: "the work deletes it, and it has changed since"}
	case step.Now.Kind == changes.Absent:
		return merging{step: result, hasResult: true, conflict: "the work changes it, and it was deleted since"}
	case step.Kind != changes.Regular || step.Now.Kind != changes.Regular || step.Base.Mode == git.Symlink:
		return merging{conflict: "it is or was a link"}
	case step.Base.ID != "" && r.present.Conversions[step.Name()] != "":
		return merging{conflict: "git stores it in another form, so its base cannot be read"}
	}

	label := "handoff " + r.snap.ID
	base, hasBase := bases[step.Base.ID]
	current, err := r.present.Tree.Read(step.Name())
	if err != nil || !hasBase {
		return merging{conflict: "it or its base is too large, or cannot be read"}
	}
	if patch.HasMarkers(current, label) {
		return merging{isMarked: true, conflict: "it still has the markers of an earlier merge"}
	}

	// The file keeps its permissions, unless the work has changed its mode.
	if step.Mode() == cmp.Or(step.Base.Mode, git.Regular) || step.Mode() == step.Now.Mode() {
		result.Perm = step.Now.Perm
	}
	data, isClean := patch.MergeMarked(patch.AsCheckedOut(base, step.Data), current, step.Data, label)
	result.Data = data
	if !isClean {
		const conflict = "the saved edits conflict with the changes since"
		return merging{step: result, hasResult: data != nil, conflict: conflict}
	}
	return merging{step: result, hasResult: true}
}

// readBases returns, by their ids, the versions that the steps' work was made on. That of a new file is empty.
func (r *restoration) readBases(ctx context.Context, steps []changes.Step) (map[string][]byte, error) {
	bases := map[string][]byte{"": nil}
	for view, steps := range r.byRepository(lists.Filter(steps, func(s changes.Step) bool { return s.Base.ID != "" })) {
		ids := lists.Map(steps, func(step changes.Step) string { return step.Base.ID })
		err := view.Blobs(ctx, ids, changes.MaxFileBytes, func(id string, blob []byte) { bases[id] = blob })
		if err != nil {
			return nil, err
		}
	}
	return bases, nil
}
