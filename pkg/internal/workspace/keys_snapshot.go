package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// WhyOutside is the reason that a key outside the workspace is a blind spot.
const WhyOutside = "lies outside the workspace"

// resolver prepares to resolve paths against the files that git knows now, and against those in gone.
func (c *Checkout) resolver(ctx context.Context, gone []string) *resolver {
	r := newResolver(c.Files, c.Location.Home, c.Location.Root)
	if survey := c.Survey(ctx); survey.Own.State != nil {
		r.known = sync.OnceValue(func() []string { return knownFiles(ctx, survey, gone) })
	}
	return r
}

// knownFiles lists each path once.
func knownFiles(ctx context.Context, survey *changes.Survey, gone []string) (known []string) {
	for _, view := range survey.Views() {
		if view.State == nil {
			continue
		}
		tracked, _ := view.Tracked(ctx)
		known = append(known, tracked...)
		for _, e := range view.State.Entries {
			if !survey.IsTracked(ctx, e.Path) {
				known = append(known, e.Path)
			}
		}
	}
	for _, path := range gone {
		if _, listed := survey.Find(path); !listed && !survey.IsTracked(ctx, path) {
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
	return lists.Map(lists.First(outline.KeyFiles, MaxKeys), func(ref protocol.PathRef) KeyRef {
		return KeyRef{PathRef: ref, Mentioned: mentioned}
	})
}

// SpecKeys returns a spec as a path to resolve, or nothing if it is empty or a URL.
func SpecKeys(spec string) []KeyRef {
	if spec == "" || strings.Contains(spec, "://") {
		return nil
	}
	return []KeyRef{{PathRef: protocol.PathRef{Path: spec}}}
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
func KeysAtPickup(ctx context.Context, c *Checkout, meta protocol.Meta, refs []KeyRef, gone []string) KeyFiles {
	r := c.resolver(ctx, gone)
	r.aliases = append(r.aliases, meta.Workspace)

	var found KeyFiles
	for i, ref := range slices.Concat(refs, SpecKeys(meta.Spec)) {
		key := r.resolve(ref.Path)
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

// ResolvedKey is a written path of a new snapshot.
type ResolvedKey struct {
	Key
	// Behind is the folder of the workspace that the key leads to through a link, if any.
	Behind string
	// Files are the files to fingerprint for it. Of a folder or a glob they are those
	// that git does not report on.
	Files []string
	// Ignored says that git ignores it, so that another clone will lack it.
	Ignored bool
	// Blind says why it cannot be compared, as the words that follow its name. It is empty if it can.
	Blind string
}

// KeysAtWrite resolves the paths of a new snapshot, and returns one result for each. That of a path
// which is only mentioned is empty, unless it exists and can be compared.
func KeysAtWrite(ctx context.Context, c *Checkout, refs []KeyRef) []ResolvedKey {
	w := writeResolver{resolver: c.resolver(ctx, nil), location: c.Location, survey: c.Survey(ctx), room: MaxKeys}
	if below, inside := c.Location.Relative(c.Location.Start); inside {
		w.below = below
	}

	resolved := make([]ResolvedKey, len(refs))
	for i, ref := range refs {
		r := w.cover(c.Location.ThroughRoot(ref.Path))
		if !ref.Mentioned || r.exists() && r.Blind == "" {
			resolved[i] = r
		}
	}
	return resolved
}

// writeResolver also works out which files to fingerprint for a key.
type writeResolver struct {
	*resolver
	location Location
	survey   *changes.Survey
	// room is how many more files may be taken from folders and globs.
	room int
}

func (w *writeResolver) cover(written string) ResolvedKey {
	r := ResolvedKey{Key: w.resolve(written)}
	if r.Kind == None || r.Kind == Planned {
		r = w.findUnreachable(r, written)
	}

	switch r.Kind {
	case Outside:
		r.Blind = w.whyOutside(r.Path)
	case Unchecked:
		r.Blind = fmt.Sprintf("is a glob that is too intricate, or past the limit of %d", maxGlobs)
	case Ambiguous, Several:
		w.takeFiles(&r, r.Matches, true)
	case Glob:
		w.coverMany(&r, r.Key)
	case File, Folder:
		w.coverExisting(&r)
	}
	return r
}

// findUnreachable looks again at a path that the workspace's root does not lead to. It
// may lie behind a link that is absolute or leads outside, or in git's own folder.
func (w *writeResolver) findUnreachable(r ResolvedKey, written string) ResolvedKey {
	name, inside := w.location.Relative(w.location.Join(written))
	if filepath.IsAbs(written) {
		name, inside = w.location.Relative(written)
	}
	switch {
	case !inside || name == "." || git.InStore(name) || !exists(w.location.Join(name)):
		return r
	case !changes.Confined(name):
		return ResolvedKey{Key: Key{Path: name}, Blind: "lies in git's own folder"}
	}
	return ResolvedKey{Key: Key{Path: name, Kind: File}}
}

// whyOutside returns "" for a path that does not exist, which raises no alarm anywhere.
func (w *writeResolver) whyOutside(name string) string {
	full := filepath.FromSlash(name)
	if !filepath.IsAbs(full) {
		full = w.location.Join(name)
	}
	// Looking a network share up could hang.
	if !strings.HasPrefix(name, "//") {
		if _, err := os.Lstat(full); errors.Is(err, fs.ErrNotExist) {
			return ""
		}
	}
	return WhyOutside
}

// coverExisting covers a file or a folder, the links on the way to it, and what they lead to.
func (w *writeResolver) coverExisting(r *ResolvedKey) {
	for name := r.Path; name != "."; name = path.Dir(name) {
		if w.survey.Tree.Look(name).Kind == changes.Link {
			r.Files = append(r.Files, name)
		}
	}

	// A link that leads nowhere stays as it is.
	actual := r.Path
	inside := true
	if full, err := filepath.EvalSymlinks(w.location.Join(r.Path)); err == nil {
		actual, inside = w.location.Relative(full)
		inside = inside && changes.Safe(actual)
	}

	switch {
	case !inside:
		r.Blind = "leads out of the workspace through a link"
	case w.survey.Tree.IsFolder(actual):
		if actual != r.Path {
			r.Behind = actual
		}
		w.coverMany(r, Key{Path: actual, Kind: Folder})
	default:
		r.Files = append(r.Files, actual)
		r.Ignored = w.survey.Ignores(actual)
	}
}

// coverMany covers the files of a folder or a glob that git does not report on: those that
// it ignores, and those that a sparse checkout leaves out.
func (w *writeResolver) coverMany(r *ResolvedKey, key Key) {
	set := NewKeySet([]string{key.Path})
	hasGit := w.survey.Own.State != nil

	var known map[string]bool
	if hasGit {
		known = lists.Set(lists.Filter(w.known(), func(file string) bool {
			return (key.Kind == Glob || fsutil.Within(file, key.Path)) && set.Covers(file)
		}))
	}
	for _, view := range w.survey.Views() {
		if view.State != nil {
			r.Files = append(r.Files, lists.Filter(view.State.NotCheckedOut, set.Covers)...)
		}
	}

	files, complete := w.unknownFiles(key, known, w.room)
	w.takeFiles(r, files, complete)
	r.Ignored = hasGit && len(known) == 0 && len(files) > 0
}

// takeFiles adds files as far as there is room. Unless they are all there are, the key is a blind spot.
func (w *writeResolver) takeFiles(r *ResolvedKey, files []string, complete bool) {
	if !complete || len(files) > w.room {
		r.Blind = fmt.Sprintf("has files that git does not report on, past the limit of %d", MaxKeys)
	}
	files = lists.First(files, w.room)
	w.room -= len(files)
	r.Files = append(r.Files, files...)
}

// generatedNames are those of the folders and files that tools make and change as they
// please. In a key folder they would raise an alarm after every build.
var generatedNames = []string{
	"node_modules", "bower_components", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".vite",
	"__pycache__", ".venv", "venv", ".tox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".ipynb_checkpoints",
	"target", "build", "_build", "dist", "out", "obj", "bin", "vendor", "Pods", ".build", ".gradle", ".dart_tool",
	".terraform", ".cache", "coverage", "logs", "tmp", ".idea", ".DS_Store", "Thumbs.db",
}

// generatedExtensions end the names of such files.
var generatedExtensions = []string{
	".pyc", ".o", ".obj", ".a", ".so", ".dylib", ".dll", ".exe", ".class", ".test", ".log", ".pid", ".swp", ".swo",
	".tsbuildinfo", ".egg-info",
}

func isGeneratedName(base string) bool {
	return slices.Contains(generatedNames, base) || slices.Contains(generatedExtensions, path.Ext(base))
}

// The ranks of uncommitted files. Where a limit binds, the lowest are saved first.
const (
	rankKeyFile = iota
	rankUnderKey
	rankTracked
	rankUntracked
	rankGenerated
)

// SaveOrder returns the order in which to save the work, given the keys.
func SaveOrder(keys []string) func(git.Entry) int {
	set := NewKeySet(keys)
	return func(e git.Entry) int {
		switch {
		case set.paths[e.Path]:
			return rankKeyFile
		case e.Untracked && slices.ContainsFunc(strings.Split(path.Dir(e.Path), "/"), isGeneratedName):
			return rankGenerated
		case set.Covers(e.Path):
			return rankUnderKey
		case !e.Untracked:
			return rankTracked
		}
		return rankUntracked
	}
}
