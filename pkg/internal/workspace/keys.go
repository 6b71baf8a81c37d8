package workspace

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// MaxKeys bounds how many of a body's paths are resolved, and how many files are
// fingerprinted for the folders and globs that git knows nothing of.
const MaxKeys = 500

const (
	// maxGlobs bounds the globs, each of which is matched against every file.
	maxGlobs = 20
	// maxWalkedFiles bounds the files that stand in for git's list where there is no git.
	maxWalkedFiles = 40 * MaxKeys
	// maxVisits is how many files and folders one walk looks at, beside those that git knows, before it gives up.
	maxVisits = 100 * MaxKeys
)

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

// resolver resolves written paths against one workspace. It reads nothing outside it.
type resolver struct {
	root *os.Root
	disk *fsutil.Disk
	// aliases are absolute paths that mean the workspace: its own, and the one that it had at the handoff.
	aliases []string
	// home replaces a leading "~".
	home string
	// below is the folder of the workspace that the writer stood in, if any.
	below string
	// known lists the files that git tracks or sees. Without git, a bounded walk stands in for that.
	known func() []string

	// byBase holds the known files by their base names, as [fsutil.Disk.Even] spells those. It is nil
	// until a path is not found as it is written.
	byBase map[string][]string
	// globs counts those that were matched.
	globs int
}

func newResolver(root *os.Root, home string, aliases ...string) *resolver {
	r := &resolver{root: root, disk: fsutil.NewDisk(root.FS()), aliases: aliases, home: filepath.ToSlash(home)}
	r.known = sync.OnceValue(func() []string {
		files, _ := r.walk(".", nil, maxWalkedFiles, func(string, bool) bool { return true })
		return files
	})
	return r
}

// resolve finds what one written path means.
func (r *resolver) resolve(written string) Key {
	if key := r.existing(written); key.Kind != None {
		return key
	}

	name := fsutil.Slashed(written)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = r.home + "/" + rest
	}
	name = path.Clean(name)
	if !path.IsAbs(name) && !fsutil.HasDrive(name) {
		return r.local(name)
	}
	for _, alias := range r.aliases {
		if relative, inside := fsutil.Below(path.Clean(fsutil.Slashed(alias)), name); inside {
			return r.local(relative)
		}
	}
	return r.foreign(name)
}

// foreign resolves an absolute path that does not lead into the workspace. That
// may be a path from the workspace's top, a file elsewhere, or a URL's route.
func (r *resolver) foreign(name string) Key {
	fromTop, startsWithSlash := strings.CutPrefix(name, "/")
	if key := r.existing(fromTop); key.Kind == File {
		return key
	}

	first, _, _ := strings.Cut(fromTop, "/")
	inHome := strings.HasPrefix(name, r.home+"/")
	if hasExtension(name) || !startsWithSlash || inHome || slices.Contains(systemFolders, first) {
		return Key{Path: name, Kind: Outside}
	}
	return Key{}
}

// existing returns the key of a file or a folder that is on the disk under this name, or under
// another spelling of it. The key is spelled as git does or, failing that, as the disk does.
func (r *resolver) existing(name string) Key {
	if !changes.Safe(name) {
		return Key{}
	}
	name = r.disk.Spell(name)
	info, err := r.root.Lstat(filepath.FromSlash(name))
	if err != nil {
		return Key{}
	}

	key := Key{Path: r.disk.Among(r.known, name), Kind: File}
	if info.IsDir() {
		key.Kind = Folder
	}
	return key
}

