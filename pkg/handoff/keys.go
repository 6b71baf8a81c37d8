package handoff

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/keyfiles"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// resolver prepares to resolve refs against the files that git knows now, and
// those in gone.
func (v *view) resolver(refs []protocol.PathRef, recordedRoot string, status *git.Status, gone []string) *keyfiles.Resolver {
	r := &keyfiles.Resolver{Root: v.files, Aliases: []string{v.root, recordedRoot}, Home: v.home}
	if status != nil {
		r.Known = sync.OnceValue(func() []string {
			tracked, _ := v.tracked()
			known := slices.Clip(tracked)
			add := func(path string) {
				if _, found := slices.BinarySearch(tracked, path); !found {
					known = append(known, path)
				}
			}
			for _, e := range status.Entries {
				add(e.Path)
			}
			for _, path := range gone {
				if _, listed := status.Find(path); !listed {
					add(path)
				}
			}
			return known
		})
	}
	written := make([]string, len(refs))
	for i, ref := range refs {
		written[i] = ref.Path
	}
	r.Expect(written)
	return r
}

// keyRefs returns the paths that a snapshot rests on: its key files and, if it
// may be a file, its spec.
func keyRefs(outline *protocol.Outline, spec string) []protocol.PathRef {
	refs := slices.Clone(outline.KeyFiles[:min(len(outline.KeyFiles), keyfiles.Max)])
	if spec != "" && !strings.Contains(spec, "://") {
		refs = append(refs, protocol.PathRef{Path: spec})
	}
	return refs
}

// keysAtPickup resolves the key files of a snapshot that has no records.
func (v *view) keysAtPickup(t *target, outline *protocol.Outline, status *git.Status, gone []string) (keys []string) {
	refs := keyRefs(outline, "")
	r := v.resolver(refs, t.Meta.Workspace, status, gone)
	for _, ref := range refs {
		if key := r.Resolve(ref.Path); key.Kind >= keyfiles.Planned && !slices.Contains(keys, key.Path) {
			keys = append(keys, key.Path)
		}
	}
	return keys
}

// resolvedKeys are the body's entries, and the files to fingerprint for them.
type resolvedKeys struct{ listed, files []string }

// keysAtWrite resolves a draft's key files and spec, and warns of those that
// would not reach another clone.
func (v *view) keysAtWrite(d *draft, status *git.Status) (keys resolvedKeys) {
	refs := keyRefs(d.outline, d.meta.Spec)
	r := v.resolver(refs, "", status, nil)
	if below, ok := v.relative(v.start); ok {
		r.Below = below
	}
	room := keyfiles.Max
	for _, ref := range refs {
		what, code, line := "key file", "key-file", d.line(ref.Line)
		if ref.Line == 0 {
			what, code, line = "spec", "spec", 0
		}
		key := r.Resolve(v.unlinked(ref.Path))
		switch key.Kind {
		case keyfiles.None:
			continue
		case keyfiles.Ambiguous:
			v.warnAt(code+"-ambiguous", d.file, line, "several files match the %s %s, so none is compared as one; give its path from the workspace's top", what, prose.Code(ref.Path))
			continue
		case keyfiles.Outside:
			v.warnAt(code+"-outside", d.file, line, "the %s %s lies outside the workspace, so it is neither compared nor sent along", what, prose.Code(ref.Path))
			continue
		case keyfiles.File:
			keys.files = append(keys.files, key.Path)
			if actual, ok := v.realPath(key.Path); ok {
				keys.files = append(keys.files, actual)
			}
		}
		if ref.Line > 0 && !slices.Contains(keys.listed, key.Path) {
			keys.listed = append(keys.listed, key.Path)
		}
		if key.Kind == keyfiles.Planned || (status != nil && v.gitSees(r, key, status)) {
			continue
		}
		if key.Kind != keyfiles.File { // git cannot vouch for what is in it
			inside := r.OnDisk(key, room)
			if keys.files, room = append(keys.files, inside...), room-len(inside); len(inside) == 0 {
				continue
			}
		}
		if status != nil && !v.inNested(key.Path) {
			v.warnAt(code+"-ignored", d.file, line, "git ignores the %s %s, so it is not saved and another clone will lack it", what, prose.Code(key.Path))
		}
	}
	slices.Sort(keys.files)
	keys.files = slices.Compact(keys.files)
	return keys
}

// unlinked rewrites an absolute path that reaches the workspace through a link,
// as one under /tmp does on macOS.
func (v *view) unlinked(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if _, inside := v.relative(path); !inside {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if v.is(dir) {
				return filepath.Join(v.root, strings.TrimPrefix(filepath.Clean(path), dir))
			}
		}
	}
	return path
}

// realPath returns the file of the workspace that a key file leads to, if it
// is a link or lies behind one.
func (v *view) realPath(key string) (string, bool) {
	if _, err := v.files.Stat(filepath.FromSlash(key)); err != nil { // also if it leads outside
		return "", false
	}
	full, err := filepath.EvalSymlinks(filepath.Join(v.root, filepath.FromSlash(key)))
	actual, inside := v.relative(full)
	return actual, err == nil && inside && actual != key && work.Safe(actual)
}

// gitSees reports whether git tracks or lists the key, or anything that it covers.
func (v *view) gitSees(r *keyfiles.Resolver, key keyfiles.Key, status *git.Status) bool {
	tracked, err := v.tracked()
	if key.Kind != keyfiles.File {
		set := keyfiles.NewSet([]string{key.Path})
		return slices.ContainsFunc(r.Known(), func(file string) bool {
			return (key.Kind == keyfiles.Glob || strings.HasPrefix(file, key.Path)) && set.Covers(file)
		})
	}
	if actual, ok := v.realPath(key.Path); ok {
		key.Path = actual
	}
	_, isTracked := slices.BinarySearch(tracked, key.Path)
	_, listed := status.Find(key.Path)
	return isTracked || listed || err != nil
}

// inNested reports whether a path lies in a submodule or another repository.
func (v *view) inNested(path string) bool {
	for dir := filepath.FromSlash(path); dir != "."; dir = filepath.Dir(dir) {
		if _, err := v.files.Lstat(filepath.Join(dir, ".git")); err == nil {
			return true
		}
	}
	return false
}
