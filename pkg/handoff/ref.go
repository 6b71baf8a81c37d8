package handoff

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/protocol"
)

// target is the file that a ref stands for.
type target struct {
	*protocol.Snapshot
	id, path string
	data     []byte
	// entry is nil for a file that is no known snapshot.
	entry *store.Entry
}

func idOf(fileName string) string { return strings.TrimSuffix(filepath.Base(fileName), ".md") }

// ref is how a command should name the target.
func (t *target) ref() string {
	if t.entry == nil {
		return t.path
	}
	return t.id
}

// lookAt opens the workspace that a ref belongs to. A path into a store brings
// its own, whatever the snapshot's workspace field says, and comes back as the
// id that it names.
func (w *Workspace) lookAt(ctx context.Context, ref string) (*view, string, error) {
	path := w.Path(ref)
	if root, ok := rootOfStore(filepath.Dir(path)); ok && strings.HasSuffix(ref, ".md") {
		if id := idOf(path); protocol.ValidID(id) || id == "latest" {
			ref = id
		}
		// A worktree that was removed leaves this workspace to find the id.
		if root, err := realDir(root); err == nil {
			w = w.at(root)
		} else if ref == "latest" {
			return nil, "", fail(NotFound, "not-found", "%s does not exist; run `handoff list --worktrees`", path)
		}
	}
	v, err := w.look(ctx)
	return v, ref, err
}

// open is lookAt, then resolve. The caller closes the view.
func (w *Workspace) open(ctx context.Context, ref string, withGit bool) (*view, *target, error) {
	v, ref, err := w.lookAt(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	if withGit {
		prefetch(v.status)
	}
	t, err := v.resolve(ref)
	var root string
	if err == nil {
		root, err = v.rootFor(t)
	}
	if err == nil && root == v.root {
		return v, t, nil
	}
	if v.close(); err != nil {
		return nil, nil, err
	}
	return v.at(root).open(ctx, t.id, withGit)
}

func (w *Workspace) at(root string) *Workspace {
	other := *w
	other.root = root
	return &other
}

// rootFor returns the workspace that a target's paths count from. That is
// another one if its id was found in the vault and it was written in another
// folder of the repository.
func (v *view) rootFor(t *target) (string, error) {
	if t.entry == nil || t.entry.Store == v.store || v.repo == nil {
		return v.root, nil
	}
	state, _ := v.recs().State(t.id)
	if shelf, _ := v.recs().Find(t.id); state == nil || shelf.Own {
		return v.root, nil
	}
	root := filepath.Join(v.repo.Top, filepath.FromSlash(string(state.Folder)))
	if root == v.root {
		return root, nil
	}
	if repo, err := git.Locate(root, v.home); err != nil || repo.Top != v.repo.Top || !v.at(root).is(root) {
		return "", fail(NotFound, "no-project", "%s was written in %s, which is no longer a folder of this repository; create it, and try again", t.id, root)
	}
	return root, nil
}

func (v *view) resolve(ref string) (*target, error) {
	if ref == "" || ref == "latest" || ref == protocol.LatestName {
		return v.latest()
	}
	if e := v.find(strings.TrimSuffix(ref, ".md")); e != nil {
		return v.loadExact(e)
	}
	path := v.Path(ref)
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return v.loadFile(path)
	}
	listing, err := v.list()
	if err != nil {
		return nil, err
	}
	isTask := func(e *store.Entry) bool { return e.Task == ref }
	if !slices.ContainsFunc(listing.Entries, isTask) && !strings.HasSuffix(ref, ".md") {
		task := protocol.TaskName(ref)
		isTask = func(e *store.Entry) bool { return e.Task == task && task != "" }
	}
	if i := slices.IndexFunc(listing.Entries, isTask); i >= 0 {
		return v.load(listing.Entries[i])
	}
	matches := slices.DeleteFunc(slices.Clone(listing.Entries), func(e *store.Entry) bool { return !strings.HasPrefix(e.ID, ref) })
	switch {
	case len(matches) == 1:
		return v.load(matches[0])
	case len(matches) > 1:
		return nil, fail(Usage, "ambiguous-ref", "%s is the start of %d ids; give more of one:%s", prose.Code(ref), len(matches), candidates(matches))
	case len(listing.Entries) == 0:
		return nil, fail(NotFound, "not-found", "%s is no id, file or task, and %s has no handoffs; `handoff write` makes one", prose.Code(ref), v.root)
	}
	return nil, fail(NotFound, "not-found", "%s is no id, file or task in %s. The newest handoffs are:%s", prose.Code(ref), v.root, candidates(listing.Entries))
}

