// Package workspace is a project's folder with its repositories. It finds the folder, says what a path
// means in it, asks git for the status of each repository, and turns the paths that notes name into files.
package workspace

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// Location is where a workspace is, and where its user stands. All three paths
// are as [RealDir] gives them.
type Location struct {
	Root string
	// Start is the folder that relative paths are taken from.
	Start string
	// Home is empty if the user has no home folder.
	Home string
	// Confined says that the caller is not at the keyboard, and so may name only
	// files that are in a store.
	Confined bool
	// Named says that the caller gave the workspace, and was not just in it.
	Named bool
}

// At returns the location of another workspace, for the same user.
func (l Location) At(root string) Location {
	l.Root = root
	return l
}

// Enclosing lists the folders above a repository's top that may be workspaces too, nearest first.
func (l Location) Enclosing() (roots []string) {
	if l.Root == l.Home || !exists(filepath.Join(l.Root, ".git")) {
		return nil
	}
	for dir := filepath.Dir(l.Root); !isTop(dir) && dir != l.Home; dir = filepath.Dir(dir) {
		if exists(StoreOf(dir)) || exists(filepath.Join(dir, ".git")) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// StoreDir returns the path of the store, which may not exist.
func (l Location) StoreDir() string { return StoreOf(l.Root) }

// Slug returns a short name for the workspace: its folder's name and a hash of its path.
func (l Location) Slug() string { return filepath.Base(l.Root) + "-" + ShortHash(l.Root) }

// ShortHash returns six hexadecimal digits that stand for a path. Slugs and the
// vault's folder names hold them, so they must never change.
func ShortHash(path string) string {
	sum := sha1.Sum([]byte(path))
	return hex.EncodeToString(sum[:3])
}

// Abs makes a path absolute. It takes a relative one from Start, and "~/" from Home.
func (l Location) Abs(path string) string {
	path = fsutil.Native(path)
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok && l.Home != "" {
		return filepath.Join(l.Home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(l.Start, path)
}

// Join returns the full path of a slash-separated path in the workspace.
func (l Location) Join(path string) string { return filepath.Join(l.Root, filepath.FromSlash(path)) }

// Relative returns a path as seen from the workspace's top, with slashes, and reports whether it lies inside.
func (l Location) Relative(path string) (relative string, inside bool) {
	return fsutil.Inside(l.Root, path)
}

// IsRoot reports whether a path, which may come from a snapshot, leads to Root.
func (l Location) IsRoot(path string) bool {
	// Looking such a path up could reach a network share.
	path = fsutil.Native(path)
	if strings.HasPrefix(filepath.ToSlash(path), "//") {
		return path == l.Root
	}
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		return false
	}
	dir, err := RealDir(l.Abs(path))
	return err == nil && dir == l.Root
}

// ThroughRoot rewrites an absolute path that reaches the workspace in another spelling or through
// a link, as one under /tmp does on macOS, so that it starts with Root. It returns any other path as it is.
func (l Location) ThroughRoot(path string) string {
	full := filepath.Clean(fsutil.Native(path))
	if _, inside := l.Relative(path); inside || !filepath.IsAbs(full) {
		return path
	}
	for dir := full; !isTop(dir); dir = filepath.Dir(dir) {
		if l.IsRoot(dir) {
			return filepath.Join(l.Root, strings.TrimPrefix(full, dir))
		}
	}
	return path
}

// isTop reports whether dir is the root of its file system.
func isTop(dir string) bool { return dir == filepath.Dir(dir) }

// RealDir returns the absolute path of a folder, with links resolved, as the disk spells it.
// The empty path stands for the current folder.
func RealDir(dir string) (string, error) {
	dir, err := filepath.Abs(fsutil.Native(dir))
	if err != nil {
		return "", err
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}

	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return fsutil.OnDisk(dir), nil
}

// StoreOf returns the path of a workspace's store.
func StoreOf(root string) string {
	return filepath.Join(root, filepath.FromSlash(protocol.StoreDir))
}

// RootOf returns the workspace whose store is dir. It reports false if dir is not named like a store.
func RootOf(dir string) (root string, ok bool) {
	root = filepath.Dir(filepath.Dir(dir))
	return root, StoreOf(root) == dir
}
