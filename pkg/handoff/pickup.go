package handoff

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/render"
	"github.com/handoff/handoff/pkg/internal/secrets"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/workspace/drift"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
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
	// isElsewhere says that the commands which are suggested must name it by its path.
	isElsewhere bool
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
func (w *Workspace) Pickup(ctx context.Context, ref string, opts PickupOptions) (*Delivery, error) {
	needs := purpose{Ref: ref, Loads: true, Quiet: true, Enclosing: true, Status: true, ReadOnly: opts.Peek}
	return run(ctx, w, needs, func(s *session) (*Delivery, error) {
		snap := s.Snapshot

		// The steps below would take a store that cannot be read for an empty one.
		if _, err := s.Store.Catalog.List(); err != nil {
			return nil, err
		}
		c := s.compare(snap)
		c.warnBeforeDelivery(ctx)
		if snap.Entry != nil {
			s.searchAfter(snap).warn(ctx, opts)
		}
		inherited := s.Store.Lineage.Inherited(snap, c.outline)
		inherited.Unread = s.Store.Lineage.Unread(snap, c.outline)
		others := s.Store.Lineage.OtherTasks(snap)

		report, err := c.Drift(ctx)
		if err != nil {
			return nil, err
		}
		if err := c.addParentWork(ctx, report); err != nil {
			return nil, err
		}
		c.warnOfLostOutside(report)
		commits := c.commitsSinceParent(ctx)
		recorded := c.recordedChecks()
		if !opts.Peek {
			caller := identify(opts.Agent, s.Warnings)
			s.Store.MarkLoaded(ctx, snap, caller.AsRecord(), caller.Conversation(opts.Session))
		}

		return &Delivery{
			Snapshot:    s.inFull(snap),
			Sections:    c.outline.Names(),
			KeyFiles:    orEmpty(report.Keys),
			Drift:       newDrift(report),
			Work:        HandedWork{Files: orEmpty(report.Work), Commits: orEmpty(commits)},
			Evidence:    Evidence{Checks: orEmpty(recorded)},
			Inherited:   Inherited(inherited),
			Others:      lists.Map(lists.First(others, maxOthers), s.entry),
			at:          s.Store.Now(),
			calledFrom:  s.CalledFrom,
			isElsewhere: c.ref() != snap.ID,
		}, nil
	})
}

// warnBeforeDelivery gives the store's reasons to doubt that this is the snapshot to go on from.
func (c *comparison) warnBeforeDelivery(ctx context.Context) {
	c.Warnings.Include(c.snap.Notices.List()...)
	// The delivery names the other tasks itself, so only a choice that may surprise needs a warning.
	if c.snap.Choice != nil && c.snap.Choice.Why != "" {
		c.Store.Tasks.WarnOfChoice(ctx, c.snap)
	}
	c.Store.Lineage.WarnOfStanding(c.snap)
	c.Warnings.Include(c.snap.Faults()...)
	c.Store.Catalog.WarnOfAge(c.snap)
	c.Store.Catalog.WarnOfNewer(c.snap)
}

// Text is the delivery for an agent to read: which snapshot it is, what has
// changed since, the body, what it inherits, and the instruction to report and
// wait. Unless full is set it has at most 18,000 bytes, and says what was cut.
func (d *Delivery) Text(full bool) string { return d.text(full, false) }

// TerminalText is [Delivery.Text] for a person, and ends with the verdict and the next command. Some agents run
// their commands on a terminal too, so it is Text if the environment shows one.
func (d *Delivery) TerminalText(full bool) string { return d.text(full, client.Detect().Name == "") }

func (d *Delivery) text(full, forPerson bool) string {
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
		Others: lists.Map(d.Others, func(e Entry) render.OtherTask {
			return render.OtherTask{ID: e.ID, Title: e.Title, Branch: e.Branch}
		}),
		Warnings:    d.Warnings,
		ForPerson:   forPerson,
		IsElsewhere: d.isElsewhere,
	}.Text(full)
}

// Inherited is what a snapshot's ancestors say, that still stands, and that it does not say itself.
type Inherited protocol.Inherited

// Note is an item of an ancestor's body.
type Note = protocol.Note

// Lifted is an item or a sub-item that no longer holds.
type Lifted = protocol.Lifted

// Report is the text that tells a snapshot's writer what the next agent will inherit.
// It is empty if that is nothing. Past 6,000 characters, the oldest items are left out.
func (i Inherited) Report() string { return render.InheritedReport(protocol.Inherited(i)) }

// commitsSinceParent lists, newest first within each repository, the commits that a snapshot
// records and its parent does not. It leaves out a repository that lacks either commit, and
// warns if git fails.
func (c *comparison) commitsSinceParent(ctx context.Context) (commits []protocol.Commit) {
	parent := c.Store.Lineage.Parent(c.snap)
	if parent == nil {
		return nil
	}

	for _, view := range c.Checkout.Survey(ctx).Views() {
		from := drift.Described(parent.Meta, view).Revision()
		to := drift.Described(c.snap.Meta, view).Revision()
		if view.State == nil || from == "" || to == "" || strings.HasPrefix(from, to) || strings.HasPrefix(to, from) {
			continue
		}
		between, err := commitsBetween(ctx, view, from, to)
		if err != nil && !errors.Is(err, git.ErrUnknownCommit) {
			c.Warnings.Add(codes.GitUnavailable, "the commits since the parent cannot be listed: %v", err)
		}
		for _, commit := range between {
			subject, _ := secrets.Redact(commit.Subject)
			commits = append(commits, protocol.Commit{ID: commit.ID, Subject: subject, Repo: view.Folder()})
		}
	}
	return commits
}

// commitsBetween takes two hashes that may be abbreviated. It leaves out the commits of the store.
func commitsBetween(ctx context.Context, view *git.View, from, to string) ([]git.Commit, error) {
	from, fromErr := view.Resolve(ctx, from)
	to, toErr := view.Resolve(ctx, to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	commits, err := view.Commits(ctx, from, to)
	return slices.DeleteFunc(commits, func(commit git.Commit) bool { return commit.StoreOnly }), err
}
