package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

const (
	// maxWalkedFiles bounds the files that stand in for git's list where there is no git.
	maxWalkedFiles = 40 * MaxKeys
	// maxVisits is how many files and folders one walk looks at, beside those that git knows, before it gives up.
	maxVisits = 100 * MaxKeys
)

// fileIndex answers questions about the known files without going through them again.
type fileIndex struct {
	// even gives one spelling to the names that count as the same.
	even func(string) string
	// byBase holds the paths that have each expected base name, in that spelling.
	byBase     map[string][]string
	extensions map[string]bool
}

func (r *KeyResolver) files() *fileIndex {
	if r.index != nil {
		return r.index
	}
	r.index = &fileIndex{even: r.disk().Even, byBase: map[string][]string{}, extensions: map[string]bool{}}
	for _, written := range r.Expected {
		r.index.byBase[r.index.even(path.Base(fsutil.Slashed(written)))] = nil
	}

	for _, file := range r.known() {
		base := r.index.even(path.Base(file))
		if paths, expected := r.index.byBase[base]; expected {
			r.index.byBase[base] = append(paths, file)
		}
		r.index.extensions[path.Ext(file)] = true
	}
	return r.index
}

// endingIn returns the known file that has exactly this path, or else all whose
// paths end in it.
func (x *fileIndex) endingIn(name string) (matches []string) {
	name = x.even(name)
	for _, file := range x.byBase[path.Base(name)] {
		evened := x.even(file)
		if evened == name {
			return []string{file}
		}
		if strings.HasSuffix(evened, "/"+name) {
			matches = append(matches, file)
		}
	}
	return matches
}

// known falls back on a bounded walk where there is no git.
func (r *KeyResolver) known() []string {
	if r.Known == nil {
		files, _ := r.walk(".", maxWalkedFiles, func(string, bool) visit { return take })
		r.Known = func() []string { return files }
	}
	return r.Known()
}

// unknownFiles lists up to limit files that a folder or a glob covers, and that are not among
// those known to git. It leaves out what tools generate. Once git knows some of a glob's
// files, the others are looked for only in the same folders.
func (r *KeyResolver) unknownFiles(key Key, known map[string]bool, limit int) (files []string, complete bool) {
	top := key.Path
	if key.Kind == Glob {
		top, _ = doublestar.SplitPattern(strings.ReplaceAll(key.Path, "[", `\[`))
	}
	knownFolders := map[string]bool{}
	for file := range known {
		for dir := path.Dir(file); !knownFolders[dir]; dir = path.Dir(dir) {
			knownFolders[dir] = true
		}
	}

	set := NewKeySet([]string{key.Path})
	return r.walk(top, limit, func(name string, isDir bool) visit {
		base := path.Base(name)
		switch {
		case isDir && knownFolders[name], !isDir && known[name]:
			return passFree
		case isDir && (isGeneratedName(base) || (key.Kind == Glob && len(known) > 0)):
			return skip
		case isDir:
			return take
		case !set.Covers(name), len(known) > 0 && isGeneratedName(base):
			return skip
		}
		return take
	})
}

// visit is what a walk does with a file or a folder.
type visit int

const (
	take     visit = iota // list the file, or enter the folder
	skip                  // do neither
	passFree              // enter a folder and list no file, without counting either against maxVisits
)

// walk lists up to limit files below top, sorted, and reports whether those are all.
func (r *KeyResolver) walk(
	top string, limit int, choose func(name string, isDir bool) visit,
) (files []string, complete bool) {
	visits := 0
	complete = true
	_ = fs.WalkDir(r.Root.FS(), top, func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == top {
			return nil
		}
		choice := choose(name, entry.IsDir())
		if choice == passFree {
			return nil
		}
		visits++

		isWanted := choice == take && changes.Safe(name)
		switch {
		case visits > maxVisits, isWanted && !entry.IsDir() && len(files) == limit:
			complete = false
			return fs.SkipAll
		case entry.IsDir() && !isWanted:
			return fs.SkipDir
		case !entry.IsDir() && isWanted:
			files = append(files, name)
		}
		return nil
	})
	slices.Sort(files)
	return files, complete
}
