package conversation

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/notes"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol/codes"
)

// maxNotesRead bounds how many of the conversations that the hooks have noted are looked at.
const maxNotesRead = 4

// WarnOfLaterWork warns if work went on that no snapshot tells of. It reads only the
// ends of logs, and only of those that have changed since.
func WarnOfLaterWork(ctx context.Context, s *session.Session, snap *catalog.Snapshot) {
	listing, err := s.Catalog.List()
	if err != nil || snap.Entry == nil {
		return
	}
	warnIfContinued(ctx, s, snap)

	newest := snap.Entry
	if len(listing.Entries) > 0 && listing.Entries[0].NewerThan(newest) {
		newest = listing.Entries[0]
	}
	warnIfCutOff(ctx, s, writtenAt(newest))
}

// warnIfContinued warns if the snapshot's own conversation went on after it.
func warnIfContinued(ctx context.Context, s *session.Session, snap *catalog.Snapshot) {
	path := snap.Meta.Transcript
	if path == "" || (transcript.Log{Path: path}).InDatabase() {
		return
	}
	written := writtenAt(snap.Entry)
	log, err := transcript.OpenUntrusted(ctx, s.Location.Root, path)
	if err != nil || !log.Updated.After(written) || log.Running() {
		return
	}
	since, err := digest.Since(ctx, log, s.Location.Root, written, transcript.LongTail)
	if err != nil || !since.WentOn() {
		return
	}

	what := "requests and edits"
	if since.Edits == 0 {
		what = "requests"
	} else if since.Requests == 0 {
		what = "edits"
	}
	s.Warnings.Add(codes.ConversationContinued, "the conversation went on after this handoff, with more %s", what).
		WithRemedy("`handoff transcript %s` shows its last turns, and `handoff recover` extracts a newer handoff",
			prose.Arg(snap.ID))
}

// warnIfCutOff warns if another conversation ended at a limit after the newest handoff.
func warnIfCutOff(ctx context.Context, s *session.Session, lastHandoff time.Time) {
	for _, note := range notes.Active(ctx, notes.Latest(s.Location.Root, maxNotesRead), lastHandoff) {
		isOurs := transcript.Log{Client: note.Client, ID: note.Session}.Running()
		if note.Stop != transcript.Limit || isOurs {
			continue
		}
		s.Warnings.Add(codes.ConversationUnsaved, "a newer conversation of %s ended at a limit %s without a handoff",
			clientTitle(note.Client), prose.Age(s.Now().Sub(note.At))).
			WithRemedy("`handoff recover` extracts one from its log")
		return
	}
}

func writtenAt(e *store.Entry) time.Time { return notes.WrittenAt(e.Dated(), e.Written()) }
