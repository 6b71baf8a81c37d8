package workspace

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// MaxKeys bounds how many of a body's paths are resolved, and how many files are
// fingerprinted for the folders and globs that git knows nothing of.
const MaxKeys = 500

// maxGlobs bounds the globs, each of which is matched against every file.
const maxGlobs = 20

// systemFolders start the absolute paths that name a file even without an
// extension. Any other such path is taken for the route of a URL.
var systemFolders = []string{"etc", "tmp", "usr", "var", "opt"}

// KeyKind says what a written path turned out to be.
type KeyKind int

// The kinds of key.
const (
	None      KeyKind = iota // it only looks like a path
	Ambiguous                // it is the end of several files' paths
	Several                  // it is a pattern with brackets that matches some files
	Unchecked                // it is a glob past the limits
	Outside                  // it lies outside the workspace
	Planned                  // it is a file that does not exist
	File
	Folder
	Glob
)

// Key is a resolved path: slash-separated and relative to the workspace.
type Key struct {
	Path string
	Kind KeyKind
	// Matches are the files that an Ambiguous or a Several key stands for.
	Matches []string
}

// InWorkspace reports whether the key is a path or a pattern of the workspace.
func (k Key) InWorkspace() bool { return k.Kind >= Planned }

// exists reports whether the key is one file or folder of the workspace.
func (k Key) exists() bool { return k.Kind == File || k.Kind == Folder }

// KeyResolver resolves paths against one workspace. It reads nothing outside it.
type KeyResolver struct {
	Root *os.Root
	// Aliases are absolute paths that mean the workspace: its own, and the one
	// that it had at the handoff.
	Aliases []string
	// Home replaces a leading "~".
	Home string
	// Below is the folder of the workspace that the writer stood in, if any.
	Below string
	// Known lists the files that git tracks or sees. It is nil without git.
	Known func() []string
	// Expected are all the written paths that will be resolved. Only files with
	// their base names are indexed, which keeps a large repository cheap.
	Expected []string

	// index is nil until a path is not found as it is written.
	index *fileIndex
	globs int
	// spellings is nil until it is needed.
	spellings *fsutil.Disk
}

func (r *KeyResolver) disk() *fsutil.Disk {
	if r.spellings == nil {
		r.spellings = fsutil.NewDisk(r.Root.FS())
	}
	return r.spellings
}

// Resolve finds what one written path means.
func (r *KeyResolver) Resolve(written string) Key {
	if key := r.existing(written); key.Kind != None {
		return key
	}

	name := r.normalise(written)
	if isAbs(name) {
		relative, inside := r.relative(name)
		if !inside {
			return r.foreign(name)
		}
		name = relative
	}
	for _, candidate := range []string{name, path.Join(r.Below, name)} {
		if key := r.existing(candidate); key.Kind != None {
			return key
		}
	}
	return r.missing(name)
}

// normalise gives a path forward slashes, and spells the home folder out.
func (r *KeyResolver) normalise(written string) string {
	name := fsutil.Slashed(written)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.ToSlash(r.Home) + "/" + rest
	}
	return path.Clean(name)
}

// isAbs also accepts a path that starts with a drive letter, on any system.
func isAbs(name string) bool { return path.IsAbs(name) || fsutil.HasDrive(name) }

// relative cuts one of the aliases from the start of an absolute path.
func (r *KeyResolver) relative(name string) (relative string, inside bool) {
	for _, alias := range r.Aliases {
		if relative, inside = fsutil.Below(path.Clean(fsutil.Slashed(alias)), name); inside {
			return relative, true
		}
	}
	return "", false
}

// foreign resolves an absolute path that does not lead into the workspace. That
// may be a path from the workspace's top, a file elsewhere, or a URL's route.
func (r *KeyResolver) foreign(name string) Key {
	fromTop, startsWithSlash := strings.CutPrefix(name, "/")
	if key := r.existing(fromTop); key.Kind == File {
		return key
	}

	first, _, _ := strings.Cut(fromTop, "/")
	inHome := strings.HasPrefix(name, filepath.ToSlash(r.Home)+"/")
	if hasExtension(name) || !startsWithSlash || inHome || slices.Contains(systemFolders, first) {
		return Key{Path: name, Kind: Outside}
	}
	return Key{}
}

// existing returns the key of a file or a folder that is on the disk under this name, or under
// another spelling of it. The key is spelled as git does or, failing that, as the disk does.
func (r *KeyResolver) existing(name string) Key {
	if !changes.Safe(name) {
		return Key{}
	}
	name = r.disk().Spell(name)
	info, err := r.Root.Lstat(filepath.FromSlash(name))
	if err != nil {
		return Key{}
	}

	key := Key{Path: r.disk().Among(r.known, name), Kind: File}
	if info.IsDir() {
		key.Kind = Folder
	}
	return key
}

// missing resolves a relative path at which there is nothing on the disk.
func (r *KeyResolver) missing(name string) Key {
	if name == ".." || strings.HasPrefix(name, "../") {
		return Key{Path: name, Kind: Outside}
	}
	if !changes.Confined(name) {
		return Key{}
	}

	switch matches := r.files().endingIn(name); {
	case len(matches) == 1:
		return Key{Path: matches[0], Kind: File}
	case len(matches) > 1:
		return Key{Path: name, Kind: Ambiguous, Matches: matches}
	case isGlob(name):
		return r.glob(name)
	}

	if matches := r.matchingBrackets(name); len(matches) > 0 {
		return Key{Path: name, Kind: Several, Matches: matches}
	}
	if r.readsAsFile(name) {
		return Key{Path: name, Kind: Planned}
	}
	return Key{}
}

// matchingBrackets lists the files that a name matches if its brackets are read as a choice of
// characters. Such a name is not a glob to a [KeySet], as brackets are common in names.
func (r *KeyResolver) matchingBrackets(name string) []string {
	if !strings.Contains(name, "[") || !cheapGlob(name) || r.globs >= maxGlobs {
		return nil
	}
	r.globs++
	return slices.DeleteFunc(slices.Clone(r.known()), func(file string) bool { return !match(name, file) })
}

// glob accepts a pattern that matches a file: from the top or, failing that, at any depth.
func (r *KeyResolver) glob(pattern string) Key {
	r.globs++
	if !doublestar.ValidatePattern(pattern) {
		return Key{}
	}
	if r.globs > maxGlobs || !cheapGlob(pattern) {
		return Key{Path: pattern, Kind: Unchecked}
	}
	for _, candidate := range []string{pattern, "**/" + pattern} {
		if slices.ContainsFunc(r.known(), func(file string) bool { return match(candidate, file) }) {
			return Key{Path: candidate, Kind: Glob}
		}
	}

	// It may still match files that git ignores.
	key := Key{Path: pattern, Kind: Glob}
	if files, _ := r.unknownFiles(key, nil, 1); len(files) > 0 {
		return key
	}
	return Key{}
}

// readsAsFile tells the path of a file that is yet to be written from the name of
// a package, a branch, a method or a host.
func (r *KeyResolver) readsAsFile(name string) bool {
	if !hasExtension(name) || strings.HasPrefix(name, "@") {
		return false
	}
	first, _, nested := strings.Cut(name, "/")
	if !nested {
		return r.files().extensions[path.Ext(name)]
	}
	likeAHost := strings.LastIndex(first, ".") > 0
	return !likeAHost || r.existing(first).Kind == Folder
}

func hasExtension(name string) bool {
	ext := path.Ext(name)
	return len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && !strings.Contains(ext, " ")
}