func candidates(entries []*store.Entry) string {
	const most = 10
	var b strings.Builder
	for _, e := range entries[:min(len(entries), most)] {
		b.WriteString("\n  " + e.ID + "  " + prose.Line(e.Title, 60))
	}
	if len(entries) > most {
		b.WriteString("\n  and more; see `handoff list`")
	}
	return b.String()
}

// loadExact loads what find found, and says so if that is not the store's file.
func (v *view) loadExact(e *store.Entry) (*target, error) {
	if e.Store == v.store && e.Problem != "" {
		if saved := v.copyOf(e.ID); saved != nil && saved.Problem == "" {
			if t, err := v.load(e); err != nil || strings.TrimSpace(t.Body) == "" {
				v.warn("snapshot-damaged", pathOf(e), "it is damaged, so this is the vault's copy")
				return v.load(saved)
			}
		}
	}
	if shelf, ok := v.recs().Find(e.ID); e.Store != v.store && ok && shelf.Own {
		if !v.storeGone() {
			v.warn("snapshot-missing", "", "%s is missing from the store, so this is the vault's copy", e.ID)
		} else if _, err := v.list(); err != nil { // which warns that the store is gone
			return nil, err
		}
	}
	return v.load(e)
}

func (v *view) load(e *store.Entry) (*target, error) {
	snap, data, err := e.Load()
	if err != nil {
		return nil, readError(pathOf(e), err)
	}
	return &target{Snapshot: snap, id: e.ID, path: pathOf(e), data: data, entry: e}, nil
}

// loadFile loads a file that a person named.
func (v *view) loadFile(path string) (*target, error) {
	_, inStore := rootOfStore(filepath.Dir(path))
	if v.confined && !inStore {
		return nil, fail(Refused, "outside-store", "%s is not in a store; give a handoff's id", path)
	}
	var data []byte
	var err error
	if inStore && v.store != nil {
		data, err = v.store.Read(filepath.Base(path))
	} else {
		data, err = readBounded(path)
	}
	var snap *protocol.Snapshot
	if err == nil {
		snap, err = protocol.Parse(data)
	}
	if err != nil {
		return nil, readError(path, err)
	}
	t := &target{Snapshot: snap, id: idOf(path), path: path, data: data}
	// It may be a copy of one of ours, such as the vault's.
	if e := v.find(idOf(snap.Meta.Snapshot)); e != nil {
		if _, known, err := e.Load(); err == nil && bytes.Equal(known, data) {
			t.id, t.entry = e.ID, e
		}
	}
	return t, nil
}

// readBounded reads no more of a file than protocol.Parse needs to refuse it.
func readBounded(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, store.MaxFileBytes+1))
}

func readError(path string, err error) error {
	switch {
	case errors.Is(err, protocol.ErrTooLarge):
		return fail(Refused, "too-large", "%s: %w", path, err)
	case errors.Is(err, store.ErrLink):
		return fail(Refused, "store-link", "%s is a link or a folder, and links in a store are not followed; put the file itself there", path)
	case errors.Is(err, fs.ErrNotExist):
		return fail(NotFound, "not-found", "%s does not exist; check the path", path)
	}
	return fail(Environment, "io", "%s cannot be read: %w", path, err)
}
