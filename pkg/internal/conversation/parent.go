package conversation

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/identity"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

// This file finds the snapshot that a recovered one continues.

// maxSnapshotsRead bounds how many of the newest snapshots are read to find one of a conversation.
const maxSnapshotsRead = 10

// endsWith reports whether the conversation is known to have done nothing after a snapshot that is live.
func (r *Recovery) endsWith(ctx context.Context, snap *catalog.Snapshot) bool {
	if !r.Session.Catalog.IsLive(snap.Entry) {
		return false
	}
	sequel, err := digest.Since(ctx, r.Conversation.Log, scopeOf(r.Session), writtenAt(snap.Entry), transcript.LongTail)
	return err == nil && sequel.Reached && !sequel.WentOn()
}

// currentTask returns the newest task that fits this branch, or nil.
func (r *Recovery) currentTask(ctx context.Context) *catalog.Snapshot {
	handoffs := r.Session.Catalog
	fitting, err := handoffs.TasksThatFit(ctx)
	if err != nil || len(fitting) == 0 {
		return nil
	}
	// The reading commands' choice also goes by the subfolder.
	snap, err := handoffs.Resolve(ctx, "")
	if err == nil && slices.Contains(store.IDs(fitting), snap.ID) {
		return snap
	}
	snap, _ = handoffs.Load(fitting[0])
	return snap
}

// factsOf returns what a recovered body takes over from its parent.
func factsOf(parent *catalog.Snapshot) digest.Parent {
	outline := protocol.ParseOutline(parent.Body)
	facts := digest.Parent{Title: parent.Entry.Title, Goal: outline.Goal}
	for _, section := range outline.Sections {
		if section.Name != protocol.SectionNextSteps {
			continue
		}
		for line := range strings.Lines(section.Text) {
			if step := openStep().FindStringSubmatch(line); step != nil {
				facts.OpenSteps = append(facts.OpenSteps, step[1])
			}
		}
	}
	return facts
}

// openStep matches a list item that is not ticked off, and has its text as a group.
var openStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s*[-*+] \[ \]|[-*+]|\d+[.)](?: \[ \])?) +([^\[\s].*)`)
})

// pickedUp returns the snapshot that the conversation picked up, or nil.
func (r *Recovery) pickedUp() *catalog.Snapshot {
	for _, id := range r.Conversation.Digest.Pickups {
		e := r.Session.Catalog.Find(id)
		if e == nil || e.Damaged() {
			continue
		}
		if snap, err := r.Session.Catalog.Load(e); err == nil {
			return snap
		}
	}
	return nil
}

// lastWritten returns the last snapshot that the conversation wrote itself, or nil.
func (r *Recovery) lastWritten() *catalog.Snapshot {
	log := r.Conversation.Log
	byItsClient := func(e *store.Entry) bool {
		return e.Provenance != identity.FromTranscript && (e.Agent == log.Client || e.Agent == agent.Unknown)
	}
	for _, snap := range r.newest(byItsClient) {
		if snap.Meta.Transcript == log.Path {
			return snap
		}
	}
	return nil
}

// newest loads the newest few snapshots that accept accepts.
func (r *Recovery) newest(accept func(*store.Entry) bool) (found []*catalog.Snapshot) {
	listing, err := r.Session.Catalog.List()
	if err != nil {
		return nil
	}
	for _, e := range listing.Entries {
		if len(found) == maxSnapshotsRead {
			break
		}
		if !accept(e) {
			continue
		}
		if snap, err := r.Session.Catalog.Load(e); err == nil {
			found = append(found, snap)
		}
	}
	return found
}

// lastWrittenByAgent returns when the newest snapshot that was not recovered was written, or zero.
func lastWrittenByAgent(s *session.Session) time.Time {
	listing, err := s.Catalog.List()
	if err != nil {
		return time.Time{}
	}
	for _, e := range listing.Entries {
		if e.Provenance != identity.FromTranscript {
			return writtenAt(e)
		}
	}
	return time.Time{}
}
