package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// maxEvidenceBytes is how much of the end of a log is read for its checks.
	maxEvidenceBytes = 16 << 20
	// maxEarlierWords bounds the user's words from before a compaction, in bytes.
	maxEarlierWords = 6000
)

// consultLog gives a draft the checks at the end of its log and the snapshots that it held, and warns of claims
// that the checks contradict. If the log shows a compaction, it returns the user's words from before that.
// A log that is not known, or cannot be read, gives nothing.
func consultLog(ctx context.Context, s *session, draft *draft) (earlierWords string) {
	if draft.Meta.Transcript == "" {
		return ""
	}
	finder := logFinder{Session: s}
	log, err := logs.Open(ctx, finder.scope(), draft.Meta.Transcript)
	if err != nil {
		return ""
	}
	recent := digest.New(finder.scope(), log.Dir)
	if log.ReadLast(ctx, maxEvidenceBytes, recent.Add) != nil {
		return ""
	}

	draft.Holder = store.Holder{ID: cmp.Or(log.ID, draft.Holder.ID), Logged: recent.Held}
	draft.Checks = measureChecks(ctx, s, recent)
	warnOfClaims(s.Warnings, draft.Outline, draft.Checks,
		"run it again; if it still fails, write the handoff again and say so")

	if !recent.Compacted {
		return ""
	}
	whole := finder.readOrWarn(ctx, log, nil)
	if whole == nil {
		return ""
	}
	draft.Holder.Logged = whole.Digest.Held
	return whole.Digest.WordsBeforeCompaction(maxEarlierWords)
}

// recordedChecks returns the checks in a snapshot's state, which may be nil, and warns of claims
// that they contradict. A recovered snapshot says so itself.
func recordedChecks(
	s *session, snap *store.Snapshot, outline *protocol.Outline, state *changes.State,
) []protocol.Check {
	if state == nil {
		return nil
	}
	if snap.Meta.Provenance != protocol.ProvenanceTranscript {
		warnOfClaims(s.Warnings, outline, state.Checks, "do not rely on the claim before you have run it")
	}
	return state.Checks
}

func warnOfClaims(warnings *message.Warnings, outline *protocol.Outline, recorded []protocol.Check, remedy string) {
	const maxQuoted = 120

	lines := accountIn(outline)
	for _, check := range recorded {
		if claim := shell.Claim(lines, check); claim != "" {
			warnings.Add(codes.ClaimContradicted, "the notes say “%s”, but in the log %s",
				message.Line(strings.TrimLeft(claim, "-* "), maxQuoted), render.Check(check)).
				WithRemedy("%s", remedy)
		}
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
