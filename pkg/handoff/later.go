package handoff

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

// This file finds the conversations that came after a handoff. It reads only the ends of logs, and only
// of those that have changed since.

const (
	// maxLater bounds the conversations that are looked at.
	maxLater = 8
	// maxDeathAge is for how long a conversation that died outside any task is mentioned.
	maxDeathAge = 7 * 24 * time.Hour
	// silence is how long a turn that has logged nothing is taken to be under way.
	silence = 2 * time.Minute
	// fileClockLag is how far the clock of file times may be behind.
	fileClockLag = 10 * time.Millisecond
)

// later is a conversation that was active after a handoff, and what it did since.
type later struct {
	digest.Sequel
	Log logs.Log
	// continues says that it went on with the handoff's task.
	continues bool
	// isWriter says that the handoff names its log.
	isWriter bool
	// elsewhere names the other branch or task that it is of, after a comma, or is empty.
	elsewhere string
	// unchecked says why it is not known whether it went on.
	unchecked string
}

// recoverCommand names the log, unless recover would take it by itself.
func (c later) recoverCommand(newer []later) string {
	if c.Log.Path != "" && (logs.IsAstray(c.Log.Path) || slices.ContainsFunc(newer, later.WentOn)) {
		return message.Program() + " recover --transcript " + message.Arg(c.Log.Path)
	}
	return message.Program() + " recover"
}

// laterSearch looks for what came after a snapshot, which may be nil.
type laterSearch struct {
	*session
	snap  *store.Snapshot
	scope logs.Scope
	// transcript is the log that the snapshot names.
	transcript string
	// since is when the snapshot was written, and newest when the last one of any task was.
	since, newest time.Time
}

func (s *session) searchAfter(snap *store.Snapshot) *laterSearch {
	search := &laterSearch{session: s, scope: s.scope()}
	if listing, err := s.Store.Catalog.List(); err == nil && len(listing.Entries) > 0 {
		search.newest = s.writtenAt(listing.Entries[0])
	}
	if snap != nil && snap.Entry != nil {
		search.snap = snap
		search.transcript = snap.Meta.Transcript
		search.since = s.writtenAt(snap.Entry)
	} else {
		search.since = slices.MaxFunc([]time.Time{search.newest, s.Store.Now().Add(-maxDeathAge)}, time.Time.Compare)
	}
	return search
}

// writtenAt returns a moment by which a snapshot had been written. Its created field is rounded down to a
// second or is a model's guess. So the time of its file, or of its records if that was edited, is the better one,
// unless that is so much later that they must have been copied.
func (s *session) writtenAt(e *store.Entry) time.Time {
	const copiedAfter = 15 * time.Minute

	written := e.Written()
	if recorded := s.Store.Records.StateWritten(e.ID); !recorded.IsZero() && recorded.Before(written) {
		written = recorded
	}
	if written.Sub(e.Dated) < copiedAfter {
		return written.Add(fileClockLag)
	}
	return e.Dated.Add(time.Second)
}

// find returns the conversations, the latest first. It leaves out the one with the id own, which may be empty.
func (l *laterSearch) find(ctx context.Context, own string) (found []later) {
	notes := logs.LatestNotes(l.Location.Root, maxLater)
	for _, log := range l.changedLogs(ctx, notes) {
		note := lists.Find(notes, func(n logs.Note) bool { return isLogOf(n, log) })
		if own == "" || log.ID != own {
			found = append(found, l.read(ctx, log, note))
		}
	}
	found = lists.Filter(found, func(c later) bool { return c.isWriter || c.Time.After(l.since) })
	slices.SortStableFunc(found, func(a, b later) int { return b.Time.Compare(a.Time) })
	return found
}

func isLogOf(n logs.Note, log logs.Log) bool {
	return (n.Log != "" && n.Log == log.Path) || (n.Session != "" && n.Session == log.ID)
}

