package handoff

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/store/vault"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// ListOptions narrow a list or a search. The zero value accepts everything in
// this workspace.
type ListOptions struct {
	Status Status
	// Tags must all be present, in any letter case.
	Tags []string
	Task string
	// Limit, if above zero, is the most entries to return.
	Limit int
	// Worktrees adds the handoffs of the repository's other worktrees, removed ones too.
	Worktrees bool
}

// List returns handoffs, newest first. A stray or damaged file is a warning. So is, where
// it finds nothing, whatever the filter or another worktree holds.
func (w *Workspace) List(ctx context.Context, opts ListOptions) (*Listing, error) {
	return w.list(ctx, opts, nil)
}

// Search returns the handoffs that have every word of the query, as literal
// text in any letter case, in their title, tags or body; the best come first.
func (w *Workspace) Search(ctx context.Context, query string, opts ListOptions) (*Listing, error) {
	words := store.NewQuery(query)
	if words == nil {
		return nil, publicError(ctx, message.Usage(codes.Usage, "the query is empty").
			WithRemedy("give one or more words to look for"))
	}
	return w.list(ctx, opts, words)
}

// list is a search if it is given words.
func (w *Workspace) list(ctx context.Context, opts ListOptions, words *store.Query) (*Listing, error) {
	filter := store.Filter{Tags: opts.Tags, Task: opts.Task, Worktrees: opts.Worktrees}
	switch opts.Status {
	case "", StatusAll:
	case StatusLive, StatusOpen, StatusLoaded, StatusArchived:
		filter.Status = store.Status(opts.Status)
	default:
		err := message.Usage(codes.Usage, "the status %s is not known", message.Code(string(opts.Status)))
		return nil, publicError(ctx, err.WithRemedy("use live, open, loaded, archived or all"))
	}
	if opts.Limit < 0 {
		return nil, publicError(ctx, message.Usage(codes.Usage, "the limit is %d", opts.Limit).
			WithRemedy("give a number above 0, or 0 for no limit"))
	}
	find := slices.Clone[[]*store.Entry]
	if words != nil {
		find = words.Search
	}

	// What is archived here would never be listed if the enclosing workspace stood in for it.
	return run(ctx, w, purpose{Enclosing: opts.Status != StatusArchived}, func(s *session) (*Listing, error) {
		entries, err := s.Store.Select(filter)
		if err != nil {
			return nil, err
		}
		found := find(entries)
		if len(found) == 0 {
			s.Store.WarnOfUnseen(filter, find)
		}

		shown := lists.First(found, cmp.Or(opts.Limit, len(found)))
		for _, e := range shown {
			s.Store.Catalog.WarnIfFuture(e)
		}
		listing := s.listing(shown)
		listing.Total = len(found)
		if words != nil {
			snippet := func(i int) string { return words.Snippet(shown[i]) }
			for i, text := range fsutil.Parallel(len(shown), snippet) {
				listing.Entries[i].Snippet = text
			}
		}
		return listing, nil
	})
}

// Direction says which part of a lineage to return.
type Direction string

// The directions. The empty one is Both.
const (
	Ancestors   Direction = "ancestors"   // from the root down to the handoff
	Descendants Direction = "descendants" // the handoff and all that continue it
	Both        Direction = "both"        // the whole tree, forks included
)

// Thread returns a handoff's lineage across all worktrees: the root first, each
// entry before its children, and those oldest first.
func (w *Workspace) Thread(ctx context.Context, ref string, direction Direction) (*Listing, error) {
	return w.thread(ctx, ref, direction, false)
}

// ThreadWithBodies is [Workspace.Thread], and also fills in [Listing.Bodies].
func (w *Workspace) ThreadWithBodies(ctx context.Context, ref string, direction Direction) (*Listing, error) {
	return w.thread(ctx, ref, direction, true)
}

func (w *Workspace) thread(ctx context.Context, ref string, direction Direction, withBodies bool) (*Listing, error) {
	if !slices.Contains([]Direction{"", Ancestors, Descendants, Both}, direction) {
		err := message.Usage(codes.Usage, "the direction %s is not known", message.Code(string(direction)))
		return nil, publicError(ctx, err.WithRemedy("use ancestors, descendants or both"))
	}
	return run(ctx, w, purpose{Ref: ref, Loads: true, Enclosing: true}, func(s *session) (*Listing, error) {
		thread, err := s.Store.Lineage.Thread(s.Snapshot, direction != Descendants, direction != Ancestors)
		if err != nil {
			return nil, err
		}
		listing := s.listing(lists.Map(thread, func(relative store.Relative) *store.Entry { return relative.Entry }))
		for i, relative := range thread {
			listing.Entries[i].Depth = relative.Depth
			listing.Entries[i].Current = relative.ID == s.Snapshot.ID
			if withBodies {
				snap, err := s.Store.Texts.Load(relative.Entry)
				if err != nil {
					return nil, err
				}
				listing.Bodies = append(listing.Bodies, snap.Body)
			}
		}
		return listing, nil
	})
}

// Status is where a handoff stands.
type Status string

// The statuses. A pickup does not undo StatusArchived.
const (
	StatusOpen     Status = "open"
	StatusLoaded   Status = "loaded"
	StatusArchived Status = "archived"
	// StatusAll, like the empty Status, is a filter that accepts any.
	StatusAll Status = "all"
	// StatusLive is a filter that accepts those that are neither archived nor superseded.
	StatusLive Status = "live"
)

// Pickup is one delivery of a handoff.
type Pickup struct {
	Agent   string    `json:"agent"`
	Version string    `json:"version,omitempty"`
	Model   string    `json:"model"`
	At      time.Time `json:"at"`
}

