package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// KeySet is a list of resolved keys: files, folders and globs.
type KeySet struct {
	paths map[string]bool
	globs []string
}

// NewKeySet prepares keys for matching.
func NewKeySet(keys []string) KeySet {
	globs := lists.Filter(keys, func(key string) bool { return isGlob(key) && cheapGlob(key) })
	return KeySet{paths: lists.Set(keys), globs: lists.First(globs, maxGlobs)}
}

// Covers reports whether a file is a key, lies in a key folder or matches a key glob.
func (s KeySet) Covers(file string) bool {
	for name := file; name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		if s.paths[name] {
			return true
		}
	}
	return slices.ContainsFunc(s.globs, func(glob string) bool { return match(glob, file) })
}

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
	hasBrackets := strings.Contains(glob, "[") && strings.Contains(file, "[")
	return doublestar.MatchUnvalidated(glob, file) ||
		(hasBrackets && doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "[", `\[`), file))
}

// Share is a task's part of a checkout that several tasks use: the paths that its snapshot
// gives as "only", and its key files. The zero value is the whole checkout.
type Share struct{ paths *KeySet }

// NewShare returns the share of a snapshot that has these paths and this state, which may
// be nil. Without any path, that is the whole checkout.
func NewShare(only []string, state *changes.State) Share {
	paths := lists.Map(only, func(name string) string { return filepath.ToSlash(filepath.Clean(name)) })
	if len(only) == 0 || slices.Contains(paths, ".") {
		return Share{}
	}

	if state != nil {
		paths = slices.Concat(paths, state.KeyPaths(), changes.Names(state.KeyFiles))
	}
	return Share{paths: new(NewKeySet(paths))}
}

// Holds reports whether a file belongs to the share.
func (s Share) Holds(file string) bool { return s.paths == nil || s.paths.Covers(file) }

// Concerns reports whether the share has to do with a file or a folder. It has with any outside
// the workspace, as only a key can have named that.
func (s Share) Concerns(path string) bool {
	return s.paths == nil || IsOutside(path) || s.paths.Touches(path)
}

// SpotsAmong returns the blind spots that the share has to do with.
func (s Share) SpotsAmong(spots []changes.BlindSpot) []changes.BlindSpot {
	return lists.Filter(spots, func(spot changes.BlindSpot) bool { return s.Concerns(string(spot.Path)) })
}

// IsOutside reports whether the path of a blind spot, which any system may have recorded,
// names something that is not among the workspace's files.
func IsOutside(path string) bool { return !changes.Confined(path) || fsutil.HasDrive(path) }

// Split returns the files that belong to the share, and the paths of the others.
func (s Share) Split(files []changes.File) (inside []changes.File, outside []string) {
	inside = make([]changes.File, 0, len(files))
	for _, f := range files {
		if s.Holds(f.Name()) {
			inside = append(inside, f)
		} else {
			outside = append(outside, f.Name())
		}
	}
	return inside, outside
}

// Select returns the items whose paths a path from the command line covers. The path counts
// from the folder that the user is in or, if it covers nothing from there, from the
// workspace's top, which is how findings show paths.
func Select[T any](location Location, items []T, pathOf func(T) string, path string) []T {
	known := lists.Map(items, pathOf)

	for _, name := range Readings(location, known, path) {
		set := NewKeySet([]string{name})
		isCovered := func(item T) bool { return name == "." || set.Covers(pathOf(item)) }
		if covered := lists.Filter(items, isCovered); len(covered) > 0 {
			return covered
		}
	}
	return nil
}

// Readings returns the two paths from the workspace's top that [Select] tries.
func Readings(location Location, known []string, path string) []string {
	fromHere, _ := location.Relative(location.ThroughRoot(location.Abs(path)))
	fromTop := filepath.ToSlash(filepath.Clean(path))
	return []string{Respell(location, known, fromHere), Respell(location, known, fromTop)}
}

// Respell returns a path of the workspace as the known files spell it or, failing that, as the disk does.
func Respell(location Location, known []string, name string) string {
	isKnown := func(file string) bool { return fsutil.Within(file, name) }
	if !changes.Safe(name) || slices.ContainsFunc(known, isKnown) {
		return name
	}
	disk := fsutil.NewDisk(os.DirFS(location.Root))
	return disk.Among(func() []string { return known }, disk.Spell(name))
}
