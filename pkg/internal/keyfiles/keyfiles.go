// Package keyfiles turns the paths that a snapshot's body names, in all the
// ways that agents write them, into paths of the workspace.
package keyfiles

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/work"
)

// Max bounds how many of a body's paths are resolved, and how many files are
// fingerprinted for the folders and globs that git knows nothing of.
const Max = 500

// maxGlobs bounds the globs, each of which is matched against every file.
const maxGlobs = 20

// Kind says what a written path turned out to be.
type Kind int

// The kinds of key.
const (
	None      Kind = iota // it only looks like a path
	Ambiguous             // the end of several files' paths
	Outside               // it lies outside the workspace
	Planned               // a file that does not exist
	File
	Folder
	Glob
)

// Key is a resolved path: slash-separated and relative to the workspace.
type Key struct {
	Path string
	Kind Kind
}

// Resolver resolves paths against one workspace. It reads nothing outside it.
type Resolver struct {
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

	byName map[string][]string
	exts   map[string]bool
	globs  int
}

// Resolve finds what one written path means.
func (r *Resolver) Resolve(written string) Key {
	if key := r.existing(written); key.Kind != None {
		return key
	}
	name := strings.ReplaceAll(written, `\`, "/")
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = filepath.ToSlash(r.Home) + "/" + rest
	}
	if name = path.Clean(name); isAbs(name) {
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
	switch {
	case name == ".." || strings.HasPrefix(name, "../"):
		return Key{name, Outside}
	case !work.Safe(name):
		return Key{}
	}
	if key, decided := r.bySuffix(name); decided {
		return key
	}
	if strings.ContainsAny(name, "*?{") {
		return r.glob(name)
	}
	return r.planned(name)
}

func isAbs(name string) bool { return path.IsAbs(name) || (len(name) > 2 && name[1:3] == ":/") }

func (r *Resolver) relative(name string) (string, bool) {
	for _, alias := range r.Aliases {
		dir := strings.TrimSuffix(path.Clean(strings.ReplaceAll(alias, `\`, "/")), "/") + "/"
		// Only a path with a drive letter is from a system that ignores letter case.
		if len(name) >= len(dir) && dir != "/" && (name[:len(dir)] == dir || (dir[0] != '/' && strings.EqualFold(name[:len(dir)], dir))) {
			return name[len(dir):], true
		}
		if name+"/" == dir {
			return ".", true
		}
	}
	return "", false
}

// foreign tells a path from the top of the workspace and a URL's route from a
// file that lies elsewhere.
func (r *Resolver) foreign(name string) Key {
	if key := r.existing(strings.TrimPrefix(name, "/")); key.Kind == File {
		return key
	}
	if hasExtension(name) || !path.IsAbs(name) || strings.HasPrefix(name, filepath.ToSlash(r.Home)+"/") ||
		slices.Contains([]string{"etc", "tmp", "usr", "var", "opt"}, strings.Split(name, "/")[1]) {
		return Key{name, Outside}
	}
	return Key{}
}

func (r *Resolver) existing(name string) Key {
	if !work.Safe(name) {
		return Key{}
	}
	info, err := r.Root.Lstat(filepath.FromSlash(name))
	switch {
	case err != nil:
		return Key{}
	case info.IsDir():
		return Key{name, Folder}
	}
	return Key{name, File}
}

// bySuffix finds the one known file whose path ends in name.
func (r *Resolver) bySuffix(name string) (key Key, decided bool) {
	r.index()
	var matches []string
	for _, file := range r.byName[path.Base(name)] {
		if file == name {
			return Key{file, File}, true
		} else if strings.HasSuffix(file, "/"+name) {
			matches = append(matches, file)
		}
	}
	if len(matches) == 1 {
		return Key{matches[0], File}, true
	}
	return Key{name, Ambiguous}, len(matches) > 1
}

// Expect says which written paths will be resolved, so that only files with
// their names need to be indexed.
func (r *Resolver) Expect(written []string) {
	r.byName = map[string][]string{}
	for _, name := range written {
		r.byName[path.Base(strings.ReplaceAll(name, `\`, "/"))] = nil
	}
}

func (r *Resolver) index() {
	if r.exts != nil {
		return
	}
	r.exts = map[string]bool{}
	last := "."
	for _, file := range r.known() {
		base := file[strings.LastIndexByte(file, '/')+1:]
		if matches, wanted := r.byName[base]; wanted {
			r.byName[base] = append(matches, file)
		}
		if !strings.HasSuffix(base, last) {
			if ext := path.Ext(base); ext != "" {
				r.exts[ext], last = true, ext
			}
		}
	}
}

// known falls back on a bounded walk where there is no git.
func (r *Resolver) known() []string {
	if r.Known == nil {
		files := r.walk(".", 40*Max, func(string) bool { return true })
		r.Known = func() []string { return files }
	}
	return r.Known()
}

func (r *Resolver) glob(pattern string) Key {
	if r.globs++; r.globs > maxGlobs || !simple(pattern) {
		return Key{}
	}
	for _, candidate := range []string{pattern, "**/" + pattern} {
		if slices.ContainsFunc(r.known(), func(file string) bool { return match(candidate, file) }) {
			return Key{candidate, Glob}
		}
	}
	if len(r.OnDisk(Key{pattern, Glob}, 1)) > 0 {
		return Key{pattern, Glob}
	}
	return Key{}
}

// planned keeps a missing path that reads as a file's, and not as a package,
// a branch or a method.
func (r *Resolver) planned(name string) Key {
	first, _, nested := strings.Cut(name, "/")
	switch {
	case !hasExtension(name), name[0] == '@':
	case !nested && r.exts[path.Ext(name)], nested && (strings.LastIndex(first, ".") <= 0 || r.existing(first).Kind == Folder):
		return Key{name, Planned}
	}
	return Key{}
}

func hasExtension(name string) bool {
	ext := path.Ext(name)
	return len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && !strings.Contains(ext, " ")
}

// OnDisk lists up to limit files that a folder or glob covers, ignored or not.
func (r *Resolver) OnDisk(key Key, limit int) []string {
	dir, set := key.Path, NewSet([]string{key.Path})
	if key.Kind == Glob {
		dir, _ = doublestar.SplitPattern(key.Path)
	}
	return r.walk(dir, limit, set.Covers)
}

// walk lists up to limit wanted files, and gives up on a huge tree.
func (r *Resolver) walk(dir string, limit int, want func(string) bool) (files []string) {
	visits := 100 * Max
	_ = fs.WalkDir(r.Root.FS(), dir, func(name string, d fs.DirEntry, _ error) error {
		switch visits--; {
		case visits < 0, len(files) >= limit:
			return fs.SkipAll
		case d == nil: // the folder is missing
		case d.IsDir() && name != "." && !work.Safe(name):
			return fs.SkipDir
		case !d.IsDir() && work.Safe(name) && want(name):
			files = append(files, name)
		}
		return nil
	})
	slices.Sort(files)
	return files
}
