package handoff

import (
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/notes"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/transcript"
)

// writersLog returns the log of the conversation that writes a snapshot, or
// nothing if that would be a guess.
func writersLog(client, provenance, session string) string {
	switch {
	case session != "":
		return transcript.Locate(client, session)
	case provenance == "mcp": // a server outlives the conversation that its environment names
		return ""
	case provenance == "env" && len(agent.Detect().Also) > 0:
		return ""
	}
	return transcript.Current(client)
}

// warnOfConversations says if work went on that no snapshot tells of. It reads
// only the ends of logs, and only of those that have changed since.
func (v *view) warnOfConversations(t *target, listing *store.Listing) {
	if t.entry == nil {
		return
	}
	v.warnOfSequel(t)
	newest := t.entry
	if len(listing.Entries) > 0 && store.Newest(listing.Entries[0], newest) < 0 {
		newest = listing.Entries[0]
	}
	active := notes.Active(v.ctx, notes.Latest(v.root, 4), writtenAt(newest))
	if i := slices.IndexFunc(active, func(n notes.Note) bool {
		return n.Stop == transcript.Limit && !transcript.Log{Client: n.Client, ID: n.Session}.Running()
	}); i >= 0 {
		v.warn("conversation-unsaved", "", "a newer conversation of %s ended at a limit %s without a handoff; `handoff recover` extracts one from its log",
			titleOf(active[i].Client), prose.Age(time.Since(active[i].At)))
	}
}

func (v *view) warnOfSequel(t *target) {
	if t.Meta.Transcript == "" || (transcript.Log{Path: t.Meta.Transcript}).InDatabase() {
		return
	}
	written := writtenAt(t.entry)
	log, err := transcript.OpenUntrusted(v.ctx, v.root, t.Meta.Transcript)
	if err != nil || !log.Updated.After(written) || log.Running() {
		return
	}
	s, err := digest.Since(v.ctx, log, v.root, written, transcript.LongTail)
	if err != nil || !s.WentOn() {
		return
	}
	what := "requests and edits"
	if s.Edits == 0 {
		what = "requests"
	} else if s.Requests == 0 {
		what = "edits"
	}
	v.warn("conversation-continued", "", "the conversation went on after this handoff, with more %s; `handoff transcript %s` shows its last turns, and `handoff recover` extracts a newer handoff",
		what, prose.Arg(t.id))
}

func writtenAt(e *store.Entry) time.Time { return notes.WrittenAt(e.Rank(), e.Written()) }
