package handoff

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// Status is where a handoff stands.
type Status string

// The statuses. A pickup does not undo StatusArchived.
const (
	StatusOpen     Status = "open"
	StatusLoaded   Status = "loaded"
	StatusArchived Status = "archived"
	// StatusAll, like the empty Status, is a filter that accepts any.
	StatusAll Status = "all"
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
	// or for another worktree's, the one that it was written in.
	Path      string `json:"path"`
	Workspace string `json:"workspace"`

	// Snippet is set by Search.
	Snippet string `json:"snippet,omitempty"`
	// Depth and Current are set by Thread: the distance from the first entry,
	// and whether this is the one that was asked for.
	Depth   int  `json:"depth,omitempty"`
	Current bool `json:"current,omitempty"`
}

// Listing is the result of List, Search and Thread, or the handoffs that
// Archive, Clear and Delete changed.
type Listing struct {
	Entries []Entry `json:"entries"`
	// Total counts the matches before any limit.
	Total    int                `json:"total"`
	Warnings []protocol.Finding `json:"warnings"`
}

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

// List returns handoffs, newest first. A stray or damaged file is a warning.
func (w *Workspace) List(ctx context.Context, opts ListOptions) (*Listing, error) {
	return w.query(ctx, nil, opts)
}

// Search returns the handoffs that have every word of the query, as literal
// text in any letter case, in their title, tags or body; the best come first.
func (w *Workspace) Search(ctx context.Context, query string, opts ListOptions) (*Listing, error) {
	q := store.NewQuery(query)
	if q == nil {
		return nil, fail(Usage, "usage", "the query is empty; give one or more words to look for")
	}
	return w.query(ctx, q, opts)
}

func (w *Workspace) query(ctx context.Context, query *store.Query, opts ListOptions) (*Listing, error) {
	if !slices.Contains([]Status{"", StatusAll, StatusOpen, StatusLoaded, StatusArchived}, opts.Status) {
		return nil, fail(Usage, "usage", "the status %s is not known; use open, loaded, archived or all", prose.Code(string(opts.Status)))
	}
	if opts.Limit < 0 {
		return nil, fail(Usage, "usage", "the limit is %d; give a number above 0, or 0 for no limit", opts.Limit)
	}
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	entries, err := v.filter(opts)
	if err != nil {
		return nil, err
	}
	if query != nil {
		if entries, err = query.Search(entries); err != nil {
			return nil, fail(Environment, "io", "the store cannot be read: %w", err)
		}
	}
	total := len(entries)
	if opts.Limit > 0 {
		entries = entries[:min(total, opts.Limit)]
	}
	for _, e := range entries {
		if e.Future() {
			v.warnFuture(pathOf(e))
		}
	}
	result := v.result(entries)
	if result.Total = total; query != nil {
		store.Each(len(entries), func(i int) { result.Entries[i].Snippet = query.Snippet(entries[i]) })
	}
	return result, nil
}

func (v *view) filter(opts ListOptions) ([]*store.Entry, error) {
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	for _, e := range listing.Damaged[:min(len(listing.Damaged), maxListed)] {
		v.warn("snapshot-damaged", pathOf(e), "it is left out: %s", e.Problem)
	}
	for _, name := range listing.Strays[:min(len(listing.Strays), maxListed)] {
		v.warn("stray-file", v.store.Path(name), strayMessage)
	}
	entries := slices.Clone(listing.Entries)
	if opts.Worktrees {
		entries = append(entries, v.elsewhere(entries)...)
		slices.SortFunc(entries, store.Newest)
	}
	task := protocol.TaskName(opts.Task)
	return slices.DeleteFunc(entries, func(e *store.Entry) bool {
		lacks := func(tag string) bool {
			return !slices.ContainsFunc(e.Tags(), func(have string) bool { return strings.EqualFold(have, tag) })
		}
		return (opts.Task != "" && e.Task != task && e.Task != opts.Task) || slices.ContainsFunc(opts.Tags, lacks) ||
			(opts.Status != "" && opts.Status != StatusAll && v.statusOf(e.ID) != opts.Status)
	}), nil
}

const strayMessage = "its name is not a snapshot's, <YYMMDD>-<HHMM>-<task>.md; rename it or move it out of the store"

func (v *view) result(entries []*store.Entry) *Listing {
	result := &Listing{Entries: make([]Entry, len(entries)), Total: len(entries)}
	for i, e := range entries {
		result.Entries[i] = v.entry(e)
	}
	result.Warnings = v.warnings
	return result
}

func (v *view) entry(e *store.Entry) Entry {
	entry := Entry{
		ID: e.ID, Title: e.Title, Task: e.Task, Tags: e.Tags(), Created: e.Created(), Status: v.statusOf(e.ID),
		SourceAgent: e.Agent, SourceAgentVersion: e.AgentVersion, SourceModel: e.Model, Provenance: e.Provenance,
		TargetAgent: e.Target, PickedUpBy: []Pickup{}, Parent: strings.TrimSuffix(e.Parent, ".md"),
		Path: pathOf(e), Workspace: v.root,
	}
	if e.Store != v.store && e.Workspace != "" {
		entry.Workspace = e.Workspace
	}
	if entry.Status != StatusOpen {
		for _, p := range v.recs().Pickups(e.ID) {
			entry.PickedUpBy = append(entry.PickedUpBy, Pickup(p))
		}
	}
	return entry
}
