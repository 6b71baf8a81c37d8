package logs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// glob returns the paths in folder that match each slash-separated pattern in turn. It takes the folder's
// own path literally, and lists a folder only for a wildcard, so that a path may name nothing.
func glob(folder string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		first, rest, hasRest := strings.Cut(pattern, "/")
		names := []string{first}
		if strings.ContainsAny(first, "*?") {
			names, _ = fs.Glob(os.DirFS(folder), first)
		}
		for _, name := range names {
			if path := filepath.Join(folder, name); hasRest {
				paths = append(paths, glob(path, rest)...)
			} else {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// narrowed returns a pattern with each of some folders in the place of its folders that are wildcards.
func narrowed(pattern string, folders []string) (patterns []string) {
	before, _, _ := strings.Cut(pattern, "*/")
	_, after := cutLast(pattern, "*/")
	for _, folder := range folders {
		patterns = append(patterns, before+folder+"/"+after)
	}
	return patterns
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isInside reports whether a path of a log, as it is written, is folder or lies below it.
func isInside(folder, path string) bool {
	_, ok := fsutil.Inside(folder, fsutil.Native(path))
	return ok
}

// resolveInside returns the slash-separated path of name inside folder, or
// [ErrForeign] if it is outside, be that as written or through a link.
func resolveInside(folder, name string) (string, error) {
	realFolder, err := filepath.EvalSymlinks(folder)
	if err != nil || (!isInside(folder, name) && !isInside(realFolder, name)) {
		return "", ErrForeign
	}
	realName, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	if rel, ok := fsutil.Inside(realFolder, realName); ok {
		return rel, nil
	}
	return "", ErrForeign
}

// isPlainID reports whether an id is safe as part of a path and as an argument.
func isPlainID(id string) bool { return id != "" && id[0] != '-' && wordAfter(id, "") == id }
