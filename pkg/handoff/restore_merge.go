package handoff

import (
	"cmp"
	"context"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/git/patch"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// merge works out, for each step that newer edits or a changed base stand against, what
// merging the saved edits into the file gives. A step is dropped if the file has them already.
// Without the option Merge that is all, and is done only where new commits have changed the file.
func (r *restoration) merge(ctx context.Context) error {
	options := r.options
	var steps []changes.Step
	for _, step := range r.Steps {
		isWanted := step.Obstacle == changes.BaseChanged || (options.Merge && step.Obstacle == changes.NewerEdits)
		if !isWanted || options.Force {
			steps = append(steps, step)
			continue
		}

		merged, conflict, err := r.mergeStep(ctx, step)
		switch {
		case err != nil:
			return err
		case conflict == "" && changes.Sum(merged.Data) == step.Now.SHA256 && merged.Perm == step.Now.Perm:
			continue
		case options.Merge && conflict == "":
			step = merged
		case options.Merge:
			step.Detail = conflict
		}
		steps = append(steps, step)
	}
	r.Steps = steps
	return nil
}

// mergeStep returns the step that writes the merged file, or else says why there is none.
func (r *restoration) mergeStep(
	ctx context.Context, step changes.Step,
) (merged changes.Step, conflict string, err error) {
	view := r.present.Survey.ViewOf(step.Name())
	switch {
	case step.Kind == changes.Absent:
		return step, "the work deletes it, and it has changed since", nil
	case step.Now.Kind == changes.Absent:
		return step, "the work changes it, and it was deleted since", nil
	case step.Kind != changes.Regular || step.Now.Kind != changes.Regular || step.Base.Mode == git.Symlink:
		return step, "it is or was a link", nil
	case step.Base.ID != "" && r.present.Conversions[step.Name()] != "":
		return step, "git stores it in another form, so its base cannot be read", nil
	}

	base, found, err := readBase(ctx, view, step.Base)
	current, readErr := r.present.Survey.Tree.Read(step.Name())
	if err != nil || !found || readErr != nil {
		return step, "it or its base is too large, or cannot be read", err
	}
	data, ok := patch.Merge(patch.AsCheckedOut(base, step.Data), current, step.Data)
	if !ok {
		return step, "the saved edits conflict with the changes since", nil
	}

	// The file keeps its permissions, unless the work has changed its mode.
	if step.Mode() == cmp.Or(step.Base.Mode, git.Regular) || step.Mode() == step.Now.Mode() {
		step.Perm = step.Now.Perm
	}
	step.Data = data
	step.Obstacle = changes.NoObstacle
	step.Merged = true
	return step, "", nil
}

// readBase returns the version that the work was made on, which is empty for a new file.
func readBase(ctx context.Context, view *git.View, base git.Object) (data []byte, found bool, err error) {
	if base.ID == "" || view.State == nil {
		return nil, base.ID == "", nil
	}
	err = view.Blobs(ctx, []string{base.ID}, changes.MaxFileBytes, func(_ string, blob []byte) { data = blob })
	return data, data != nil, err
}