// Entry is a handoff as lists show it.
type Entry struct {
	ID                 string    `json:"id"`
	Title              string    `json:"title"`
	Task               string    `json:"task"`
	Tags               []string  `json:"tags"`
	Created            time.Time `json:"created,omitzero"`
	Status             Status    `json:"status"`
	SourceAgent        string    `json:"source_agent"`
	SourceAgentVersion string    `json:"source_agent_version,omitempty"`
	SourceModel        string    `json:"source_model"`
	Provenance         string    `json:"provenance,omitempty"`
	TargetAgent        string    `json:"target_agent,omitempty"`
	// PickedUpBy is oldest first.
	PickedUpBy []Pickup `json:"picked_up_by"`
	Parent     string   `json:"parent"`
	// Path is the file, and Workspace the folder that it belongs to: this one,
	// another worktree or, for a copy in the vault, the one that it was written in.
	Path      string `json:"path"`
	Workspace string `json:"workspace"`
	// Branch is the one that it was written on. It is empty for a detached HEAD, or if the
	// snapshot does not say.
	Branch string `json:"branch"`
	// SupersededBy is the nearest descendant, in any worktree, that is not archived.
	SupersededBy string `json:"superseded_by,omitempty"`

	// Snippet is set by Search.
	Snippet string `json:"snippet,omitempty"`
	// Depth and Current are set by Thread: the distance from the first entry,
	// and whether this is the one that was asked for. Overview sets Current on the
	// one that a call with no REF takes.
	Depth   int  `json:"depth,omitempty"`
	Current bool `json:"current,omitempty"`
}

// Listing is the result of List, Search and Thread, or the handoffs that
// Done, Archive, Clear and Delete changed.
type Listing struct {
	Entries []Entry `json:"entries"`
	// Bodies has the notes of each entry, in their order. Only ThreadWithBodies sets it.
	Bodies []string `json:"-"`
	// Total counts the matches before any limit.
	Total    int                `json:"total"`
	Warnings []protocol.Finding `json:"warnings"`
}

func (s *session) entry(e *store.Entry) Entry {
	entry := Entry{
		ID:                 e.ID,
		Title:              e.Title,
		Task:               e.Task,
		Tags:               e.Tags(),
		Created:            e.Created(),
		Status:             Status(s.Store.Records.Status(e.ID)),
		SourceAgent:        e.Agent,
		SourceAgentVersion: e.AgentVersion,
		SourceModel:        e.Model,
		Provenance:         e.Provenance,
		TargetAgent:        e.Target,
		PickedUpBy:         lists.Map(s.Store.Records.Pickups(e.ID), func(p vault.Pickup) Pickup { return Pickup(p) }),
		Parent:             e.ParentID(),
		Path:               e.Path(),
		Workspace:          s.Location.Root,
		Branch:             publicBranch(e.Branch),
	}
	if successor := s.Store.Lineage.Successor(e); successor != nil {
		entry.SupersededBy = successor.ID
	}
	if !s.Store.Catalog.InStore(e) {
		// Of a copy in the vault, only the snapshot itself can tell the workspace.
		root, isStore := workspace.RootOf(e.Folder.Path(""))
		if !isStore {
			root = e.Workspace
		}
		entry.Workspace = cmp.Or(root, entry.Workspace)
	}
	return entry
}

func publicBranch(branch string) string {
	if branch == git.Detached {
		return ""
	}
	return branch
}

func (s *session) listing(entries []*store.Entry) *Listing {
	return &Listing{Entries: lists.Map(entries, s.entry), Total: len(entries), Warnings: s.AllWarnings()}
}

// Snapshot is one handoff in full.
type Snapshot struct {
	Entry
	// Meta is the frontmatter. It is zero for a file that is delivered as text.
	Meta protocol.Meta `json:"meta"`
	Body string        `json:"body"`
	// Raw is the file, byte for byte.
	Raw      []byte             `json:"-"`
	Warnings []protocol.Finding `json:"warnings"`
}

// Show returns a handoff as it is stored. It compares nothing and marks nothing.
func (w *Workspace) Show(ctx context.Context, ref string) (*Snapshot, error) {
	return run(ctx, w, purpose{Ref: ref, Loads: true, Enclosing: true}, func(s *session) (*Snapshot, error) {
		s.Warnings.Include(s.Snapshot.Faults()...)
		return new(s.inFull(s.Snapshot)), nil
	})
}

func (s *session) inFull(snap *store.Snapshot) Snapshot {
	entry := unstoredEntry(snap)
	if snap.Entry != nil {
		entry = s.entry(snap.Entry)
	}
	entry.Title = cmp.Or(snap.Meta.Title, entry.Title)
	entry.Path = snap.Path
	entry.Workspace = s.Location.Root
	return Snapshot{Entry: entry, Meta: snap.Meta, Body: snap.Body, Raw: snap.Data, Warnings: s.AllWarnings()}
}

// unstoredEntry describes a file that is no known snapshot, by its own fields.
func unstoredEntry(snap *store.Snapshot) Entry {
	meta := snap.Meta
	return Entry{
		ID:                 snap.ID,
		Task:               meta.Task,
		Tags:               orEmpty(meta.Tags),
		Created:            meta.Created,
		Status:             StatusOpen,
		SourceAgent:        meta.SourceAgent,
		SourceAgentVersion: meta.SourceAgentVersion,
		SourceModel:        meta.SourceModel,
		Provenance:         meta.Provenance,
		TargetAgent:        meta.TargetAgent,
		PickedUpBy:         []Pickup{},
		Parent:             meta.Parent,
		Branch:             publicBranch(store.BranchOf(meta.Git)),
	}
}
