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
	"github.com/handoff/handoff/pkg/internal/lists"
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

// holds reports whether a folder that a log names is, or was, in the workspace.
func (s Scope) holds(dir string) bool { return inWorkspace(s.Root, dir) || s.formerRootOf(dir) != "" }

// formerRootOf returns the former root that a folder lies in, or "".
func (s Scope) formerRootOf(dir string) string {
	return lists.Find(s.FormerRoots, func(root string) bool { return isInside(root, dir) })
}

// SiblingOf returns the other worktree that a folder lies in, or "".
func (s Scope) SiblingOf(dir string) string {
	return lists.Find(s.Siblings, func(root string) bool { return inWorkspace(root, dir) })
}

// admits reports whether a conversation started in the workspace, has moved there from
// another worktree, or started above it and has edited it.
func (s Scope) admits(ctx context.Context, log Log) (bool, error) {
	if s.holds(log.Dir) {
		return true, nil
	}
	if s.SiblingOf(log.Dir) != "" {
		if ending, err := log.Ending(ctx); err != nil || s.holds(ending.Dir) {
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

	for ; !isSameFile(dir, rootInfo); dir = filepath.Dir(dir) {
		// A folder that cannot be looked into hides no conversation.
		hasGit, _ := fsutil.Exists(filepath.Join(dir, ".git"))
		hasStore, _ := fsutil.Exists(filepath.Join(dir, protocol.StoreDir))
		if hasGit || hasStore || dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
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
		return lists.Find(parentsOf(root), func(parent string) bool { return slug(parent) == want })
	}

	found := dirsWithSlug(filepath.Dir(root), want)
	isNeighbour := func(dir string) bool { return !isInside(root, dir) }
	if len(found) == 0 || slices.ContainsFunc(found, isNeighbour) {
		return ""
	}
	return found[0]
}

// dirsWithSlug returns the folders at any depth below dir whose paths have the wanted slug.
func dirsWithSlug(dir, want string) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch child := filepath.Join(dir, entry.Name()); {
		case entry.IsDir() && slug(child) == want:
			found = append(found, child)
		case entry.IsDir() && strings.HasPrefix(want, slug(child)+"-"):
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

// isAbove reports whether the workspace lies somewhere below a folder that a log names.
func (s Scope) isAbove(dir string) bool {
	dir = fsutil.Native(dir)
	info, err := os.Stat(dir)
	isDir := func(parent string) bool { return isSameFile(parent, info) }
	return err == nil && filepath.IsAbs(dir) && slices.ContainsFunc(parentsOf(s.Root), isDir)
}

func isSameFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
}

// parentsOf returns the folders above a path, the nearest first.
func parentsOf(path string) (parents []string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		parents = append(parents, filepath.Dir(path))
	}
	return parents
}

// isEditedBy reports whether the end of a log has an edit of a file in the workspace.
func (s Scope) isEditedBy(ctx context.Context, log Log) (isEdited bool, _ error) {
	const maxSearchedBytes = 16 << 20

	f, src := log.open(ctx, maxConvertedBytes)
	defer src.close()

	from := max(src.size-maxSearchedBytes, 0)
	if f.needsStart {
		from = 0
	}
	// Most such logs are about other projects. BenchmarkFindBesideLogsFromAbove needs them to go unparsed.
	if !src.namesFolder(ctx, from, filepath.Base(s.Root)) {
		return false, src.err
	}

	dir := log.Dir
	f.scan(ctx, src, from, nil, func(e Event) {
		switch {
		case e.Kind == Moved:
			dir = e.Text
		case e.Kind == Edit && !isEdited:
			isEdited = inWorkspace(s.Root, filepath.Dir(pathFrom(pathFrom(dir, e.Dir), e.Text)))
		}
	})
	return isEdited, src.err
}

// namesFolder reports whether a line at or after the offset from may hold a path through a folder of that name.
func (s *source) namesFolder(ctx context.Context, from int64, name string) bool {
	for l := range s.forward(ctx, from) {
		if containsAny(l.text, name+"/", name+`\\`, name+`"`) {
			return true
		}
	}
	return false
}

// pathFrom returns a path of a log as it is if that is absolute, and else as seen from dir.
func pathFrom(dir, path string) string {
	if path = fsutil.Native(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(fsutil.Native(dir), path)
}

// isInside reports whether a path of a log, as it is written, is folder or lies below it.
func isInside(folder, path string) bool {
	_, ok := fsutil.Inside(folder, fsutil.Native(path))
	return ok
}
