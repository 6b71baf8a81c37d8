package store

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// NextSteps returns the next step of each entry, or "" if it has none or cannot be read. Finding one
// takes the whole outline, so if that was needed for more than a few, the listing's index keeps them.
func NextSteps(listing *Listing, entries []*Entry) []string {
	const few = 8

	unknown := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.nextStep != "" })
	steps := fsutil.Parallel(len(entries), func(i int) string { return entries[i].findNextStep() })

	s := listing.store
	if s != nil && s.IndexUse == UpdateIndex && len(s.indexable(unknown, listing.scanned)) > few {
		s.writeIndex(s.indexable(listing.Entries, listing.scanned))
	}
	return steps
}

func (e *Entry) findNextStep() string {
	if e.nextStep == "" {
		if snap, _, err := e.Load(); err == nil {
			e.nextStep = protocol.ParseOutline(snap.Body).NextStep + "\n"
		}
	}
	return strings.TrimSuffix(e.nextStep, "\n")
}
