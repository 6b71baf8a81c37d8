package handoff

import (
	"path"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/drift"
	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Verdict says how a workspace stands to a handoff.
type Verdict string

// The verdicts, from best to worst.
const (
	Same       Verdict = "same"       // compared, and nothing has changed
	Compatible Verdict = "compatible" // changed, but the notes still hold
	Unknown    Verdict = "unknown"    // something could not be compared
	Diverged   Verdict = "diverged"   // the notes describe a state that is gone
)

// Drift is what has happened to a workspace since a handoff.
type Drift struct {
	// Verdict is that of the worst finding.
	Verdict Verdict `json:"verdict"`
	// Findings come lost work first. A finding's severity is error if it makes
	// the verdict diverged, warning if unknown, and info if compatible.
	Findings []protocol.Finding `json:"findings"`
}

// Trustworthy reports whether the notes are known to still hold.
func (d Drift) Trustworthy() bool { return d.Verdict == Same || d.Verdict == Compatible }

func driftOf(report *drift.Report) Drift {
	return Drift{Verdict: Verdict(report.Verdict.String()), Findings: report.Findings}
}

// compare runs the comparison for a target.
func (v *view) compare(t *target, outline *protocol.Outline) (*drift.Report, *work.Tree) {
	state := v.state(t.id, t.Meta)
	if state == nil && len(outline.KeyFiles) > 0 {
		prefetch(v.tracked)
	}
	moved := t.Meta.Workspace != "" && !v.is(t.Meta.Workspace)
	status, err := v.status()
	in := drift.Input{
		Ref: t.ref(), Meta: t.Meta, State: state,
		Tree: v.tree(status), Repo: v.repo, Git: v.git, Status: status, GitErr: err,
		Tracked: v.tracked, Load: v.recs().Object,
		SetAside: func(f work.File) bool { return v.stagedCopyExists(t.id, f) },
	}
	// A body that was amended may name key files that the records lack.
	if state == nil || v.rescued(t) || !v.matchesCopy(t.id, t.data) {
		in.Keys = func(gone []string) []string { return v.keysAtPickup(t, outline, status, gone) }
	}
	if moved {
		in.MovedTo = v.root
	}
	return drift.Compare(v.ctx, in), in.Tree
}

// rescued reports whether a snapshot is an amended copy of its parent.
func (v *view) rescued(t *target) bool {
	parent := v.find(t.Meta.Parent)
	return parent != nil && parent.Created().Equal(t.Meta.Created)
}

// stagedDir holds, below .state, the versions that only git's index had, which
// restore puts out as files since it never writes the index.
const stagedDir = "staged"

func stagedCopy(id string, f work.File) string { return path.Join(stagedDir, id, string(f.Path)) }

func (v *view) stagedCopyExists(id string, f work.File) bool {
	state, err := v.openState(false)
	if err != nil {
		return false
	}
	defer state.Close()
	data, err := durable.ReadFile(state, filepath.FromSlash(stagedCopy(id, f)), work.MaxFileBytes)
	return err == nil && work.Sum(data) == f.Staged.SHA256
}
