package handoff

import (
	"cmp"
	"context"
	"math"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

const defaultTurns = 20

// TranscriptOptions choose the turns of an [Excerpt].
type TranscriptOptions struct {
	// Grep keeps the turns that match it in any letter case. It is a regular
	// expression, or plain text if it is not a valid one.
	Grep string
	// Last is the most turns to return; 0 means 20, or with User as many as fit.
	Last int
	// User keeps only the user's words: requests, answers, refusals and the like.
	User bool
	// Progress may be nil.
	Progress Progress
}

// Excerpt is a part of the conversation that a snapshot came from.
type Excerpt struct {
	// ID is the snapshot's, and Path the log's.
	ID     string `json:"id"`
	Path   string `json:"path"`
	Client string `json:"client"`
	// Turns are oldest first, and hold at most 18,000 bytes of text.
	Turns []Turn `json:"turns"`
	// Total counts the turns that matched, before any limit.
	Total    int                `json:"total"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Turn is a message or a tool call, redacted, and cut if it is long.
type Turn = protocol.Turn

// Transcript returns the last turns of the log that a snapshot names. As a
// snapshot is untrusted, that must be a client's log of this workspace, or a
// log inside the workspace. It marks nothing.
func (w *Workspace) Transcript(ctx context.Context, ref string, opts TranscriptOptions) (*Excerpt, error) {
	if opts.Last < 0 {
		return nil, publicError(ctx, message.Usage(codes.Usage, "the number of turns is %d", opts.Last).
			WithRemedy("give one above 0"))
	}
	return run(ctx, w, purpose{Ref: ref, Loads: true, Enclosing: true}, func(s *session) (*Excerpt, error) {
		snap := s.Snapshot

		if snap.Meta.Transcript == "" {
			return nil, message.NotFound(codes.NoTranscript, "%s names no transcript", snap.ID).
				WithRemedy("`handoff recover --list` shows this workspace's conversations")
		}
		log, err := logs.OpenUntrusted(ctx, s.scope(), snap.Meta.Transcript)
		if err != nil {
			return nil, logError(snap.Meta.Transcript, err)
		}

		turns := defaultTurns
		if opts.User {
			turns = math.MaxInt
		}
		excerpt := digest.NewExcerpt(cmp.Or(opts.Last, turns), opts.Grep)
		excerpt.OnlyUser = opts.User
		skipped, err := log.Read(ctx, opts.Progress, excerpt.Add)
		if err != nil {
			return nil, logError(log.Path, err)
		}
		s.warnOfSkipped(log.Path, skipped)
		return &Excerpt{
			ID:       snap.ID,
			Path:     log.Path,
			Client:   log.Client,
			Turns:    orEmpty(excerpt.Turns()),
			Total:    excerpt.Total,
			Warnings: s.AllWarnings(),
		}, nil
	})
}
