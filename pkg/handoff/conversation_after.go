package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/hooknotes"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// maxNotesRead bounds how many of the conversations that the hooks have noted are looked at.
const maxNotesRead = 4

// warnOfLaterWork warns if work went on that no snapshot tells of. It reads only the
// ends of logs, and only of those that have changed since.
func warnOfLaterWork(ctx context.Context, s *session, snap *store.Snapshot) {
	listing, err := s.Store.Catalog.List()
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
func warnIfContinued(ctx context.Context, s *session, snap *store.Snapshot) {
	path := snap.Meta.Transcript
	written := writtenAt(snap.Entry)
	if path == "" {
		return
	}
	scope := scopeOf(s)
	log, err := logs.OpenUntrusted(ctx, scope, path)
	if err != nil || !log.Updated.After(written) || log.Running() {
		return
	}

	since, err := digest.Since(ctx, log, scope, written, logs.LongTail)
	switch {
	case err != nil:
		warnIfChanged(s, snap, log.Updated, "its log cannot be read")
	case since.WentOn():
		s.Warnings.Add(codes.ConversationContinued, "the conversation went on after this handoff, with more %s",
			describeSequel(since)).
			WithRemedy("`handoff transcript %s` shows its last turns, and `handoff recover` extracts a newer handoff",
				message.Arg(snap.ID))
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
func warnIfChanged(s *session, snap *store.Snapshot, changed time.Time, why string) {
	const closingTime = 2 * time.Minute

	if changed.Sub(writtenAt(snap.Entry)) > closingTime {
		s.Warnings.Add(codes.ConversationUnchecked, "the conversation may have gone on after this handoff: %s", why).
			WithRemedy("`handoff transcript %s` shows its last turns", message.Arg(snap.ID))
	}
}

// warnIfCutOff warns if another conversation died after the newest handoff.
func warnIfCutOff(ctx context.Context, s *session, lastHandoff time.Time) {
	noted := slices.DeleteFunc(hooknotes.Latest(s.Location.Root, maxNotesRead), func(n hooknotes.Note) bool {
		return logs.Log{Client: n.Client, ID: n.Session}.Running()
	})
	for _, later := range hooknotes.Active(ctx, noted, lastHandoff) {
		if how := later.Death(s.Now()); how != "" {
			s.Warnings.Add(codes.ConversationUnsaved, "a newer conversation of %s %s %s without a handoff",
				clientTitle(later.Client), how, message.Age(s.Now().Sub(later.At))).
				WithRemedy("`handoff recover` extracts one from its log")
			return
		}
	}
}

func writtenAt(e *store.Entry) time.Time { return hooknotes.WrittenAt(e.Dated, e.Written()) }
