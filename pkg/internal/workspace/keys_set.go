package workspace

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// KeySet is a list of resolved keys: files, folders and globs.
type KeySet struct {
	paths map[string]bool
	globs []string
}

// NewKeySet prepares keys for matching.
func NewKeySet(keys []string) KeySet {
	s := KeySet{paths: map[string]bool{}}
	for _, key := range keys {
		s.paths[key] = true
		if isGlob(key) && cheapGlob(key) && len(s.globs) < maxGlobs {
			s.globs = append(s.globs, key)
		}
	}
	return s
}

// Covers reports whether a file is a key, lies in a key folder or matches a key glob.
func (s KeySet) Covers(file string) bool {
	for name := file; name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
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

// Lacks is the opposite of [KeySet.Covers].
func (s KeySet) Lacks(file string) bool { return !s.Covers(file) }

// Touches reports whether the set may cover anything in a folder, or the folder itself.
func (s KeySet) Touches(folder string) bool {
	for key := range s.paths {
		fixed := key
		if isGlob(key) {
			fixed, _ = doublestar.SplitPattern(key)
		}
		if fsutil.Within(fixed, folder) || fsutil.Within(folder, fixed) {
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

// match takes a glob's brackets both for a choice of characters and for themselves, which
// they are in the route folders of some web frameworks.
func match(glob, file string) bool {
	if doublestar.MatchUnvalidated(glob, file) {
		return true
	}
	if !strings.Contains(glob, "[") || !strings.Contains(file, "[") {
		return false
	}
	return doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "[", `\[`), file)
}
