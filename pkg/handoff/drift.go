package handoff

import (
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
)

// Verdict says how a workspace stands to a handoff.
type Verdict string

// The verdicts, from best to worst.
const (
	Same       Verdict = "same"       // compared, and nothing has changed
	Compatible Verdict = "compatible" // changed, but the work and the key files are intact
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

func newDrift(report *drift.Report) Drift {
	return Drift{Verdict: Verdict(report.Verdict.String()), Findings: report.Findings}
}

// Trustworthy reports whether the work and the key files were compared, and are intact. It does not
// say that the notes are right.
func (d Drift) Trustworthy() bool { return d.Verdict == Same || d.Verdict == Compatible }
