package handoff

import (
	"cmp"
	"context"

	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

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
func (w *Workspace) Show(ctx context.Context, ref string) (_ *Snapshot, err error) {
	defer toPublicError(ctx, &err)
	s, snap, err := openRef(ctx, w.reading(), ref)
	if err != nil {
		return nil, err
	}
	defer s.Close()

	s.Warnings.Include(snap.Faults()...)
	return new(newSnapshot(s, snap)), nil
}

func newSnapshot(s *session, snap *store.Snapshot) Snapshot {
	entry := unstoredEntry(snap)
	if snap.Entry != nil {
		entry = newEntry(s, snap.Entry)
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