// changedLogs adds to those that a search finds the snapshot's own, and those that the hooks have noted.
func (l *laterSearch) changedLogs(ctx context.Context, notes []logs.Note) []logs.Log {
	changed := logs.Changed(ctx, l.scope, l.since, maxLater)
	if l.transcript != "" && !slices.ContainsFunc(changed, l.isNamed) {
		log, err := logs.OpenUntrusted(ctx, l.scope, l.transcript)
		if err == nil && log.Updated.After(l.since) {
			l.transcript = log.Path
			changed = append(slices.DeleteFunc(changed, l.isNamed), log)
		}
	}

	for _, n := range notes {
		log := logs.Log{Client: n.Client, ID: n.Session, Path: n.Log, Updated: n.At}
		if info, err := os.Stat(n.Log); err == nil && info.ModTime().After(n.At) {
			log.Updated = info.ModTime()
		}
		isFound := slices.ContainsFunc(changed, func(other logs.Log) bool { return isLogOf(n, other) })
		if !isFound && log.Updated.After(l.since) {
			changed = append(changed, log)
		}
	}
	return changed
}

func (l *laterSearch) isNamed(log logs.Log) bool { return log.Path != "" && log.Path == l.transcript }

// read takes a log with what the hooks have noted of it, which may be nothing.
func (l *laterSearch) read(ctx context.Context, log logs.Log, note logs.Note) later {
	c := later{Log: log, isWriter: l.isNamed(log)}
	reach := int64(logs.ShortTail)
	enough := digest.Sequel.HasEdits
	if l.snap != nil {
		reach = logs.LongTail
		enough = func(s digest.Sequel) bool { return s.HasEdits() && l.continues(ctx, log, s) }
	}

	var err error
	c.Sequel, err = digest.Since(ctx, log, l.scope, l.since, reach, enough)
	c.continues = l.snap != nil && l.continues(ctx, log, c.Sequel)
	held := l.Store.Tasks.HeldBy(store.Holder{ID: log.ID, Logged: c.Held})
	switch {
	case !l.isOnThisBranch(ctx, c.Sequel):
		c.elsewhere = ", on the branch " + message.Code(message.Line(c.Branch, maxBranchLength))
	case held != nil && l.snap != nil && held != l.Store.Lineage.LiveOf(l.snap.ID):
		c.elsewhere = ", of the task of " + held.ID
	}
	switch {
	case err != nil:
		c.unchecked = "its log cannot be read"
	case !c.Reached:
		c.unchecked = "the end of its log has no times, or does not reach back so far"
	}

	if c.Stop != "" && c.Time.IsZero() {
		c.Time = log.Updated
	}
	// A hook may know of a limit that the log does not show, so that stands unless the log went on after it.
	if c.Stop == "" || (note.Stop == logs.Limit && !c.Time.After(note.At.Add(time.Second))) {
		c.Stop = note.Stop
		c.Time = note.At
	}
	return c
}

// continues reports whether a conversation went on with the snapshot's task. It is of the task if it wrote the
// snapshot, holds the task, or holds no other and has edited its files on its branch.
func (l *laterSearch) continues(ctx context.Context, log logs.Log, s digest.Sequel) bool {
	held := l.Store.Tasks.HeldBy(store.Holder{ID: log.ID, Logged: s.Held})
	// Some clients do not tell a command which conversation runs it.
	mayBeWriter := l.transcript == "" && s.HasEarlier && log.Client == l.snap.Meta.SourceAgent
	switch {
	case l.isNamed(log):
		return s.WentOn()
	case held != nil && held.ID != l.snap.ID, !l.Store.Lineage.IsLive(l.snap.Entry):
		return false
	case held != nil && mayBeWriter:
		return s.WentOn()
	case held != nil:
		return s.WentOnFromPickup()
	case !l.isOnThisBranch(ctx, s):
		return false
	}
	return (mayBeWriter && s.WentOn()) || (s.HasEdits() && l.touches(l.snap, s.Edited))
}

// isOnThisBranch is true also if the log or git does not tell.
func (s *session) isOnThisBranch(ctx context.Context, sequel digest.Sequel) bool {
	return s.otherBranch(ctx, sequel.Bearings) == ""
}

