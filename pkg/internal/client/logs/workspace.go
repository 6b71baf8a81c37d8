package logs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

// Scope says which conversations are a workspace's.
type Scope struct {
	Root string
	// FormerRoots are where the workspace is known to have been before it was renamed.
	FormerRoots []string
	// Siblings are its folders in the repository's other worktrees.
	Siblings []string
}

// Holds reports whether a folder that a log names is, or was, in the workspace.
func (s Scope) Holds(dir string) bool { return inWorkspace(s.Root, dir) || s.FormerRootOf(dir) != "" }

// FormerRootOf returns the former root that a folder lies in, or "".
func (s Scope) FormerRootOf(dir string) string {
	return firstMatch(s.FormerRoots, func(root string) bool { return isInside(root, dir) })
}

// SiblingOf returns the other worktree that a folder lies in, or "".
func (s Scope) SiblingOf(dir string) string {
	return firstMatch(s.Siblings, func(root string) bool { return inWorkspace(root, dir) })
}

func firstMatch(roots []string, matches func(string) bool) string {
	if at := slices.IndexFunc(roots, matches); at >= 0 {
		return roots[at]
	}
	return ""
}

// admits reports whether a conversation started in the workspace, has moved there from
// another worktree, or started above it and has edited it.
func (s Scope) admits(ctx context.Context, log Log) (bool, error) {
	if s.Holds(log.Dir) {
		return true, nil
	}
	if s.SiblingOf(log.Dir) != "" {
		if ending, err := log.Ending(ctx); err != nil || s.Holds(ending.Dir) {
			return err == nil, err
		}
	}
	if s.isAbove(log.Dir) {
		return s.isEditedBy(ctx, log)
	}
	return false, nil
}

// inWorkspace reports whether a conversation started in dir is one of the
// workspace root. A repository or store in between makes it another workspace's.
func inWorkspace(root, dir string) bool {
	dir = fsutil.Native(dir)
	rootInfo, err := os.Stat(root)
	if err != nil || !filepath.IsAbs(dir) {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}

	for {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, rootInfo) {
			return true
		}
		parent := filepath.Dir(dir)
		if parent == dir || isWorkspaceRoot(dir) {
			return false
		}
		dir = parent
	}
}

func isWorkspaceRoot(dir string) bool {
	return exists(filepath.Join(dir, ".git")) || exists(filepath.Join(dir, protocol.StoreDir))
}

// dirOfFolderName is a format's findDir for logs in a folder that is named after the project.
func dirOfFolderName(_ gjson.Result, path, root string) string {
	return dirOfSlug(filepath.Base(filepath.Dir(path)), root)
}

// dirOfSlug returns the workspace root, the subfolder or the folder above that a client's
// name for a project stands for, or "" if it stands for none. The slug of app/web is also
// that of a neighbour app-web, so a subfolder counts only if no such neighbour exists.
func dirOfSlug(project, root string) string {
	want := slug(project)
	if want == slug(root) {
		return root
	}
	if !strings.HasPrefix(want, slug(root)+"-") {
		return firstMatch(parentsOf(root), func(parent string) bool { return slug(parent) == want })
	}

	found := dirsWithSlug(filepath.Dir(root), want)
	isNeighbour := func(dir string) bool { return !isInside(root, dir) }
	if len(found) == 0 || slices.ContainsFunc(found, isNeighbour) {
		return ""
	}
	return found[0]
}

// dirsWithSlug returns the folders at any depth below dir whose paths have the wanted slug.
func dirsWithSlug(dir, want string) []string {
	var found []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}

		child := filepath.Join(dir, entry.Name())
		switch {
		case slug(child) == want:
			found = append(found, child)
		case strings.HasPrefix(want, slug(child)+"-"):
			found = append(found, dirsWithSlug(child, want)...)
		}
	}
	return found
}

// slug returns the words of a path in lower case, joined by hyphens. Clients
// name a project's folder in some such way, and this evens out their differences.
func slug(path string) string {
	isSeparator := func(r rune) bool { return r <= unicode.MaxASCII && !isAlnum(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(path), isSeparator), "-")
}
