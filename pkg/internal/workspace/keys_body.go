package workspace

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// WhyOutside is the reason that a key outside the workspace is a blind spot.
const WhyOutside = "lies outside the workspace"

// newResolver prepares to resolve the written paths against the files that git
// knows now, and against those in gone.
func newResolver(ctx context.Context, c *Checkout, written, gone []string) *KeyResolver {
	r := &KeyResolver{Root: c.Files, Aliases: []string{c.Location.Root}, Home: c.Location.Home, Expected: written}
	if survey := c.Survey(ctx); survey.Own.State != nil {
		r.Known = sync.OnceValue(func() []string { return knownFiles(ctx, survey, gone) })
	}
	return r
}

// knownFiles lists each path once.
func knownFiles(ctx context.Context, survey *changes.Survey, gone []string) (known []string) {
	isTracked := func(path string) bool {
		tracked, _ := survey.ViewOf(path).Tracked(ctx)
		_, found := slices.BinarySearch(tracked, path)
		return found
	}

	for _, view := range survey.Views() {
		if view.State == nil {
			continue
		}
		tracked, _ := view.Tracked(ctx)
		known = append(known, tracked...)
		for _, e := range view.State.Entries {
			if !isTracked(e.Path) {
				known = append(known, e.Path)
			}
		}
	}
	for _, path := range gone {
		if _, listed := survey.Find(path); !listed && !isTracked(path) {
			known = append(known, path)
		}
	}
	return known
}

// KeyRef is a path as it was written.
type KeyRef struct {
	protocol.PathRef
	// Mentioned says that it is from a body without a Key Files section, and counts only if it exists.
	Mentioned bool
}

// WrittenKeys returns the paths of a body's key files that are resolved, which are the first [MaxKeys].
func WrittenKeys(outline *protocol.Outline) (refs []KeyRef) {
	mentioned := !slices.Contains(outline.Names(), protocol.SectionKeyFiles)
	for _, ref := range outline.KeyFiles[:min(len(outline.KeyFiles), MaxKeys)] {
		refs = append(refs, KeyRef{PathRef: ref, Mentioned: mentioned})
	}
	return refs
}

// SpecKeys returns a spec as a path to resolve, or nothing if it is empty or a URL.
func SpecKeys(spec string) []KeyRef {
	if spec == "" || strings.Contains(spec, "://") {
		return nil
	}
	return []KeyRef{{PathRef: protocol.PathRef{Path: spec}}}
}

func pathsOf(refs []KeyRef) []string {
	paths := make([]string, len(refs))
	for i, ref := range refs {
		paths[i] = ref.Path
	}
	return paths
}

// KeyFiles is what the paths of a snapshot stand for at a pickup.
type KeyFiles struct {
	// Keys are the key files, folders and globs of the workspace.
	Keys []string
	// Also are the other paths that count as key files: the spec, and the matches of a name that is unclear.
	Also []string
	// Outside are the paths that lie outside the workspace.
	Outside []string
}

// KeysAtPickup resolves the key files and the spec of a snapshot whose records do not know them.
// gone are the paths that commits have removed since.
func KeysAtPickup(
	ctx context.Context, c *Checkout, meta protocol.Meta, refs []KeyRef, gone []string,
) KeyFiles {
	all := slices.Concat(refs, SpecKeys(meta.Spec))
	r := newResolver(ctx, c, pathsOf(all), gone)
	r.Aliases = append(r.Aliases, meta.Workspace)

	var found KeyFiles
	for i, ref := range all {
		key := r.Resolve(ref.Path)
		if ref.Mentioned && !key.exists() {
			continue
		}
		found.Also = append(found.Also, key.Matches...)
		switch {
		case key.Kind == Outside:
			found.Outside = append(found.Outside, key.Path)
		case key.InWorkspace() && i < len(refs):
			found.Keys = append(found.Keys, key.Path)
		case key.InWorkspace():
			found.Also = append(found.Also, key.Path)
		}
	}
	return found
}
