package handoff

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/client/digest"
	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// This file finds what a recovered snapshot says beside its log: the snapshot that it continues, and the work.

// maxSnapshotsRead bounds how many of the newest snapshots are read to find one of a conversation.
const maxSnapshotsRead = 10

// currentTask returns the newest task that fits this branch, or nil.
func (s *session) currentTask(ctx context.Context) (*store.Snapshot, error) {
	fitting, err := s.Store.Tasks.ThatFit(ctx)
	if err != nil || len(fitting) == 0 {
		return nil, err
	}
	// The reading commands' choice also goes by the subfolder.
	snap, err := s.Store.Refs.Resolve(ctx, "")
	if err == nil && slices.Contains(store.IDs(fitting), snap.ID) {
		return snap, nil
	}
	return s.Store.Texts.Load(fitting[0])
}

// inherit fills in what a body takes over from its parent. An earlier recovery of the same log has
// nothing that the log lacks, so the handoff before that one counts.
func (r *recovery) inherit(facts *digest.Facts, parent *store.Snapshot) {
	for range r.Store.Lineage.Ancestors(parent) {
		if r.isOfSameLog(parent) {
			parent = cmp.Or(r.Store.Lineage.Parent(parent), parent)
		}
	}
	if r.isOfSameLog(parent) {
		return
	}

	outline := protocol.ParseOutline(parent.Body)
	inherited := r.Store.Lineage.Inherited(parent, outline)
	facts.Parent = digest.Parent{Title: parent.Entry.Title, Goal: outline.Goal, OpenSteps: openSteps(outline)}
	if parent.IsRecovered() {
		facts.Parent.Record = parent.Body
	}
	if outline.Goal == "" || facts.Parent.Record != "" {
		facts.Parent.Goal = inherited.GoalText()
	}

	// What is inherited is delivered with the body, and so takes from its room.
	facts.Reserved += len(render.InheritedReport(inherited))
	for _, item := range slices.Concat(outline.Constraints, outline.DeadEnds, outline.Decisions) {
		facts.Reserved += len(item) + len(parent.ID)
	}
}

func (r *recovery) isOfSameLog(snap *store.Snapshot) bool {
	return r.Conversation != nil && snap.IsRecovered() && snap.Meta.Transcript == r.Conversation.Log.Path
}

func openSteps(outline *protocol.Outline) (steps []string) {
	for _, line := range linesOf(outline, protocol.SectionNextSteps) {
		if step := openStep().FindStringSubmatch(line); step != nil {
			steps = append(steps, step[1])
		}
	}
	return steps
}

// openStep matches a list item that is not ticked off, and has its text as a group.
var openStep = message.Pattern(`^(?:\s*[-*+] \[ \]|[-*+]|\d+[.)](?: \[ \])?) +([^\[\s].*)`)

// continued returns the live snapshot of the task that the conversation held. Failing that, it takes
// a task of its branch that is no newer than it, and whose files it edited. It returns nil if there is none.
func (r *recovery) continued(ctx context.Context) *store.Snapshot {
	c := r.Conversation
	holder := store.Holder{ID: c.Log.ID, Logged: slices.Clone(c.Digest.Held)}
	mayBeOwn := func(e *store.Entry) bool { return e.Agent == c.Log.Client || e.Agent == client.Unknown }
	for _, snap := range r.newest(mayBeOwn) {
		if snap.Meta.Transcript == c.Log.Path {
			holder.Logged = append(holder.Logged, snap.ID)
		}
	}
	if held := r.Store.Tasks.HeldBy(holder); held != nil {
		snap, _ := r.Store.Texts.Load(held)
		return snap
	}

	// If git cannot tell the branch, no task is taken.
	fitting, _ := r.Store.Tasks.ThatFit(ctx)
	isOfItsBranch := func(e *store.Entry) bool { return c.Digest.Branch == e.Branch }
	if r.otherBranch(ctx, c.Digest.Bearings) == "" {
		isOfItsBranch = func(e *store.Entry) bool { return slices.Contains(fitting, e) }
	}
	live := r.newest(func(e *store.Entry) bool { return r.Store.Lineage.IsLive(e) && isOfItsBranch(e) })
	edited := c.Digest.EditedAfter(0)
	return lists.Find(live, func(snap *store.Snapshot) bool {
		return !c.Log.Updated.Before(snap.Entry.Dated.Truncate(time.Second)) && r.touches(snap, edited)
	})
}

// touches reports whether one of some files is a snapshot's key file, or was uncommitted then.
func (s *session) touches(snap *store.Snapshot, edited []string) bool {
	files := lists.Map(protocol.ParseOutline(snap.Body).KeyFiles, func(key protocol.PathRef) string { return key.Path })
	if state := s.Store.Catalog.State(snap.ID, snap.Meta); state != nil {
		files = slices.Concat(files, changes.Names(state.Work), changes.Names(state.KeyFiles))
	}
	return slices.ContainsFunc(edited, func(file string) bool { return slices.Contains(files, file) })
}

// newest loads the newest few snapshots that accept accepts.
func (s *session) newest(accept func(*store.Entry) bool) (found []*store.Snapshot) {
	listing, err := s.Store.Catalog.List()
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
		if snap, err := s.Store.Texts.Load(e); err == nil {
			found = append(found, snap)
		}
	}
	return found
}

// wasRecovered reports whether a recent snapshot is the record of all that a log holds.
func (s *session) wasRecovered(log logs.Log) bool {
	return slices.ContainsFunc(s.newest((*store.Entry).IsRecovered), func(snap *store.Snapshot) bool {
		return snap.Meta.Transcript == log.Path && s.writtenAt(snap.Entry).After(log.Updated)
	})
}

// lastWrittenByAgent returns when the newest snapshot that was not recovered was written, or zero.
func (s *session) lastWrittenByAgent() time.Time {
	listing, err := s.Store.Catalog.List()
	if err != nil {
		return time.Time{}
	}
	for _, e := range listing.Entries {
		if !e.IsRecovered() {
			return s.writtenAt(e)
		}
	}
	return time.Time{}
}

// frontmatterExcess estimates by how much long paths and members lengthen the frontmatter.
func (r *recovery) frontmatterExcess(survey *changes.Survey) int {
	const (
		ordinaryPaths = 200
		perMember     = 160
	)

	paths := len(r.Location.Root)
	if r.Conversation != nil {
		paths += len(r.Conversation.Log.Path)
	}
	excess := max(paths-ordinaryPaths, 0)
	for _, member := range survey.Members {
		excess += len(member.Path) + perMember
	}
	return excess
}

// uncommitted has a word for each file that `git status` shows in a repository of the workspace.
func uncommitted(survey *changes.Survey) map[string]string {
	changes := map[string]string{}
	for _, view := range survey.Views() {
		if view.State == nil || (view.IsOwn() && survey.IsPlain) {
			continue
		}
		for _, e := range view.State.Entries {
			if e.GitLists() && survey.Member(e.Path) == nil {
				changes[e.Path] = stateOf(e)
			}
		}
	}
	return changes
}

func stateOf(e git.Entry) string {
	var absent git.Object
	switch {
	case e.Unmerged:
		return "conflicted"
	case e.Untracked:
		return "untracked"
	case e.Head == absent:
		return "added"
	case e.Index == absent:
		return "deleted"
	}
	return "changed"
}