// local resolves a relative path. If there is nothing at it, it may be the end of a path, a pattern or a plan.
func (r *resolver) local(name string) Key {
	for _, candidate := range []string{name, path.Join(r.below, name)} {
		if key := r.existing(candidate); key.Kind != None {
			return key
		}
	}
	if fsutil.Within(name, "..") {
		return Key{Path: name, Kind: Outside}
	}
	if !changes.Confined(name) {
		return Key{}
	}

	switch matches := r.endingIn(name); {
	case len(matches) == 1:
		return Key{Path: matches[0], Kind: File}
	case len(matches) > 1:
		return Key{Path: name, Kind: Ambiguous, Matches: matches}
	case isGlob(name):
		return r.glob(name)
	}

	// Brackets may be a choice of characters. Such a name is not a glob to a [KeySet], as they are common in names.
	if strings.Contains(name, "[") && cheapGlob(name) && r.globs < maxGlobs {
		r.globs++
		matches := lists.Filter(r.known(), func(file string) bool { return match(name, file) })
		if len(matches) > 0 {
			return Key{Path: name, Kind: Several, Matches: matches}
		}
	}
	if r.readsAsFile(name) {
		return Key{Path: name, Kind: Planned}
	}
	return Key{}
}

// glob accepts a pattern that matches a file: from the top or, failing that, at any depth.
func (r *resolver) glob(pattern string) Key {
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
func (r *resolver) readsAsFile(name string) bool {
	if !hasExtension(name) || strings.HasPrefix(name, "@") {
		return false
	}
	first, _, nested := strings.Cut(name, "/")
	if !nested {
		ext := path.Ext(name)
		return slices.ContainsFunc(r.known(), func(file string) bool { return strings.HasSuffix(file, ext) })
	}
	likeAHost := strings.LastIndex(first, ".") > 0
	return !likeAHost || r.existing(first).Kind == Folder
}

func hasExtension(name string) bool {
	ext := path.Ext(name)
	return len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && !strings.Contains(ext, " ")
}

// endingIn returns the known file that has exactly this path, or else all whose paths end in it.
func (r *resolver) endingIn(name string) (matches []string) {
	if r.byBase == nil {
		r.byBase = map[string][]string{}
		for _, file := range r.known() {
			base := r.disk.Even(path.Base(file))
			r.byBase[base] = append(r.byBase[base], file)
		}
	}

	name = r.disk.Even(name)
	for _, file := range r.byBase[path.Base(name)] {
		evened := r.disk.Even(file)
		if evened == name {
			return []string{file}
		}
		if strings.HasSuffix(evened, "/"+name) {
			matches = append(matches, file)
		}
	}
	return matches
}

// unknownFiles lists up to limit files that a folder or a glob covers, and that are not among
// those known to git. It leaves out what tools generate. Once git knows some of a glob's
// files, the others are looked for only in the same folders.
func (r *resolver) unknownFiles(key Key, known map[string]bool, limit int) (files []string, complete bool) {
	top := key.Path
	if key.Kind == Glob {
		top, _ = doublestar.SplitPattern(strings.ReplaceAll(key.Path, "[", `\[`))
	}

	set := NewKeySet([]string{key.Path})
	return r.walk(top, known, limit, func(name string, isDir bool) bool {
		if isDir {
			return !isGeneratedName(path.Base(name)) && (key.Kind != Glob || len(known) == 0)
		}
		return set.Covers(name) && (len(known) == 0 || !isGeneratedName(path.Base(name)))
	})
}

// filter says whether a walk lists a file, or enters a folder.
type filter func(name string, isDir bool) bool

// walk lists up to limit files below top, sorted, and reports whether those are all. It passes over the
// known files and enters their folders, and counts neither against maxVisits.
func (r *resolver) walk(top string, known map[string]bool, limit int, wants filter) (files []string, all bool) {
	knownFolders := map[string]bool{}
	for file := range known {
		for dir := path.Dir(file); !knownFolders[dir]; dir = path.Dir(dir) {
			knownFolders[dir] = true
		}
	}

	visits := 0
	all = true
	_ = fs.WalkDir(r.root.FS(), top, func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == top || (entry.IsDir() && knownFolders[name]) || (!entry.IsDir() && known[name]) {
			return nil
		}
		visits++

		isWanted := wants(name, entry.IsDir()) && changes.Safe(name)
		switch {
		case visits > maxVisits, isWanted && !entry.IsDir() && len(files) == limit:
			all = false
			return fs.SkipAll
		case entry.IsDir() && !isWanted:
			return fs.SkipDir
		case !entry.IsDir() && isWanted:
			files = append(files, name)
		}
		return nil
	})
	slices.Sort(files)
	return files, all
}
