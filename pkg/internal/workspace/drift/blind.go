package drift

import (
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// reportBlindSpots reports what the handoff has no fingerprint of, and what cannot be looked
// at now. A path that already has a finding at least as bad gets no second one.
func (w *workspaceComparison) reportBlindSpots() {
	reported := map[string]bool{}
	for _, f := range w.findings {
		reported[f.Path] = reported[f.Path] || f.Severity != protocol.SeverityInfo
	}
	report := func(spot changes.BlindSpot, format string) {
		path := string(spot.Path)
		if reported[path] {
			return
		}
		reported[path] = true

		verdict := Unknown
		if !w.share.Concerns(path) && !w.keys.Touches(path) {
			verdict = Compatible
		}
		finding := w.add(codes.WorkUnverified, verdict, format, spot)
		if !workspace.IsOutside(path) {
			finding.In(path)
		}
	}

	for _, spot := range w.blindSpots {
		report(spot, "The handoff has no fingerprint to compare with: %s.")
	}
	for _, place := range w.Survey.Unseen() {
		report(changes.BlindSpot{Path: changes.Path(place.Path), Why: place.Why}, "%s, so it cannot be compared.")
	}
}
