package store

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client/logs"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// LatestRef is the REF that stands for latest.md.
const LatestRef = "latest"

// Resolve loads what a REF stands for. The empty REF is the task that fits best. Any other
// is, in this order: "latest", an exact id, a path, a task, an id in Passoff, or the unique
// start of an id.
func (c *Store) Resolve(ctx context.Context, ref string) (*Snapshot, error) {
	switch ref {
	case "":
		return c.current(ctx)
	case LatestRef, protocol.LatestName:
		return c.latestByName(ctx)
	}
	if e := c.Find(strings.TrimSuffix(ref, ".md")); e != nil {
		return c.loadByID(e)
	}
	path := c.location.Abs(ref)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return c.loadFileOrTask(ctx, path, c.taskNamed(ref))
	}

	listing, err := c.List()
	if err != nil {
		return nil, err
	}
	if task := c.taskNamed(ref); task != "" {
		return c.loadTask(ctx, task)
	}
	if strings.HasPrefix(ref, logs.PassoffIDPrefix) {
		if imported, _ := c.Imported(); imported[ref] != nil {
			return c.loadByID(imported[ref])
		}
	}
	return c.loadByPrefix(listing, ref)
}

// ResolveStored is [Store.Resolve] for a call that needs a known snapshot. No file
// hides a task from it.
func (c *Store) ResolveStored(ctx context.Context, ref string) (*Snapshot, error) {
	if task := c.taskRef(ref); task != "" {
		return c.loadTask(ctx, task)
	}
	snap, err := c.Resolve(ctx, c.nameInOwnStore(ref))
	if err != nil {
		return nil, err
	}
	return snap, snap.RequireStored()
}

// taskRef returns the task that [Store.ResolveStored] takes a REF for, or "".
func (c *Store) taskRef(ref string) string {
	if ref == LatestRef || c.Find(ref) != nil {
		return ""
	}
	return c.taskNamed(ref)
}

// nameInOwnStore turns a path into this workspace's store into the file's name.
func (c *Store) nameInOwnStore(ref string) string {
	path := c.location.Abs(ref)
	root, inStore := workspace.RootOf(filepath.Dir(path))
	if inStore && strings.HasSuffix(ref, ".md") && c.location.IsRoot(root) {
		return filepath.Base(path)
	}
	return ref
}

// loadFileOrTask loads a file. If its name is also that of a task, it says so, and takes
// the task if the file cannot be loaded.
func (c *Store) loadFileOrTask(ctx context.Context, path, task string) (*Snapshot, error) {
	snap, err := c.loadFile(path)
	if task == "" {
		return snap, err
	}
	if err != nil {
		return c.loadTask(ctx, task)
	}
	snap.Notices.Add(codes.TaskShadowed, "this file is taken, and not the task %s", message.Code(task)).In(path).
		WithRemedy("give the id %s for that", message.Arg(c.headOfTask(ctx, task).ID))
	return snap, nil
}

func (c *Store) loadByPrefix(listing *Listing, ref string) (*Snapshot, error) {
	matches := keep(listing.Entries, func(e *Entry) bool { return strings.HasPrefix(e.ID, ref) })
	switch {
	case len(matches) == 1:
		return c.Load(matches[0])
	case len(matches) > 1:
		return nil, message.Usage(codes.AmbiguousRef, "%s is the start of %d ids; give more of one:%s",
			message.Code(ref), len(matches), candidates(matches))
	case len(listing.Entries) == 0:
		return nil, message.NotFound(codes.NotFound, "%s is no id, file or task, and %s has no handoffs",
			message.Code(ref), c.location.Root).
			WithRemedy("`handoff write` makes one")
	}
	return nil, message.NotFound(codes.NotFound, "%s is no id, file or task in %s. The newest handoffs are:%s",
		message.Code(ref), c.location.Root, candidates(listing.Entries))
}

// candidates lists the first few entries for the end of a message, one a line.
func candidates(entries []*Entry) string {
	const (
		most       = 10
		titleWidth = 60
	)
	var b strings.Builder
	for _, e := range entries[:min(len(entries), most)] {
		b.WriteString("\n  " + e.ID + "  " + message.Line(e.Title, titleWidth))
	}
	if len(entries) > most {
		b.WriteString("\n  and more; see `handoff list`")
	}
	return b.String()
}

// loadByID loads what Find found, and says so if the vault's copy had to stand in
// for the store's file.
func (c *Store) loadByID(e *Entry) (*Snapshot, error) {
	if c.InStore(e) {
		return c.loadOrCopy(e)
	}
	snap, err := c.Load(e)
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
func (c *Store) loadOrCopy(e *Entry) (*Snapshot, error) {
	snap, err := c.Load(e)
	if !e.Damaged() || (err == nil && !isBlank(snap.Body)) {
		return snap, err
	}
	saved := c.vaultCopy(e.ID)
	if saved == nil || saved.Damaged() {
		return snap, err
	}

	snap, err = c.Load(saved)
	if err != nil {
		return nil, err
	}
	snap.Notices.Add(codes.SnapshotDamaged, "it is damaged, so this is the vault's copy").In(e.Path())
	return snap, nil
}

// loadFile loads a file that a person named.
func (c *Store) loadFile(path string) (*Snapshot, error) {
	data, err := c.readFile(path)
	if err != nil {
		return nil, err
	}
	parsed, err := protocol.Parse(data)
	if err != nil {
		return nil, ReadError(path, err)
	}
	snap := &Snapshot{Snapshot: parsed, ID: IDOf(path), Path: path, Data: data}

	// It may be a copy of a known snapshot, such as the vault's.
	if e := c.Find(namedID(parsed)); e != nil {
		if known, err := e.Read(); err == nil && bytes.Equal(known, data) {
			snap.ID = e.ID
			snap.Entry = e
		}
	}
	return snap, nil
}

func (c *Store) readFile(path string) (data []byte, err error) {
	_, inStore := workspace.RootOf(filepath.Dir(path))
	if c.location.Confined && !inStore {
		return nil, message.Refused(codes.OutsideStore, "%s is not in a store", path).WithRemedy("give a handoff's id")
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
