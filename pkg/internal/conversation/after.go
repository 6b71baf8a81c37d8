package conversation

import (
	"cmp"
	"context"
	"slices"
	"strings"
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

// warnIfContinued warns if the snapshot's own conversation went on after it, or may have.
func warnIfContinued(ctx context.Context, s *session.Session, snap *catalog.Snapshot) {
	path := snap.Meta.Transcript
	written := writtenAt(snap.Entry)
	if path == "" {
		return
	}
	scope := scopeOf(s)
	log, err := transcript.OpenUntrusted(ctx, scope, path)
	if err != nil || !log.Updated.After(written) || log.Running() {
		return
	}

	since, err := digest.Since(ctx, log, scope, written, transcript.LongTail)
	switch {
	case err != nil:
		warnIfChanged(s, snap, log.Updated, "its log cannot be read")
	case since.WentOn():
		s.Warnings.Add(codes.ConversationContinued, "the conversation went on after this handoff, with more %s",
			describeSequel(since)).
			WithRemedy("`handoff transcript %s` shows its last turns, and `handoff recover` extracts a newer handoff",
				prose.Arg(snap.ID))
	case !since.Reached:
		warnIfChanged(s, snap, log.Updated, "the end of its log has no times, or does not reach back so far")
	}
}

func describeSequel(since digest.Sequel) string {
	var parts []string
	if since.Requests > 0 {
		parts = append(parts, "requests")
	}
	if since.Edits > 0 {
		parts = append(parts, "edits")
	}
	if since.Commands > 0 {
		parts = append(parts, "commands")
	}
	return cmp.Or(strings.Join(parts, " and "), "tool calls")
}

// warnIfChanged says why it is not known whether a conversation went on, if its log changed
// later than the turn that wrote the handoff would have ended.
func warnIfChanged(s *session.Session, snap *catalog.Snapshot, changed time.Time, why string) {
	const closingTime = 2 * time.Minute

	if changed.Sub(writtenAt(snap.Entry)) > closingTime {
		s.Warnings.Add(codes.ConversationUnchecked, "the conversation may have gone on after this handoff: %s", why).
			WithRemedy("`handoff transcript %s` shows its last turns", prose.Arg(snap.ID))
	}
}

// warnIfCutOff warns if another conversation died after the newest handoff.
func warnIfCutOff(ctx context.Context, s *session.Session, lastHandoff time.Time) {
	noted := slices.DeleteFunc(notes.Latest(s.Location.Root, maxNotesRead), func(n notes.Note) bool {
		return transcript.Log{Client: n.Client, ID: n.Session}.Running()
	})
	for _, later := range notes.Active(ctx, noted, lastHandoff) {
		if how := later.Death(s.Now()); how != "" {
			s.Warnings.Add(codes.ConversationUnsaved, "a newer conversation of %s %s %s without a handoff",
				clientTitle(later.Client), how, prose.Age(s.Now().Sub(later.At))).
				WithRemedy("`handoff recover` extracts one from its log")
			return
		}
	}
}

func writtenAt(e *store.Entry) time.Time { return notes.WrittenAt(e.Dated(), e.Written()) }
