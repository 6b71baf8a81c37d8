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

	listing := newListing(s, limit(s, entries, opts.Limit))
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

	shown := limit(s, found, opts.Limit)
	listing := newListing(s, shown)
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
	open := openReading
	if opts.Status == StatusArchived {
		open = openSession
	}
	s, err := open(ctx, w.config())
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
func limit(s *session, entries []*store.Entry, most int) []*store.Entry {
	if most > 0 {
		entries = entries[:min(len(entries), most)]
	}
	for _, e := range entries {
		s.Store.Catalog.WarnIfFuture(e)
	}
	return entries
}