// death says how a conversation has died, as in "ended at a rate or usage limit". It returns "" if it has
// not, or if a handoff has come after that. Other than at a limit, dying takes work.
func (l *laterSearch) death(c later) string {
	switch {
	case !c.continues && !c.Time.After(l.newest):
	case c.HasEarlier && !c.WentOn(): // the turn that wrote a handoff may itself have ended at a limit
	case c.Stop == logs.Limit:
		return "ended at a rate or usage limit"
	case c.Stop == logs.Errored && c.Worked():
		return "ended with an error in the middle of its work"
	case c.Stop == logs.Unfinished && c.Worked() && !l.isAtWork(c):
		return "fell silent in the middle of its work"
	}
	return ""
}

func (l *laterSearch) isAtWork(c later) bool {
	return c.Stop == logs.Unfinished && l.Store.Now().Sub(c.Time) <= silence
}

// warn warns of work that no snapshot tells of, in any conversation but the caller's, and reports whether
// there is some.
func (l *laterSearch) warn(ctx context.Context, caller PickupOptions) (isUnsaved bool) {
	// A server outlives the conversation that its environment names.
	isOwn := func(c later) bool { return !caller.Agent.Handshake && c.Log.Running() }
	found := slices.DeleteFunc(l.find(ctx, caller.Session), isOwn)
	// A conversation that met a limit before it did anything adds nothing to one that has more to recover.
	isEmpty := func(c later) bool { return c.Reached && !c.Worked() && !c.continues }
	isWarnedOf := func(c later) bool { return l.death(c) != "" && c.elsewhere == "" }
	hasMore := slices.ContainsFunc(found, func(c later) bool { return isWarnedOf(c) && !isEmpty(c) })
	for i, c := range found {
		command := c.recoverCommand(found[:i])
		switch how := l.death(c); {
		case how != "" && isEmpty(c) && (hasMore || isUnsaved):
		case how != "" && c.elsewhere != "":
			l.Warnings.Add(codes.ConversationUnsaved, "a conversation of %s%s, %s %s without a handoff",
				clientTitle(c.Log.Client), c.elsewhere, how, message.Age(l.Store.Now().Sub(c.Time))).
				WithRemedy("on its branch, `%s` extracts one from its log", command)
			continue
		case c.isWriter && c.continues && how == "":
			l.Warnings.Add(codes.ConversationContinued, "the conversation went on after this handoff, with more %s",
				describeSequel(c.Sequel)).
				WithRemedy("`handoff transcript %s` shows its last turns, and `%s` extracts a newer handoff",
					message.Arg(l.snap.ID), command)
		case how != "":
			l.Warnings.Add(codes.ConversationUnsaved, "a newer conversation of %s %s %s without a handoff",
				clientTitle(c.Log.Client), how, message.Age(l.Store.Now().Sub(c.Time))).
				WithRemedy("`%s` extracts one from its log", command)
		case c.continues && !l.isAtWork(c):
			l.Warnings.Add(codes.ConversationContinued, "a conversation of %s went on after %s, with more %s",
				clientTitle(c.Log.Client), l.snap.ID, describeSequel(c.Sequel)).
				WithRemedy("`%s` extracts a newer handoff", command)
		case c.isWriter && l.mayHaveGoneOn(c):
			l.Warnings.Add(codes.ConversationUnchecked, "the conversation may have gone on after this handoff: %s",
				c.unchecked).
				WithRemedy("`handoff transcript %s` shows its last turns", message.Arg(l.snap.ID))
			continue
		default:
			continue
		}
		isUnsaved = true
	}
	return isUnsaved
}

// mayHaveGoneOn reports whether a log that does not tell has changed later than the turn that wrote the handoff
// would have ended.
func (l *laterSearch) mayHaveGoneOn(c later) bool {
	return c.unchecked != "" && c.Log.Updated.Sub(l.since) > silence
}

func describeSequel(since digest.Sequel) string {
	var parts []string
	if since.Requests > 0 {
		parts = append(parts, "requests")
	}
	if since.HasEdits() {
		parts = append(parts, "edits")
	}
	if since.Commands > 0 {
		parts = append(parts, "commands")
	}
	return cmp.Or(strings.Join(parts, " and "), "tool calls")
}
