package conversation

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/catalog"
	"github.com/handoff/handoff/pkg/internal/compare"
	"github.com/handoff/handoff/pkg/internal/compose"
	"github.com/handoff/handoff/pkg/internal/digest"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/identity"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/session"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// maxSnapshotsRead bounds how many of the newest snapshots are read to find one of a conversation.
const maxSnapshotsRead = 10

// Recovery is the draft of a snapshot that no agent wrote.
type Recovery struct {
	*compose.Draft
	// Conversation is nil if the draft comes from git alone.
	Conversation *Conversation
	// Parent is the id of the snapshot that it continues, if any.
	Parent string

	session *session.Session
}

// Recover drafts a snapshot of the conversation that the finder chooses or, if there is
// none, of the uncommitted work. It fails if there is neither.
func Recover(ctx context.Context, s *session.Session, finder *Finder) (*Recovery, error) {
	chosen, err := finder.Choose(ctx)
	if err != nil {
		return nil, err
	}
	survey := s.Checkout.Survey(ctx)
	gitErr := survey.Own.Err
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	r := &Recovery{Conversation: chosen, session: s}
	facts := digest.Facts{GitKnown: gitErr == nil, Changes: uncommitted(survey)}
	if chosen != nil {
		return r, r.draftFromLog(facts)
	}
	if len(facts.Changes) == 0 {
		return nil, finder.nothingToRecover(gitErr)
	}
	s.Warnings.Add(codes.NoTranscript, "%s, so this holds only what git shows", finder.noneFound())
	options := compose.Options{Agent: identity.Agent{Name: agent.Unknown}}
	return r, r.draft(digest.New(s.Location.Root, s.Location.Root), facts, options)
}

func (r *Recovery) draftFromLog(facts digest.Facts) error {
	c := r.Conversation
	warnOfSkipped(r.session.Warnings, c.Log.Path, c.Skipped)
	facts.Client = clientTitle(c.Log.Client)
	facts.Skipped = c.Skipped
	options := compose.Options{Agent: identity.Agent{Name: c.Log.Client, Version: c.Log.Version, Model: c.Digest.Model}}

	// A conversation that picked a handoff up may never state the goal itself.
	parent := r.pickedUp()
	if parent != nil {
		facts.ParentGoal = protocol.ParseOutline(parent.Body).Goal
		facts.ParentTitle = parent.Entry.Title
	} else {
		parent = r.lastWritten()
	}
	if parent != nil {
		options.Parent = parent.ID
		options.Task = parent.Meta.Task
	}

	if err := r.draft(c.Digest, facts, options); err != nil {
		return err
	}
	r.Meta.Transcript = c.Log.Path
	return nil
}

func (r *Recovery) draft(condensed *digest.Digest, facts digest.Facts, options compose.Options) (err error) {
	body, redactedKinds := condensed.Body(facts)
	for _, kind := range redactedKinds {
		beforeMarker, _, _ := strings.Cut(body, ":"+kind+"]")
		r.session.Warnings.Add(codes.SecretRedacted,
			"a secret (%s) from the log was replaced by a marker, first on line %d of the body",
			kind, 1+strings.Count(beforeMarker, "\n"))
	}

	r.Parent = options.Parent
	options.NoParent = options.Parent == ""
	if r.Draft, err = compose.NewDraft(r.session, []byte(body), options); err != nil {
		return err
	}
	r.Meta.Provenance = identity.FromTranscript
	r.Meta.Transcript = ""
	return nil
}

// pickedUp returns the snapshot that the conversation picked up, or nil.
func (r *Recovery) pickedUp() *catalog.Snapshot {
	for _, id := range r.Conversation.Digest.Pickups {
		e := r.session.Catalog.Find(id)
		if e == nil || e.Damaged() {
			continue
		}
		if snap, err := catalog.Load(e); err == nil {
			return snap
		}
	}
	return nil
}

// lastWritten returns the last snapshot that the conversation wrote itself, or nil.
func (r *Recovery) lastWritten() *catalog.Snapshot {
	log := r.Conversation.Log
	byItsClient := func(e *store.Entry) bool { return e.Provenance != identity.FromTranscript && e.Agent == log.Client }
	for _, snap := range r.newest(byItsClient) {
		if snap.Meta.Transcript == log.Path {
			return snap
		}
	}
	return nil
}

// newest loads the newest few snapshots that accept accepts.
func (r *Recovery) newest(accept func(*store.Entry) bool) (found []*catalog.Snapshot) {
	listing, err := r.session.Catalog.List()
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
		if snap, err := catalog.Load(e); err == nil {
			found = append(found, snap)
		}
	}
	return found
}

// Existing returns an earlier recovery that has this draft's text, and whose saved work
// is still the workspace's. It returns nil if there is none.
func (r *Recovery) Existing(ctx context.Context) *catalog.Snapshot {
	handoffs := r.session.Catalog
	recovered := func(e *store.Entry) bool {
		return e.Provenance == identity.FromTranscript && handoffs.InStore(e) && !handoffs.IsArchived(e)
	}
	for _, snap := range r.newest(recovered) {
		sameText := strings.TrimSpace(snap.Body) == strings.TrimSpace(r.Body)
		if !sameText || snap.Meta.Transcript != r.Meta.Transcript || handoffs.State(snap.ID, snap.Meta) == nil {
			continue
		}
		report, err := compare.Drift(ctx, r.session, snap, r.Outline)
		if err == nil && !slices.ContainsFunc(report.Findings, callsForNewSnapshot) {
			return snap
		}
	}
	return nil
}

// callsForNewSnapshot is false for what cannot be compared, as a new snapshot would
// not record that either.
func callsForNewSnapshot(f protocol.Finding) bool {
	return !f.Is(codes.GitUnavailable) && !f.Is(codes.GitUnrecorded) && !f.Is(codes.WorkUnverified)
}

func (f *Finder) noneFound() string {
	if f.Transcript != "" {
		return "nothing happened in the conversation " + prose.Code(f.Transcript)
	}
	text := "no conversation in which something happened was found for " + f.Location.Root
	if f.From != "" {
		text += " in the logs of " + clientTitle(f.From)
	}
	return text
}

func (f *Finder) nothingToRecover(gitErr error) error {
	noWork := "git shows no uncommitted work"
	if gitErr != nil {
		noWork = "git cannot tell of any work (" + gitErr.Error() + ")"
	}
	reasons := append([]string{noWork}, f.unreadable...)
	return problem.NotFound(codes.NothingToRecover, "%s, and %s.", f.noneFound(), strings.Join(reasons, "; ")).
		WithRemedy("`handoff recover --list` shows the logs, and --transcript PATH reads one from elsewhere")
}

// uncommitted lists a status, which may be nil, in the words of a recovered body.
// uncommitted lists what `git status` shows in each repository of the workspace.
func uncommitted(survey *work.Survey) (changes []digest.Change) {
	for _, view := range survey.Views() {
		if view.State == nil || (view.IsOwn() && survey.IsPlain) {
			continue
		}
		for _, e := range view.State.Entries {
			if e.GitLists() && survey.Member(e.Path) == nil {
				changes = append(changes, digest.Change{Path: e.Path, State: stateOf(e)})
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
