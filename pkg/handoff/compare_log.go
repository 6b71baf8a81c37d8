package handoff

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// maxNotesRead bounds how many of the conversations that the hooks have noted are looked at.
const maxNotesRead = 4

// warnOfLaterWork warns if work went on that no snapshot tells of. It reads only the
// ends of logs, and only of those that have changed since.
func (c *comparison) warnOfLaterWork(ctx context.Context) {
	listing, err := c.Store.Catalog.List()
	if err != nil || c.snap.Entry == nil {
		return
	}
	if c.snap.Meta.Transcript != "" {
		c.warnIfContinued(ctx)
	}

	newest := c.snap.Entry
	if len(listing.Entries) > 0 && listing.Entries[0].NewerThan(newest) {
		newest = listing.Entries[0]
	}
	c.warnIfCutOff(ctx, writtenAt(newest))
}

// warnIfContinued warns if the snapshot's own conversation went on after it, or may have.
func (c *comparison) warnIfContinued(ctx context.Context) {
	written := writtenAt(c.snap.Entry)
	scope := c.scope()
	log, err := logs.OpenUntrusted(ctx, scope, c.snap.Meta.Transcript)
	if err != nil || !log.Updated.After(written) || log.Running() {
		return
	}

	since, err := digest.Since(ctx, log, scope, written, logs.LongTail)
	switch {
	case err != nil:
		c.warnIfChanged(log.Updated, "its log cannot be read")
	case since.WentOn():
		c.Warnings.Add(codes.ConversationContinued, "the conversation went on after this handoff, with more %s",
			describeSequel(since)).
			WithRemedy("`handoff transcript %s` shows its last turns, and `handoff recover` extracts a newer handoff",
				message.Arg(c.snap.ID))
	case !since.Reached:
		c.warnIfChanged(log.Updated, "the end of its log has no times, or does not reach back so far")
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
func (c *comparison) warnIfChanged(changed time.Time, why string) {
	const closingTime = 2 * time.Minute

	if changed.Sub(writtenAt(c.snap.Entry)) > closingTime {
		c.Warnings.Add(codes.ConversationUnchecked, "the conversation may have gone on after this handoff: %s", why).
			WithRemedy("`handoff transcript %s` shows its last turns", message.Arg(c.snap.ID))
	}
}

// warnIfCutOff warns if another conversation died after the newest handoff.
func (c *comparison) warnIfCutOff(ctx context.Context, lastHandoff time.Time) {
	noted := slices.DeleteFunc(logs.LatestNotes(c.Location.Root, maxNotesRead), func(n logs.Note) bool {
		return logs.Log{Client: n.Client, ID: n.Session}.Running()
	})
	for _, later := range digest.Active(ctx, noted, lastHandoff) {
		if how := later.Death(c.Store.Now()); how != "" {
			c.Warnings.Add(codes.ConversationUnsaved, "a newer conversation of %s %s %s without a handoff",
				clientTitle(later.Client), how, message.Age(c.Store.Now().Sub(later.At))).
				WithRemedy("`handoff recover` extracts one from its log")
			return
		}
	}
}

func writtenAt(e *store.Entry) time.Time { return logs.WrittenAt(e.Dated, e.Written()) }
