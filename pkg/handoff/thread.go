package handoff

import (
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol/codes"
)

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
	s, snap, err := openRef(ctx, w.reading(), ref)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	thread, err := s.Store.Lineage.Thread(snap, direction != Descendants, direction != Ancestors)
	if err != nil {
		return nil, err
	}
	entries := convert(thread, func(relative store.Relative) Entry {
		entry := newEntry(s, relative.Entry)
		entry.Depth = relative.Depth
		entry.Current = relative.ID == snap.ID
		return entry
	})
	return &Listing{Entries: entries, Total: len(entries), Warnings: s.AllWarnings()}, nil
}
