package workspace

import (
	"path/filepath"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// Share is a task's part of a checkout that several tasks use: the paths that its snapshot
// gives as "only", and its key files. The zero value is the whole checkout.
type Share struct{ paths *KeySet }

// NewShare returns the share of a snapshot that has these paths and this state, which may
// be nil. Without any path, that is the whole checkout.
func NewShare(only []string, state *changes.State) Share {
	var paths []string
	for _, name := range only {
		paths = append(paths, filepath.ToSlash(filepath.Clean(name)))
	}
	if len(only) == 0 || slices.Contains(paths, ".") {
		return Share{}
	}

	if state != nil {
		for _, key := range state.Keys {
			paths = append(paths, string(key))
		}
		for _, f := range state.KeyFiles {
			paths = append(paths, string(f.Path))
		}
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

// IsOutside reports whether the path of a blind spot, which any system may have recorded,
// names something that is not among the workspace's files.
func IsOutside(path string) bool { return !changes.Confined(path) || fsutil.HasDrive(path) }

// Split returns the files that belong to the share, and the paths of the others.
func (s Share) Split(files []changes.File) (inside []changes.File, outside []string) {
	inside = make([]changes.File, 0, len(files))
	for _, f := range files {
		if s.Holds(string(f.Path)) {
			inside = append(inside, f)
		} else {
			outside = append(outside, string(f.Path))
		}
	}
	return inside, outside
}
