package keyfiles

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/checkout"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// newResolver prepares to resolve the written paths against the files that git
// knows now, and against those in gone.
func newResolver(ctx context.Context, c *checkout.Checkout, written, gone []string) *Resolver {
	r := &Resolver{Root: c.Files, Aliases: []string{c.Location.Root}, Home: c.Location.Home, Expected: written}
	if status, err := c.Status(ctx); err == nil {
		r.Known = sync.OnceValue(func() []string {
			tracked, _ := c.Tracked(ctx)
			return knownFiles(tracked, status, gone)
		})
	}
	return r
}

// knownFiles lists each path once. The tracked ones must be sorted.
func knownFiles(tracked []string, status *git.Status, gone []string) []string {
	known := slices.Clip(tracked)
	addIfUntracked := func(path string) {
		if _, isTracked := slices.BinarySearch(tracked, path); !isTracked {
			known = append(known, path)
		}
	}
	for _, e := range status.Entries {
		addIfUntracked(e.Path)
	}
	for _, path := range gone {
		if _, listed := status.Find(path); !listed {
			addIfUntracked(path)
		}
	}
	return known
}

// Written returns the paths of a body's key files that are resolved, which are the first [Max].
func Written(outline *protocol.Outline) []protocol.PathRef {
	return slices.Clone(outline.KeyFiles[:min(len(outline.KeyFiles), Max)])
}

func pathsOf(refs []protocol.PathRef) []string {
	paths := make([]string, len(refs))
	for i, ref := range refs {
		paths[i] = ref.Path
	}
	return paths
}

// AtPickup resolves key files that the records do not know. recordedRoot is where
// the snapshot was written, and gone are the paths that commits have removed since.
func AtPickup(
	ctx context.Context, c *checkout.Checkout, refs []protocol.PathRef, recordedRoot string, gone []string,
) (keys []string) {
	r := newResolver(ctx, c, pathsOf(refs), gone)
	r.Aliases = append(r.Aliases, recordedRoot)
	for _, ref := range refs {
		if key := r.Resolve(ref.Path); key.InWorkspace() && !slices.Contains(keys, key.Path) {
			keys = append(keys, key.Path)
		}
	}
	return keys
}

// Resolved is a written path of a new snapshot.
type Resolved struct {
	Key
	// Files are the files to fingerprint for it. For a folder or a glob that git
	// knows, there are none, as git says what changes there.
	Files []string
	// Ignored says that git ignores it, so that another clone will lack it.
	Ignored bool
}

// AtWrite resolves the paths of a new snapshot, and returns one result for each.
func AtWrite(ctx context.Context, c *checkout.Checkout, refs []protocol.PathRef) []Resolved {
	w := writeResolver{Resolver: newResolver(ctx, c, pathsOf(refs), nil), checkout: c, room: Max}
	if below, inside := c.Location.Relative(c.Location.Start); inside {
		w.Below = below
	}

	resolved := make([]Resolved, len(refs))
	for i, ref := range refs {
		resolved[i] = w.resolve(ctx, ref.Path)
	}
	return resolved
}

type writeResolver struct {
	*Resolver
	checkout *checkout.Checkout
	// room is how many more files may be taken from folders and globs.
	room int
}

func (w *writeResolver) resolve(ctx context.Context, written string) Resolved {
	r := Resolved{Key: w.Resolve(w.checkout.Location.ThroughRoot(written))}
	if !r.InWorkspace() || r.Kind == Planned {
		return r
	}
	if r.Kind == File {
		r.Files = slices.Compact([]string{r.Path, w.realPath(r.Path)})
	}
	status, err := w.checkout.Status(ctx)
	if err == nil && w.gitSees(ctx, r.Key, status) {
		return r
	}

	if r.Kind != File {
		r.Files = w.OnDisk(r.Key, w.room)
		w.room -= len(r.Files)
	}
	r.Ignored = err == nil && len(r.Files) > 0 && !w.inNestedRepository(r.Path)
	return r
}

// realPath returns the file of the workspace that a key file leads to, if it is a
// link or lies behind one. Otherwise it returns the key file itself.
func (w *writeResolver) realPath(file string) string {
	// This also fails for a link that leads out of the workspace.
	if _, err := w.Root.Stat(filepath.FromSlash(file)); err != nil {
		return file
	}
	full, err := filepath.EvalSymlinks(w.checkout.Location.Join(file))
	if err != nil {
		return file
	}
	actual, inside := w.checkout.Location.Relative(full)
	if !inside || !work.Safe(actual) {
		return file
	}
	return actual
}

// gitSees reports whether git tracks or lists the key, or anything that it covers.
func (w *writeResolver) gitSees(ctx context.Context, key Key, status *git.Status) bool {
	if key.Kind != File {
		set := NewSet([]string{key.Path})
		return slices.ContainsFunc(w.Known(), func(file string) bool {
			mayBeCovered := key.Kind == Glob || strings.HasPrefix(file, key.Path)
			return mayBeCovered && set.Covers(file)
		})
	}

	file := w.realPath(key.Path)
	tracked, err := w.checkout.Tracked(ctx)
	_, isTracked := slices.BinarySearch(tracked, file)
	_, isListed := status.Find(file)
	// A failure of git's is no reason to call the file ignored.
	return isTracked || isListed || err != nil
}

// inNestedRepository reports whether a path lies in a submodule or another repository.
func (w *writeResolver) inNestedRepository(path string) bool {
	for dir := filepath.FromSlash(path); dir != "."; dir = filepath.Dir(dir) {
		if _, err := w.Root.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}
