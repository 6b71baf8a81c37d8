package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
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
func (w *Workspace) List(ctx context.Context, opts ListOptions) (_ *Listing, err error) {
	defer toPublicError(ctx, &err)
	s, entries, err := w.selectEntries(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if len(entries) == 0 {
		s.Store.WarnOfUnseen(opts.filter(), slices.Clone)
	}

	listing := s.listing(s.limit(entries, opts.Limit))
	listing.Total = len(entries)
	return listing, nil
}

// Search returns the handoffs that have every word of the query, as literal
// text in any letter case, in their title, tags or body; the best come first.
func (w *Workspace) Search(ctx context.Context, query string, opts ListOptions) (_ *Listing, err error) {
	defer toPublicError(ctx, &err)
	words := store.NewQuery(query)
	if words == nil {
		return nil, message.Usage(codes.Usage, "the query is empty").WithRemedy("give one or more words to look for")
	}
	s, entries, err := w.selectEntries(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	found := words.Search(entries)
	if len(found) == 0 {
		s.Store.WarnOfUnseen(opts.filter(), words.Search)
	}

	shown := s.limit(found, opts.Limit)
	listing := s.listing(shown)
	listing.Total = len(found)
	for i, snippet := range fsutil.Parallel(len(shown), func(i int) string { return words.Snippet(shown[i]) }) {
		listing.Entries[i].Snippet = snippet
	}
	return listing, nil
}

// selectEntries opens a session, which the caller closes, and applies all options but the limit.
func (w *Workspace) selectEntries(ctx context.Context, opts ListOptions) (*session, []*store.Entry, error) {
	if err := opts.check(); err != nil {
		return nil, nil, err
	}
	// What is archived here would never be listed if the enclosing workspace stood in for it.
	s, err := w.open(ctx, purpose{Enclosing: opts.Status != StatusArchived})
	if err != nil {
		return nil, nil, err
	}
	entries, err := s.Store.Select(opts.filter())
	if err != nil {
		s.Close()
		return nil, nil, err
	}
	return s, entries, nil
}

func (o ListOptions) check() error {
	if !slices.Contains([]Status{"", StatusAll, StatusLive, StatusOpen, StatusLoaded, StatusArchived}, o.Status) {
		return message.Usage(codes.Usage, "the status %s is not known", message.Code(string(o.Status))).
			WithRemedy("use live, open, loaded, archived or all")
	}
	if o.Limit < 0 {
		return message.Usage(codes.Usage, "the limit is %d", o.Limit).
			WithRemedy("give a number above 0, or 0 for no limit")
	}
	return nil
}

func (o ListOptions) filter() store.Filter {
	filter := store.Filter{Tags: o.Tags, Task: o.Task, Worktrees: o.Worktrees}
	if o.Status != StatusAll {
		filter.Status = store.Status(o.Status)
	}
	return filter
}

// limit returns the entries that will be shown, and warns of any that is dated in the future.
func (s *session) limit(entries []*store.Entry, most int) []*store.Entry {
	if most > 0 {
		entries = entries[:min(len(entries), most)]
	}
	for _, e := range entries {
		s.Store.Catalog.WarnIfFuture(e)
	}
	return entries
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
func (w *Workspace) Thread(ctx context.Context, ref string, direction Direction) (_ *Listing, err error) {
	defer toPublicError(ctx, &err)
	if !slices.Contains([]Direction{"", Ancestors, Descendants, Both}, direction) {
		return nil, message.Usage(codes.Usage, "the direction %s is not known", message.Code(string(direction))).
			WithRemedy("use ancestors, descendants or both")
	}
	s, err := w.open(ctx, purpose{Ref: ref, Loads: true, Enclosing: true})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	snap := s.Snapshot

	thread, err := s.Store.Lineage.Thread(snap, direction != Descendants, direction != Ancestors)
	if err != nil {
		return nil, err
	}
	entries := convert(thread, func(relative store.Relative) Entry {
		entry := s.entry(relative.Entry)
		entry.Depth = relative.Depth
		entry.Current = relative.ID == snap.ID
		return entry
	})
	return &Listing{Entries: entries, Total: len(entries), Warnings: s.AllWarnings()}, nil
}
