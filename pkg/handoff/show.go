package handoff

import (
	"cmp"
	"context"
	"errors"

	"github.com/handoff/handoff/pkg/internal/git"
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
func (w *Workspace) Show(ctx context.Context, ref string) (*Snapshot, error) {
	v, t, err := w.open(ctx, ref, false)
	if err != nil {
		return nil, err
	}
	defer v.close()
	v.warnOfReading(t)
	s := v.snapshot(t)
	return &s, nil
}

func (v *view) snapshot(t *target) Snapshot {
	m := t.Meta
	entry := Entry{
		ID: t.id, Task: m.Task, Tags: append([]string{}, m.Tags...), Created: m.Created, Status: StatusOpen, PickedUpBy: []Pickup{},
		SourceAgent: m.SourceAgent, SourceAgentVersion: m.SourceAgentVersion, SourceModel: m.SourceModel,
		Provenance: m.Provenance, TargetAgent: m.TargetAgent, Parent: m.Parent,
	}
	if t.entry != nil {
		entry = v.entry(t.entry)
	}
	entry.Title, entry.Path, entry.Workspace = cmp.Or(m.Title, entry.Title), t.path, v.root
	return Snapshot{Entry: entry, Meta: m, Body: t.Body, Raw: t.data, Warnings: v.warnings}
}

// Info describes a workspace and its store.
type Info struct {
	Workspace string `json:"workspace"`
	Slug      string `json:"slug"`
	Store     string `json:"store"`
	// GitEngine is "system" or "embedded".
	GitEngine string `json:"git_engine"`
	// Vault is where the records go; it is empty without a repository.
	Vault string `json:"vault"`
	// Open, Loaded and Archived count the handoffs by status.
	Open         int                `json:"open"`
	Loaded       int                `json:"loaded"`
	Archived     int                `json:"archived"`
	RecordsBytes int64              `json:"records_bytes"`
	Warnings     []protocol.Finding `json:"warnings"`
}

// Info looks the workspace over. Trouble with git, the store's files or the
// records is in the warnings, each with its remedy.
func (w *Workspace) Info(ctx context.Context) (*Info, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	defer v.close()
	entries, err := v.filter(ListOptions{})
	if err != nil {
		return nil, err
	}
	info := &Info{Workspace: w.root, Slug: w.Slug(), Store: w.storeDir(), GitEngine: w.engine, Vault: v.recs().Vault, RecordsBytes: v.recs().Size()}
	counts := map[Status]*int{StatusOpen: &info.Open, StatusLoaded: &info.Loaded, StatusArchived: &info.Archived}
	for _, e := range entries {
		*counts[v.statusOf(e.ID)]++
	}
	if _, err := v.status(); err != nil && !errors.Is(err, git.ErrNoRepository) {
		v.warn("git-unavailable", "", "%v", err)
	}
	info.Warnings = v.warnings
	return info, nil
}
