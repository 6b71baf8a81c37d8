package handoff

import (
	"context"
	"time"

	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// maxOthers bounds the other tasks that a delivery names.
const maxOthers = 5

// PickupOptions describe a pickup.
type PickupOptions struct {
	// Agent is who picks up.
	Agent Agent
	// Session is the client's id for the conversation, as in [WriteOptions]. Its next write continues the task.
	Session string
	// Peek gives the whole delivery, and records nothing.
	Peek bool
}

// Delivery is all that the next agent needs.
type Delivery struct {
	Snapshot
	// Sections names the known sections that the body has.
	Sections []protocol.SectionName `json:"sections"`
	// KeyFiles are paths relative to the workspace, with forward slashes.
	KeyFiles  []string   `json:"key_files"`
	Drift     Drift      `json:"drift"`
	Work      HandedWork `json:"work"`
	Evidence  Evidence   `json:"evidence"`
	Inherited Inherited  `json:"inherited"`
	// Others are the live handoffs of up to five other tasks of this workspace.
	Others []Entry `json:"others"`

	// at is when it was delivered. It is zero unless Pickup made it.
	at time.Time
	// calledFrom is the caller's worktree, if another one was compared.
	calledFrom string
}

// HandedWork is what a handoff hands over beside its notes.
type HandedWork struct {
	// Files are the paths in the task's share that were uncommitted. Without records there are none.
	Files []string `json:"files"`
	// Commits are those between the parent and this handoff, newest first within each repository.
	Commits []Commit `json:"commits"`
}

// Commit is a commit that a handoff hands over, or that a send takes along.
type Commit = protocol.Commit

// Pickup delivers a snapshot, or any Markdown file that ref names, with what
// has changed since and what it inherits. It records the pickup where it can,
// and changes nothing in the working tree.
func (w *Workspace) Pickup(ctx context.Context, ref string, opts PickupOptions) (_ *Delivery, err error) {
	defer toPublicError(ctx, &err)
	s, snap, err := openSnapshot(ctx, w.reading().WithStatus().WithReadOnly(opts.Peek), ref)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	// The steps below would take a store that cannot be read for an empty one.
	if _, err := s.Store.Catalog.List(); err != nil {
		return nil, err
	}
	warnBeforeDelivery(ctx, s, snap)
	outline := protocol.ParseOutline(snap.Body)
	inherited := s.Store.Lineage.Inherited(snap, outline)
	inherited.Unread = s.Store.Lineage.Unread(snap, outline)
	others := s.Store.Lineage.OtherTasks(snap)

	report, err := driftOf(ctx, s, snap, outline)
	if err != nil {
		return nil, err
	}
	if err := addParentWork(ctx, s, snap, report); err != nil {
		return nil, err
	}
	warnOfLostOutside(s, snap, report)
	commits := commitsSinceParent(ctx, s, snap)
	recorded := recordedChecks(s, snap, outline, report.Recorded)
	if !opts.Peek {
		caller := identify(agentClaim(opts.Agent), s.Warnings)
		s.Store.MarkLoaded(ctx, snap, caller.AsRecord(), caller.Conversation(opts.Session))
	}

	return &Delivery{
		Snapshot: newSnapshot(s, snap),
		Sections: outline.Names(),
		KeyFiles: orEmpty(report.Keys),
		Drift:    newDrift(report),
		Work: HandedWork{
			Files:   orEmpty(report.Work),
			Commits: orEmpty(commits),
		},
		Evidence:   Evidence{Checks: orEmpty(recorded)},
		Inherited:  Inherited(inherited),
		Others:     newEntries(s, others[:min(len(others), maxOthers)]),
		at:         s.Now(),
		calledFrom: s.CalledFrom,
	}, nil
}

// warnBeforeDelivery gives every reason to doubt that this is the snapshot to go on from.
func warnBeforeDelivery(ctx context.Context, s *session, snap *store.Snapshot) {
	s.Warnings.Include(snap.Notices.List()...)
	// The delivery names the other tasks itself, so only a choice that may surprise needs a warning.
	if snap.Choice != nil && snap.Choice.Why != "" {
		s.Store.Tasks.WarnOfChoice(snap)
	}
	s.Store.Lineage.WarnOfStanding(snap)
	s.Warnings.Include(snap.Faults()...)
	s.Store.Catalog.WarnOfAge(snap)
	s.Store.Catalog.WarnOfNewer(snap)
	warnOfLaterWork(ctx, s, snap)
}

// Text is the delivery for an agent to read: which snapshot it is, what has
// changed since, the body, what it inherits, and the instruction to report and
// wait. Unless full is set it has at most 18,000 bytes, and says what was cut.
func (d *Delivery) Text(full bool) string {
	age := time.Since(d.Meta.Created)
	if !d.at.IsZero() {
		age = d.at.Sub(d.Meta.Created)
	}
	return render.Delivery{
		Header: render.Header{
			ID:           d.ID,
			Title:        d.Title,
			Path:         d.Path,
			Workspace:    d.Workspace,
			Meta:         d.Meta,
			Age:          age,
			Stale:        age > store.StaleAfter,
			Archived:     d.Status == StatusArchived,
			SupersededBy: d.SupersededBy,
			CalledFrom:   d.calledFrom,
		},
		Body:      d.Body,
		Verdict:   string(d.Drift.Verdict),
		Findings:  d.Drift.Findings,
		Files:     d.Work.Files,
		Commits:   d.Work.Commits,
		Checks:    d.Evidence.Checks,
		Inherited: protocol.Inherited(d.Inherited),
		Others: convert(d.Others, func(e Entry) render.OtherTask {
			return render.OtherTask{ID: e.ID, Title: e.Title, Branch: e.Branch}
		}),
		Warnings: d.Warnings,
	}.Text(full)
}
