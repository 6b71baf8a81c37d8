package digest

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/protocol"
)

// maxPath is the length of the longest text that is taken for a path.
const maxPath = 1024

// workFile turns a path from the log of a conversation that ran in dir into a
// slash-separated one relative to the workspace root. It reports false if the
// path lies outside the workspace, or inside the store or .git.
func workFile(root, dir, path string) (string, bool) {
	if path == "" || len(path) > maxPath {
		return "", false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(dir, root), path)
	}

	rel, ok := relativeTo(root, path)
	if !ok {
		// The client may know the workspace by a path that holds a link.
		rel, ok = relativeThroughLinks(root, path)
	}

	isBookkeeping := strings.HasPrefix(rel, protocol.StoreDir+"/") || strings.HasPrefix(rel, ".git/")
	if !ok || rel == "." || isBookkeeping {
		return "", false
	}
	return rel, true
}

// relativeTo returns path relative to root, with slashes, and whether it lies inside root.
func relativeTo(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// relativeThroughLinks is [relativeTo] once the links in the path's folder are
// resolved. The file itself need not exist.
func relativeThroughLinks(root, path string) (string, bool) {
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", false
	}
	return relativeTo(root, filepath.Join(folder, filepath.Base(path)))
}
