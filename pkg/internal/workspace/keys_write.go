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

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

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
	w := writeResolver{
		KeyResolver: newResolver(ctx, c, pathsOf(refs), nil),
		location:    c.Location,
		survey:      c.Survey(ctx),
		room:        MaxKeys,
	}
	if below, inside := c.Location.Relative(c.Location.Start); inside {
		w.Below = below
	}

	resolved := make([]ResolvedKey, len(refs))
	for i, ref := range refs {
		r := w.resolve(c.Location.ThroughRoot(ref.Path))
		if !ref.Mentioned || r.exists() && r.Blind == "" {
			resolved[i] = r
		}
	}
	return resolved
}

type writeResolver struct {
	*KeyResolver
	location Location
	survey   *changes.Survey
	// room is how many more files may be taken from folders and globs.
	room int
}

func (w *writeResolver) resolve(written string) ResolvedKey {
	r := ResolvedKey{Key: w.Resolve(written)}
	if r.Kind == None || r.Kind == Planned {
		r = w.resolveUnreachable(r, written)
	}

	switch r.Kind {
	case Outside:
		r.Blind = w.whyOutside(r.Path)
	case Unchecked:
		r.Blind = fmt.Sprintf("is a glob that is too intricate, or past the limit of %d", maxGlobs)
	case Ambiguous, Several:
		w.takeFiles(&r, r.Matches, true)
	case Glob:
		w.resolveMany(&r, r.Key)
	case File, Folder:
		w.resolveExisting(&r)
	}
	return r
}

// resolveUnreachable looks again at a path that the workspace's root does not lead to. It
// may lie behind a link that is absolute or leads outside, or in git's own folder.
func (w *writeResolver) resolveUnreachable(r ResolvedKey, written string) ResolvedKey {
	name, inside := w.location.Relative(w.location.Join(written))
	if filepath.IsAbs(written) {
		name, inside = w.location.Relative(written)
	}
	if !inside || name == "." || git.InStore(name) {
		return r
	}
	if _, err := os.Lstat(w.location.Join(name)); err != nil {
		return r
	}

	if !changes.Confined(name) {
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

// resolveExisting covers a file or a folder, the links on the way to it, and what they lead to.
func (w *writeResolver) resolveExisting(r *ResolvedKey) {
	for name := r.Path; name != "."; name = path.Dir(name) {
		if w.survey.Tree.Look(name).Kind == changes.Link {
			r.Files = append(r.Files, name)
		}
	}

	actual, inside := w.follow(r.Path)
	switch {
	case !inside:
		r.Blind = "leads out of the workspace through a link"
	case w.survey.Tree.IsFolder(actual):
		if actual != r.Path {
			r.Behind = actual
		}
		w.resolveMany(r, Key{Path: actual, Kind: Folder})
	default:
		r.Files = append(r.Files, actual)
		r.Ignored = w.survey.Ignores(actual)
	}
}

// follow resolves the links in a path of the workspace. A link that leads nowhere stays as it is.
func (w *writeResolver) follow(name string) (actual string, inside bool) {
	full, err := filepath.EvalSymlinks(w.location.Join(name))
	if err != nil {
		return name, true
	}
	actual, inside = w.location.Relative(full)
	return actual, inside && changes.Safe(actual)
}

// resolveMany covers the files of a folder or a glob that git does not report on: those that
// it ignores, and those that a sparse checkout leaves out.
func (w *writeResolver) resolveMany(r *ResolvedKey, key Key) {
	set := NewKeySet([]string{key.Path})
	hasGit := w.survey.Own.State != nil

	known := map[string]bool{}
	if hasGit {
		for _, file := range w.Known() {
			if (key.Kind == Glob || fsutil.Within(file, key.Path)) && set.Covers(file) {
				known[file] = true
			}
		}
	}
	for _, view := range w.survey.Views() {
		if view.State != nil {
			r.Files = append(r.Files, slices.DeleteFunc(slices.Clone(view.State.NotCheckedOut), set.Lacks)...)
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
	files = files[:min(len(files), w.room)]
	w.room -= len(files)
	r.Files = append(r.Files, files...)
}
