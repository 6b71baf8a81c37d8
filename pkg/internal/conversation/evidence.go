package conversation

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/checks"
	"github.com/handoff/handoff/pkg/internal/compose"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/identity"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// AddEvidence gives a draft the checks at the end of its log, and warns of claims that they
// contradict. A log that is not known, or cannot be read quickly, gives none.
func AddEvidence(ctx context.Context, s *session.Session, draft *compose.Draft) {
	path := draft.Meta.Transcript
	if path == "" {
		return
	}
	scope := scopeOf(s)
	log, err := transcript.Open(ctx, scope, path)
	if err != nil {
		return
	}
	if found, err := digest.Evidence(ctx, log, scope); err == nil {
		draft.Checks = found
	}
	warnOfClaims(s.Warnings, draft.Outline, draft.Checks,
		"run it again; if it still fails, write the handoff again and say so")
}

// Evidence returns the checks in a snapshot's state, which may be nil, and warns of claims
// that they contradict. A recovered snapshot says so itself.
func Evidence(s *session.Session, snap *catalog.Snapshot, outline *protocol.Outline, state *work.State) []checks.Check {
	if state == nil {
		return nil
	}
	if snap.Meta.Provenance != identity.FromTranscript {
		warnOfClaims(s.Warnings, outline, state.Checks, "do not rely on the claim before you have run it")
	}
	return state.Checks
}

func warnOfClaims(warnings *problem.Warnings, outline *protocol.Outline, recorded []checks.Check, remedy string) {
	const maxQuoted = 120

	lines := accountIn(outline)
	for _, found := range checks.Contradictions(lines, recorded) {
		claim := prose.Line(strings.TrimLeft(lines[found.Line], "-* "), maxQuoted)
		warnings.Add(codes.ClaimContradicted, "the notes say “%s”, but in the log %s",
			claim, found.Check.Describe()).
			WithRemedy("%s", remedy)
	}
}

// accountIn returns the lines in which a body says how things stand. Those that say what is
// wanted, or what was tried, claim nothing.
func accountIn(outline *protocol.Outline) (lines []string) {
	telling := []protocol.SectionName{"", protocol.SectionCompleted, protocol.SectionVerification}
	for _, section := range outline.Sections {
		if slices.Contains(telling, section.Name) {
			lines = append(lines, strings.Split(section.Text, "\n")...)
		}
	}
	return lines
}
