package logs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// glob returns the paths in folder that match a slash-separated pattern. It takes
// the folder's own path literally, whatever characters that holds.
func glob(folder, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(folder), pattern)
	for i, name := range paths {
		paths[i] = filepath.Join(folder, filepath.FromSlash(name))
	}
	return paths
}

// inEachSubfolder returns the path that name would have in each subfolder of folder.
func inEachSubfolder(folder, name string) []string {
	var paths []string
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(folder, entry.Name(), name))
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// isInside reports whether path, as it is written, is folder or lies below it.
func isInside(folder, path string) bool {
	rel, err := filepath.Rel(folder, fsutil.Native(path))
	return err == nil && filepath.IsLocal(rel)
}

// resolveInside returns the slash-separated path of name inside folder, or
// [ErrForeign] if it is outside, be that as written or through a link.
func resolveInside(folder, name string) (string, error) {
	realFolder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return "", ErrForeign
	}
	if !isInside(folder, name) && !isInside(realFolder, name) {
		return "", ErrForeign
	}

	realName, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", err
	}
	if !isInside(realFolder, realName) {
		return "", ErrForeign
	}

	rel, err := filepath.Rel(realFolder, realName)
	return filepath.ToSlash(rel), err
}

// isPlainID reports whether an id is safe as part of a path and as an argument.
func isPlainID(id string) bool {
	isUnsafe := func(r rune) bool { return !isAlnum(r) && r != '-' && r != '_' }
	return id != "" && id[0] != '-' && !strings.ContainsFunc(id, isUnsafe)
}

// isAlnum reports whether r is a letter or a digit of ASCII.
func isAlnum(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
