package handoff

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// latest resolves "no ref": latest.md, unless a snapshot is the better answer.
func (v *view) latest() (*target, error) {
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	newest := v.newest(listing.Entries, nil)
	t, problem := v.readLatest()
	switch {
	case t == nil:
	case t.Kind == protocol.KindNewer && (newest == nil || v.latestWrittenAfter(newest)):
		return t, nil
	case t.Kind != protocol.KindSnapshot:
		if problem = "is damaged"; newest == nil && len(listing.Entries) == 0 {
			return t, nil // notes from before the format had frontmatter
		}
	case t.entry != nil && v.recs().Archived(t.id):
		problem = "holds an archived snapshot"
	case newest != nil && newest.ID != t.id && v.olderThan(t, newest):
		problem = "is older than the newest snapshot"
	default:
		v.warnIfAmended(t)
		return t, nil
	}
	if newest == nil && len(listing.Entries) == 0 {
		newest = v.newest(listing.Damaged, nil)
	}
	if newest == nil {
		return nil, v.noHandoff(listing)
	}
	if v.store != nil && newest.Store == v.store {
		v.warn("latest-stale", v.store.Path(protocol.LatestName), "it %s, so %s is used", problem, newest.ID)
	}
	return v.load(newest)
}

// readLatest returns latest.md as a target under the name of its snapshot, or
// what is wrong with it.
func (v *view) readLatest() (t *target, problem string) {
	if v.store == nil {
		return nil, "is missing"
	}
	data, err := v.store.Read(protocol.LatestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "is missing"
	} else if errors.Is(err, store.ErrLink) {
		return nil, "is a link"
	}
	var snap *protocol.Snapshot
	if err == nil {
		snap, err = protocol.Parse(data)
	}
	if err != nil || strings.TrimSpace(snap.Body) == "" {
		return nil, "is damaged"
	}
	t = &target{Snapshot: snap, id: "latest", path: v.store.Path(protocol.LatestName), data: data}
	if t.entry = v.find(idOf(snap.Meta.Snapshot)); t.entry != nil {
		t.id = t.entry.ID
	}
	return t, ""
}

func (v *view) latestWrittenAfter(e *store.Entry) bool {
	info, err := v.store.Stat(protocol.LatestName)
	return err == nil && !info.ModTime().Before(e.Written())
}

func (v *view) olderThan(t *target, e *store.Entry) bool {
	if t.entry != nil && t.entry.Problem == "" {
		return store.Newest(e, t.entry) < 0
	}
	return t.Meta.Created.Before(e.Rank())
}

// warnIfAmended points t at its snapshot's own file, unless latest.md says more.
func (v *view) warnIfAmended(t *target) {
	if t.entry == nil {
		v.warn("latest-unmatched", t.path, "the snapshot that it names does not exist; the next write saves it as one")
		return
	}
	own, data, err := t.entry.Load()
	switch {
	case err == nil && sameText(data, t.data):
		if t.entry.Store == v.store {
			t.path = pathOf(t.entry)
		}
	case err == nil && own.Kind == protocol.KindSnapshot && v.matchesCopy(t.id, t.data):
		v.warn("latest-stale", t.path, "%s was edited after it was written, so that file is used", t.id)
		t.Snapshot, t.data, t.path = own, data, pathOf(t.entry)
	case err != nil || own.Kind != protocol.KindSnapshot:
		v.warn("snapshot-damaged", pathOf(t.entry), "it is damaged, so latest.md is used")
	case len(t.data) < len(data) && bytes.HasPrefix(data, t.data):
		v.warn("latest-stale", t.path, "it is cut short, so %s is used", t.id)
		t.Snapshot, t.data, t.path = own, data, pathOf(t.entry)
	default:
		v.warn("latest-amended", t.path, "it was amended after %s was written, and is used as it is now; the next write saves it as a snapshot", t.id)
	}
}

// sameText looks past the line ends and encodings that editors and git change.
func sameText(a, b []byte) bool {
	return bytes.Equal(a, b) || strings.TrimSpace(protocol.Decode(a)) == strings.TrimSpace(protocol.Decode(b))
}

func (v *view) matchesCopy(id string, data []byte) bool {
	e := v.copyOf(id)
	if e == nil {
		return false
	}
	saved, err := e.Store.Read(id + ".md")
	return err == nil && sameText(saved, data)
}

// noHandoff explains that no ref finds nothing, and lists what an id would find.
func (v *view) noHandoff(listing *store.Listing) error {
	const code = "no-handoff"
	isArchived := func(e *store.Entry) bool { return v.recs().Archived(e.ID) }
	if gone := slices.DeleteFunc(v.missing(""), isArchived); len(gone) > 0 {
		return fail(NotFound, code, "the store of %s has no handoff to pick up, but the vault has copies of removed ones; give an id:%s", v.root, candidates(gone))
	}
	if others := slices.DeleteFunc(v.elsewhere(listing.Entries), isArchived); len(others) > 0 {
		return fail(NotFound, code, "%s has no handoff to pick up, but other worktrees or folders of its repository have; give an id:%s", v.root, candidates(others))
	}
	if len(listing.Entries) > 0 {
		return fail(NotFound, code, "every handoff in %s is archived; give an id, or run `handoff archive --undo ID`:%s", v.root, candidates(listing.Entries))
	}
	return fail(NotFound, code, "there is no handoff in %s; `handoff write` makes one, and `handoff recover` extracts one from an agent's log", v.root)
}
