package keyfiles

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/work"
)

const (
	// maxWalkedFiles bounds the files that stand in for git's list where there is no git.
	maxWalkedFiles = 40 * Max
	// maxVisits is how many files and folders one walk looks at before it gives up.
	maxVisits = 100 * Max
)

// fileIndex answers questions about the known files without going through them again.
type fileIndex struct {
	// byBase holds the paths that have each expected base name.
	byBase     map[string][]string
	extensions map[string]bool
}

func (r *Resolver) files() *fileIndex {
	if r.index != nil {
		return r.index
	}
	r.index = &fileIndex{byBase: map[string][]string{}, extensions: map[string]bool{}}
	for _, written := range r.Expected {
		r.index.byBase[path.Base(forwardSlashes(written))] = nil
	}

	for _, file := range r.known() {
		base := path.Base(file)
		if paths, expected := r.index.byBase[base]; expected {
			r.index.byBase[base] = append(paths, file)
		}
		r.index.extensions[path.Ext(base)] = true
	}
	return r.index
}

// endingIn returns the known file that has exactly this path, or else all whose
// paths end in it.
func (x *fileIndex) endingIn(name string) (matches []string) {
	for _, file := range x.byBase[path.Base(name)] {
		if file == name {
			return []string{file}
		}
		if strings.HasSuffix(file, "/"+name) {
			matches = append(matches, file)
		}
	}
	return matches
}

// known falls back on a bounded walk where there is no git.
func (r *Resolver) known() []string {
	if r.Known == nil {
		files := r.walk(".", maxWalkedFiles, func(string) bool { return true })
		r.Known = func() []string { return files }
	}
	return r.Known()
}

// OnDisk lists up to limit files that a folder or a glob covers, ignored or not.
func (r *Resolver) OnDisk(key Key, limit int) []string {
	dir := key.Path
	if key.Kind == Glob {
		dir, _ = doublestar.SplitPattern(key.Path)
	}
	return r.walk(dir, limit, NewSet([]string{key.Path}).Covers)
}

// walk lists up to limit wanted files below dir, sorted.
func (r *Resolver) walk(dir string, limit int, wanted func(string) bool) (files []string) {
	visits := 0
	_ = fs.WalkDir(r.Root.FS(), dir, func(name string, entry fs.DirEntry, _ error) error {
		visits++
		if visits > maxVisits || len(files) >= limit {
			return fs.SkipAll
		}
		if entry == nil || name == "." {
			return nil
		}
		if entry.IsDir() && !work.Safe(name) {
			return fs.SkipDir
		}
		if !entry.IsDir() && work.Safe(name) && wanted(name) {
			files = append(files, name)
		}
		return nil
	})
	slices.Sort(files)
	return files
}
