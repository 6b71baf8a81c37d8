package handoff

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/records"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// change is a view that holds the store's lock and, if it can, the records'.
type change struct {
	*view
	// writer is nil if writerErr says why.
	writer    *records.Writer
	writerErr error
	unlock    func()
}

// begin makes the store if it is missing, and takes the locks.
func (v *view) begin() (*change, error) {
	if err := v.makeStore(); err != nil {
		return nil, v.writeError(err)
	}
	if !v.store.Ignored() {
		if tracks, _ := v.tracks(protocol.StoreDir, true); !tracks {
			if err := v.store.Ignore(); err != nil {
				return nil, v.writeError(err)
			}
		}
	}
	unlock, err := v.store.Lock(v.ctx)
	if err != nil {
		return nil, v.writeError(err)
	}
	c := &change{view: v, unlock: unlock}
	c.writer, c.writerErr = v.recs().Begin(v.ctx)
	v.listing = nil // what was read without the lock may be out of date
	listing, err := v.list()
	if err != nil {
		c.end()
		return nil, err
	}
	for _, name := range listing.Temps {
		_ = v.store.Remove(name)
	}
	return c, nil
}

func (c *change) end() {
	if c.writer != nil {
		c.writer.End()
	}
	c.unlock()
}

func (v *view) writeError(err error) error {
	return fail(Environment, "io", "%s cannot be written: %w; check its permissions and the free space", v.storeDir(), err)
}

// makeStore creates the store if it is gone, or fills what is left of it, with
// this workspace's copies from the vault.
func (v *view) makeStore() error {
	if !v.storeGone() {
		return nil
	}
	listing, err := v.list()
	if err != nil {
		return err
	}
	copies := slices.DeleteFunc(slices.Clone(listing.Entries), func(e *store.Entry) bool { return e.Store == v.store })
	latest := v.newest(listing.Entries, nil)
	fill := func(s *store.Store) error {
		for _, e := range copies {
			data, err := e.Store.Read(e.ID + ".md")
			if err == nil {
				err = s.Add(e.ID, data, e.Written())
			}
			if err != nil && !errors.Is(err, fs.ErrExist) { // another process is at it too
				return err
			}
		}
		if latest == nil || len(copies) == 0 {
			return nil
		}
		data, err := latest.Store.Read(latest.ID + ".md")
		if err != nil {
			return err
		}
		return s.StartLatest(data)
	}
	if v.store != nil {
		err = fill(v.store)
	} else if err = store.Make(v.storeDir(), fill); err == nil {
		err = v.openStore()
	}
	if err == nil && v.store == nil {
		err = errors.New("it is a link to a folder that does not exist")
	}
	if v.listing = nil; err == nil && len(copies) > 0 {
		v.forget("store-missing")
		v.warn("store-restored", "", "%s was gone, and has been put back from the vault", v.storeDir())
	}
	return err
}

// add stores a new snapshot under the first name that is free in this store and
// in the vault, which all worktrees share.
func (c *change) add(meta protocol.Meta, body string) (*target, error) {
	for n := 1; ; n++ {
		meta.Snapshot = protocol.FileName(meta.Created, meta.Task, n)
		if c.taken(idOf(meta.Snapshot)) {
			continue
		}
		data, err := protocol.Marshal(meta, body)
		if err != nil {
			return nil, err
		}
		if t, err := c.put(idOf(meta.Snapshot), data); !errors.Is(err, fs.ErrExist) {
			return t, err
		}
	}
}

func (c *change) taken(id string) bool {
	if c.store.Has(id + ".md") {
		return true
	}
	// Where this worktree cannot write the vault, the others may not either.
	if c.writer != nil && c.writer.Local() && c.find(id) != nil {
		return true
	}
	_, inVault := c.recs().Find(id)
	return inVault || c.statusOf(id) != StatusOpen
}

// put stores a snapshot's exact bytes and enters it in the listing.
func (c *change) put(id string, data []byte) (*target, error) {
	if err := c.store.Add(id, data, time.Now()); err != nil {
		return nil, err
	}
	e := c.store.Entry(id)
	if e == nil {
		return nil, errors.New("the new snapshot was removed at once")
	}
	if e.Problem == "" {
		at, _ := slices.BinarySearchFunc(c.listing.Entries, e, store.Newest)
		c.listing.Entries = slices.Insert(c.listing.Entries, at, e)
	}
	snap, err := protocol.Parse(data)
	return &target{Snapshot: snap, id: id, path: pathOf(e), data: data, entry: e}, err
}

