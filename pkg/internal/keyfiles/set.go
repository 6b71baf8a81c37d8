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
		s.paths[key] = true
		if isGlob(key) && cheapGlob(key) && len(s.globs) < maxGlobs {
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

func isGlob(name string) bool { return strings.ContainsAny(name, "*?{") }

// cheapGlob reports whether a glob is valid, and too plain to make matching slow.
func cheapGlob(glob string) bool {
	const (
		maxStars  = 8
		maxBraces = 2
		maxBytes  = 300
	)
	plain := strings.Count(glob, "*") <= maxStars && strings.Count(glob, "{") <= maxBraces && len(glob) <= maxBytes
	return plain && doublestar.ValidatePattern(glob)
}

func match(glob, file string) bool { return doublestar.MatchUnvalidated(glob, file) }
