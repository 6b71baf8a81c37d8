package handoff

import (
	"errors"
	"io"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/travel"
	"github.com/handoff/handoff/pkg/internal/work"
)

// dock opens the place where handoffs are packed and unpacked. The caller closes it.
func (v *view) dock(progress io.Writer) (*travel.ScratchRepo, error) {
	if errors.Is(v.repoErr, git.ErrNoRepository) {
		return nil, fail(Refused, "no-repository", "handoffs travel between git repositories, and %s is in none; run this in a clone of the project, or copy the snapshot's file", v.root)
	} else if v.repoErr != nil {
		return nil, fail(Environment, "git-unavailable", "the repository cannot be read: %w", v.repoErr)
	}
	return travel.OpenScratchRepo(v.ctx, v.repo, progress)
}

// explainTravel gives a failure its kind, and says what did not happen.
func explainTravel(err *error, outcome string) {
	var refusal *problem.Error
	if known := new(Error); *err == nil || errors.As(*err, &known) {
		return
	} else if !errors.As(*err, &refusal) {
		*err = fail(Environment, "io", "%s: %w", outcome, *err)
		return
	}
	*err = fail(ErrorKind(refusal.Kind), string(refusal.Code), "%s: %w", outcome, refusal)
}

// sortWork tells the work that can be restored from that which cannot.
func sortWork(state *work.State) (carried, leftBehind []string) {
	carried, leftBehind = []string{}, []string{}
	if state == nil {
		return carried, leftBehind
	}
	for _, f := range state.Work {
		whole := f.Saved || f.Kind == work.Absent
		if whole || (f.Staged != nil && f.Staged.Saved) {
			carried = append(carried, string(f.Path))
		}
		if !whole || (f.Staged != nil && !f.Staged.Saved) {
			leftBehind = append(leftBehind, string(f.Path))
		}
	}
	return carried, leftBehind
}
