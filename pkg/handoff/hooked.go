package handoff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// This file answers what the hooks ask about the conversation that runs them. None of it writes anything.

// Hooked is a conversation that is under way, as its client tells a hook. Any field may be empty.
type Hooked struct {
	// Client is the client's canonical name, Session its id for the conversation, and Log the log's path.
	Client, Session, Log string
}

func (h Hooked) log() logs.Log { return logs.Log{Client: h.Client, ID: h.Session, Path: h.Log} }

var hookPurpose = purpose{Enclosing: true, ReadOnly: true}

// Greeting returns what a new conversation is told, in two lines each: that the last one at work has died
// without a handoff, and which task this branch has. It is empty if neither is so.
func (w *Workspace) Greeting(ctx context.Context, h Hooked) (string, error) {
	return run(ctx, w, hookPurpose, func(s *session) (string, error) {
		live, err := s.Store.Tasks.Waiting(ctx)
		return strings.TrimSpace(s.deathNotice(ctx, h) + "\n" + s.taskNotice(live)), err
	})
}

// deathNotice passes over the conversations that only talked.
func (s *session) deathNotice(ctx context.Context, h Hooked) string {
	search := s.searchAfter(nil)
	for _, c := range search.find(ctx, h.Session) {
		if how := search.death(c); how != "" {
			return message.Advicef("The last conversation at work in this workspace (%s, %s%s) %s, without a "+
				"handoff.\nTell the user so. If they want to continue that work, run `%s`, then `handoff pickup`.",
				clientTitle(c.Log.Client), message.Age(s.Store.Now().Sub(c.Time)), c.elsewhere, how,
				c.recoverCommand(nil))
		}
		if c.Worked() || !c.Reached {
			break
		}
	}
	return ""
}

// taskNotice returns "" for nil.
func (s *session) taskNotice(e *store.Entry) string {
	// The title and the branch may come from a cloned repository, so they are kept short and quoted.
	const maxIDLength, maxTitleLength = 200, 120
	if e == nil {
		return ""
	}

	opening := "An open handoff waits in this workspace"
	if s.Store.Records.Loaded(e.ID) {
		opening = "A task that was picked up before is still live in this workspace"
	}
	written := message.Age(s.Store.Now().Sub(e.Dated))
	if e.Branch != "" {
		written += fmt.Sprintf(" on the branch %q", message.Line(e.Branch, maxTitleLength))
	}
	return message.Advicef("%s: %s, titled %q, written %s.\n"+
		"Tell the user so. If they want to continue it, use the dbk-pickup skill or run `handoff pickup %s`.",
		opening, message.Line(e.ID, maxIDLength), message.Line(cmp.Or(e.Title, e.Task), maxTitleLength),
		written, message.Arg(e.ID))
}

// Reminder gives a compacted conversation its task back, in at most 9,000 bytes: the handoff's id, the goal,
// the standing constraints and dead ends, and what the user has typed since, from the last 16 MiB of its
// log. It is empty unless the conversation holds a live task.
func (w *Workspace) Reminder(ctx context.Context, h Hooked) (string, error) {
	return run(ctx, w, hookPurpose, func(s *session) (string, error) {
		if live, err := s.Store.Lineage.Live(); len(live) == 0 {
			return "", err
		}
		// Without its log, the records may still tell what the conversation holds.
		said := digest.New(s.scope(), "")
		isWhole, logErr := h.log().ReadEnd(ctx, maxEvidenceBytes, said.Add)
		live := s.Store.Tasks.HeldBy(store.Holder{ID: h.Session, Logged: said.Held})
		if live == nil {
			return "", nil
		}
		snap, err := s.Store.Texts.Load(live)
		if err != nil {
			return "", err
		}

		outline := protocol.ParseOutline(snap.Body)
		reminder := render.Reminder{
			ID:           snap.ID,
			Goal:         s.Store.Lineage.Goal(snap, outline),
			Outline:      outline,
			Inherited:    s.Store.Lineage.Inherited(snap, outline),
			LogIsPartial: !isWhole || logErr != nil,
		}
		since := s.writtenAt(s.lastHeld(snap, h, said.Held))
		record := ""
		if snap.IsRecovered() {
			record = snap.Body
		}
		var amended time.Time
		reminder.Added, amended = s.Store.Texts.AddedConstraints(snap)
		words := func(room int) (string, bool, int) { return said.WordsSince(since, amended, record, room) }
		return reminder.Text(words), nil
	})
}

// lastHeld returns the newest snapshot of a task that a conversation has taken itself, or was recovered into.
// Another conversation may have written a later one, which lacks what this one was told.
func (s *session) lastHeld(live *store.Snapshot, h Hooked, logged []string) *store.Entry {
	taken := append([]string{s.Store.Records.Held(h.Session)}, logged...)
	if slices.Contains(taken, live.ID) || live.Meta.Transcript == h.Log {
		return live.Entry
	}
	isTaken := func(e *store.Entry) bool { return slices.Contains(taken, e.ID) }
	return cmp.Or(lists.Find(s.Store.Lineage.Ancestors(live), isTaken), live.Entry)
}

// HasEdited reports whether a conversation has changed a file of the workspace since it began, or since the
// handoff that it holds was written. It reads at most maxBytes of the log's end. Whether a command has made
// an edit is measured from git and the files' times.
func (w *Workspace) HasEdited(ctx context.Context, h Hooked, maxBytes int64) (bool, error) {
	return run(ctx, w, hookPurpose, func(s *session) (bool, error) {
		sinceHeld := func(logged []string) digest.Sequel {
			var since time.Time
			if held := s.Store.Tasks.HeldBy(store.Holder{ID: h.Session, Logged: logged}); held != nil {
				since = s.writtenAt(held)
			}
			// A log that is yet to be written shows no edit.
			sequel, _ := digest.Since(ctx, h.log(), s.scope(), since, maxBytes, digest.Sequel.HasEdits)
			return sequel
		}
		sequel := sinceHeld(nil)
		if len(sequel.Held) > 0 {
			sequel = sinceHeld(sequel.Held)
		}
		if sequel.HasEdits() || sequel.Commands == 0 {
			return sequel.HasEdits(), ctx.Err()
		}

		for file := range uncommitted(s.Checkout.Survey(ctx)) {
			if changeTime(s.Location.Root, file).After(sequel.Began.Add(-fileClockLag)) {
				return true, nil
			}
		}
		return false, nil
	})
}