// record saves a snapshot's records. The snapshot stands without them, so a
// failure is a warning.
func (c *change) record(entry records.Entry) (saved bool) {
	err := c.writerErr
	if err == nil {
		err = c.writer.Save(entry)
	}
	if err != nil {
		c.warn("records-unsaved", "", "the snapshot is saved, but not its records, so its work cannot be compared or restored: %v", err)
	}
	return err == nil
}

// follow points latest.md at the newest snapshot that is not archived, leaving
// out those that are about to go. Whoever calls it has called rescue.
func (c *change) follow(leaving map[string]*store.Entry) error {
	var data []byte
	var err error
	if e := c.newest(c.listing.Entries, func(e *store.Entry) bool { return leaving[e.ID] == nil }); e != nil {
		data, err = c.store.Read(e.ID + ".md")
	}
	if err == nil {
		err = c.store.SetLatest(data)
	}
	return errors.Join(err, c.store.Sync())
}

// rescue saves a latest.md that matches no snapshot as one of its own, and
// returns that. It returns nil if there is nothing to save.
func (c *change) rescue() (*target, error) {
	data, err := c.store.Read(protocol.LatestName)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrLink) {
		return nil, nil
	}
	var snap *protocol.Snapshot
	if err == nil {
		snap, err = protocol.Parse(data)
	}
	if err == nil && (strings.TrimSpace(snap.Body) == "" || c.holds(snap, data)) {
		return nil, nil
	}
	var t *target
	if err == nil {
		t, err = c.adopt(snap, data)
	}
	if errors.Is(err, protocol.ErrTooLarge) || errors.Is(err, fs.ErrPermission) {
		aside, err := c.store.SetAside(protocol.LatestName)
		c.warn("latest-rescued", c.store.Path(aside), "latest.md could not be saved as a snapshot, so it was moved here")
		return nil, err
	} else if err != nil {
		return nil, err
	}
	c.warn("latest-rescued", t.path, "latest.md matched no snapshot, so it was saved as %s", t.id)
	c.record(c.rescuedEntry(t))
	return t, c.store.Sync()
}

// rescuedEntry gives a rescued snapshot the saved work of the one that it
// amends, which may be pruned or deleted first.
func (c *change) rescuedEntry(t *target) records.Entry {
	entry := records.Entry{ID: t.id, Snapshot: t.data, Written: t.entry.Written(), Data: map[string][]byte{}}
	state := c.state(t.id, t.Meta)
	if state == nil {
		return entry
	}
	for _, sum := range state.Objects() {
		var err error
		if entry.Data[sum], err = c.recs().Object(sum); err != nil {
			return entry
		}
	}
	entry.State = state
	return entry
}

// holds reports whether a snapshot in the store or the vault has this text.
func (c *change) holds(snap *protocol.Snapshot, data []byte) bool {
	if id := idOf(snap.Meta.Snapshot); protocol.ValidID(id) {
		own, err := c.store.Read(id + ".md")
		if (err == nil && (sameText(own, data) || strings.HasPrefix(string(own), string(data)))) || c.matchesCopy(id, data) {
			return true
		}
	}
	// It may be under another name, or an earlier rescue may have been cut short.
	return slices.ContainsFunc(slices.Concat(c.listing.Entries, c.listing.Damaged), func(e *store.Entry) bool {
		if e.Size() != int64(len(data)) && !e.Created().Equal(snap.Meta.Created) {
			return false
		}
		other, otherData, err := e.Load()
		return err == nil && (sameText(otherData, data) || (other.Body == snap.Body && other.Meta.Parent == idOf(snap.Meta.Snapshot)))
	})
}

// adopt keeps the bytes if the name in them is free, and otherwise the text
// under frontmatter that gives the new name.
func (c *change) adopt(snap *protocol.Snapshot, data []byte) (*target, error) {
	meta, named := snap.Meta, idOf(snap.Meta.Snapshot)
	if protocol.ValidID(named) {
		if !c.taken(named) {
			return c.put(named, data)
		}
		meta.Parent = named
	}
	if meta.Created.IsZero() {
		info, err := c.store.Stat(protocol.LatestName)
		if err != nil {
			return nil, err
		}
		meta.Created = info.ModTime().Truncate(time.Second)
	}
	meta.Workspace, meta.SourceAgent = cmp.Or(meta.Workspace, c.root), cmp.Or(meta.SourceAgent, agent.Unknown)
	meta.Task = cmp.Or(protocol.TaskName(meta.Task), "rescued")
	return c.add(meta, snap.Body)
}
