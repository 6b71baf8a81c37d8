package handoff

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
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
	filter, err := opts.filter()
	if err != nil {
		return nil, publicError(ctx, err)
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

		shown := found[:min(len(found), cmp.Or(opts.Limit, len(found)))]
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

// filter checks the options, and returns all but the limit as the store takes them.
func (o ListOptions) filter() (store.Filter, error) {
	filter := store.Filter{Tags: o.Tags, Task: o.Task, Worktrees: o.Worktrees}
	switch o.Status {
	case "", StatusAll:
	case StatusLive, StatusOpen, StatusLoaded, StatusArchived:
		filter.Status = store.Status(o.Status)
	default:
		return filter, message.Usage(codes.Usage, "the status %s is not known", message.Code(string(o.Status))).
			WithRemedy("use live, open, loaded, archived or all")
	}
	if o.Limit < 0 {
		return filter, message.Usage(codes.Usage, "the limit is %d", o.Limit).
			WithRemedy("give a number above 0, or 0 for no limit")
	}
	return filter, nil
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
	if !slices.Contains([]Direction{"", Ancestors, Descendants, Both}, direction) {
		err := message.Usage(codes.Usage, "the direction %s is not known", message.Code(string(direction)))
		return nil, publicError(ctx, err.WithRemedy("use ancestors, descendants or both"))
	}
	return run(ctx, w, purpose{Ref: ref, Loads: true, Enclosing: true}, func(s *session) (*Listing, error) {
		thread, err := s.Store.Lineage.Thread(s.Snapshot, direction != Descendants, direction != Ancestors)
		if err != nil {
			return nil, err
		}
		entries := lists.Map(thread, func(relative store.Relative) Entry {
			entry := s.entry(relative.Entry)
			entry.Depth = relative.Depth
			entry.Current = relative.ID == s.Snapshot.ID
			return entry
		})
		return &Listing{Entries: entries, Total: len(entries), Warnings: s.AllWarnings()}, nil
	})
}
