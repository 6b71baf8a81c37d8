package keyfiles

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Set is a list of resolved keys: files, folders and globs.
type Set struct {
	paths map[string]bool
	globs []string
}

// NewSet prepares keys for matching.
func NewSet(keys []string) Set {
	s := Set{paths: map[string]bool{}}
	for _, key := range keys {
		if s.paths[key] = true; strings.ContainsAny(key, "*?{") && simple(key) && len(s.globs) < maxGlobs {
			s.globs = append(s.globs, key)
		}
	}
	return s
}

// Covers reports whether a file is a key, lies in a key folder or matches a key glob.
func (s Set) Covers(file string) bool {
	for name := file; name != "." && name != "/"; name = path.Dir(name) {
		if s.paths[name] {
			return true
		}
	}
	for _, glob := range s.globs {
		if match(glob, file) {
			return true
		}
	}
	return false
}

// simple reports whether a glob is valid, and too plain to make matching slow.
func simple(glob string) bool {
	return strings.Count(glob, "*") <= 8 && strings.Count(glob, "{") <= 2 && len(glob) <= 300 && doublestar.ValidatePattern(glob)
}

func match(glob, file string) bool { return doublestar.MatchUnvalidated(glob, file) }
