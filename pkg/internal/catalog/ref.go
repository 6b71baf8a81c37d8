package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// LatestRef is the REF that stands for latest.md.
const LatestRef = "latest"

// Resolve loads what a REF stands for. A REF is, in this order: "" or "latest", an
// exact id, a path, a task, or the unique start of an id.
func (c *Catalog) Resolve(ref string) (*Snapshot, error) {
	if ref == "" || ref == LatestRef || ref == protocol.LatestName {
		return c.latest()
	}
	if e := c.Find(strings.TrimSuffix(ref, ".md")); e != nil {
		return c.loadByID(e)
	}
	path := c.location.Abs(ref)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return c.loadFile(path)
	}

	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	if snapshots := namedTask(listing, ref); len(snapshots) > 0 {
		return Load(snapshots[0])
	}
	return c.loadByPrefix(listing, ref)
}

// namedTask lists the snapshots of the task that ref names, as it is or else once
// it has the form of a task's name.
func namedTask(listing *store.Listing, ref string) []*store.Entry {
	exact := ofTask(listing, ref)
	task := protocol.TaskName(ref)
	if len(exact) > 0 || task == "" || strings.HasSuffix(ref, ".md") {
		return exact
	}
	return ofTask(listing, task)
}

func (c *Catalog) loadByPrefix(listing *store.Listing, ref string) (*Snapshot, error) {
	matches := keep(listing.Entries, func(e *store.Entry) bool { return strings.HasPrefix(e.ID, ref) })
	switch {
	case len(matches) == 1:
		return Load(matches[0])
	case len(matches) > 1:
		return nil, problem.Usage(codes.AmbiguousRef, "%s is the start of %d ids; give more of one:%s",
			prose.Code(ref), len(matches), candidates(matches))
	case len(listing.Entries) == 0:
		return nil, problem.NotFound(codes.NotFound, "%s is no id, file or task, and %s has no handoffs",
			prose.Code(ref), c.location.Root).
			WithRemedy("`handoff write` makes one")
	}
	return nil, problem.NotFound(codes.NotFound, "%s is no id, file or task in %s. The newest handoffs are:%s",
		prose.Code(ref), c.location.Root, candidates(listing.Entries))
}

// candidates lists the first few entries for the end of a message, one a line.
func candidates(entries []*store.Entry) string {
	const (
		most       = 10
		titleWidth = 60
	)
	var b strings.Builder
	for _, e := range entries[:min(len(entries), most)] {
		b.WriteString("\n  " + e.ID + "  " + prose.Line(e.Title, titleWidth))
	}
	if len(entries) > most {
		b.WriteString("\n  and more; see `handoff list`")
	}
	return b.String()
}

// loadByID loads what Find found, and says so if the vault's copy had to stand in
// for the store's file.
func (c *Catalog) loadByID(e *store.Entry) (*Snapshot, error) {
	if c.InStore(e) {
		return c.loadOrCopy(e)
	}
	snap, err := Load(e)
	if err != nil || !c.hasOwnCopy(e.ID) {
		return snap, err
	}

	if c.storeGone() {
		// Listing notes that the store is gone, which StoreWarnings then reports.
		_, err = c.List()
		return snap, err
	}
	snap.Notices.Add(codes.SnapshotMissing, "%s is missing from the store, so this is the vault's copy", e.ID)
	return snap, nil
}

// loadOrCopy takes the vault's copy in place of a damaged file that has no text to give.
func (c *Catalog) loadOrCopy(e *store.Entry) (*Snapshot, error) {
	snap, err := Load(e)
	if !e.Damaged() || (err == nil && !isBlank(snap.Body)) {
		return snap, err
	}
	saved := c.vaultCopy(e.ID)
	if saved == nil || saved.Damaged() {
		return snap, err
	}

	snap, err = Load(saved)
	if err != nil {
		return nil, err
	}
	snap.Notices.Add(codes.SnapshotDamaged, "it is damaged, so this is the vault's copy").In(e.Path())
	return snap, nil
}

// loadFile loads a file that a person named.
func (c *Catalog) loadFile(path string) (*Snapshot, error) {
	data, err := c.readFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := protocol.Parse(data)
	if err != nil {
		return nil, ReadError(path, err)
	}
	snap := &Snapshot{Snapshot: parsed, ID: store.IDOf(path), Path: path, Data: data}

	// It may be a copy of a known snapshot, such as the vault's.
	if e := c.Find(namedID(parsed)); e != nil {
		if known, err := e.Read(); err == nil && bytes.Equal(known, data) {
			snap.ID = e.ID
			snap.Entry = e
		}
	}
	return snap, nil
}

func (c *Catalog) readFile(path string) (data []byte, err error) {
	_, inStore := store.WorkspaceOf(filepath.Dir(path))
	if c.location.Confined && !inStore {
		return nil, problem.Refused(codes.OutsideStore, "%s is not in a store", path).WithRemedy("give a handoff's id")
	}

	if inStore && c.store != nil {
		data, err = c.store.Read(filepath.Base(path))
	} else {
		data, err = ReadBounded(path)
	}
	if err != nil {
		return nil, ReadError(path, err)
	}
	return data, nil
}
