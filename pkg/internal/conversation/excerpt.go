package conversation

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol/codes"
)

// ReadInto reads the log that a snapshot names into an excerpt. As a snapshot is
// untrusted, that must be a client's log of this workspace, or lie inside the workspace.
func (f *Finder) ReadInto(
	ctx context.Context, snap *catalog.Snapshot, excerpt *digest.Excerpt,
) (transcript.Log, error) {
	if snap.Meta.Transcript == "" {
		return transcript.Log{}, problem.NotFound(codes.NoTranscript, "%s names no transcript", snap.ID).
			WithRemedy("`handoff recover --list` shows this workspace's conversations")
	}
	log, err := transcript.OpenUntrusted(ctx, f.scope(), snap.Meta.Transcript)
	if err != nil {
		return log, logError(snap.Meta.Transcript, err)
	}

	skipped, err := log.Read(ctx, f.Progress, excerpt.Add)
	if err != nil {
		return log, logError(log.Path, err)
	}
	warnOfSkipped(f.Session.Warnings, log.Path, skipped)
	return log, nil
}
