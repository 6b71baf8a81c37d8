package handoff

import (
	"context"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// ReadInto reads the log that a snapshot names into an excerpt. As a snapshot is
// untrusted, that must be a client's log of this workspace, or lie inside the workspace.
func (f *logFinder) ReadInto(
	ctx context.Context, snap *store.Snapshot, excerpt *digest.Excerpt,
) (logs.Log, error) {
	if snap.Meta.Transcript == "" {
		return logs.Log{}, message.NotFound(codes.NoTranscript, "%s names no transcript", snap.ID).
			WithRemedy("`handoff recover --list` shows this workspace's conversations")
	}
	log, err := logs.OpenUntrusted(ctx, f.scope(), snap.Meta.Transcript)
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
