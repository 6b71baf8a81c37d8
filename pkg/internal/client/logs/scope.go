package logs

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/client/shell"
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
		if hasGit || hasStore || fsutil.IsTop(dir) {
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
	if !strings.HasPrefix(want, slug(root)+"-") {
		return lists.Find(fsutil.Upward(root), func(dir string) bool { return slug(dir) == want })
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
	return err == nil && filepath.IsAbs(dir) && slices.ContainsFunc(fsutil.Upward(s.Root)[1:], isDir)
}

func isSameFile(path string, file os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, file)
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
			file := fsutil.Abs(e.Text, fsutil.Abs(e.Dir, dir, ""), "")
			isEdited = inWorkspace(s.Root, filepath.Dir(file))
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

// isInside reports whether a path of a log, as it is written, is folder or lies below it.
func isInside(folder, path string) bool {
	_, ok := fsutil.Inside(folder, fsutil.Native(path))
	return ok
}

// maxPath is the length of the longest text that is taken for a path.
const maxPath = 1024

// Place turns the paths of one log into those of a workspace. It follows the
// conversation from folder to folder.
type Place struct {
	// roots are the names that the log may know the workspace by, and dir is where the
	// conversation is. These and the siblings have slashes.
	roots, siblings []string
	dir             string
	disk            *fsutil.Disk
}

// NewPlace takes the folder that the conversation started in. If that is not on this
// machine, it stands for the workspace.
func NewPlace(scope Scope, dir string) *Place {
	p := &Place{
		roots:    []string{filepath.ToSlash(scope.Root)},
		siblings: lists.Map(scope.Siblings, filepath.ToSlash),
		dir:      shell.Join("", cmp.Or(dir, scope.Root)),
		disk:     fsutil.NewDisk(os.DirFS(scope.Root)),
	}

	resolved, err := filepath.EvalSymlinks(fsutil.Native(dir))
	former := scope.formerRootOf(dir)
	switch _, isInside := p.relative(p.dir); {
	case isInside:
	case former != "":
		p.roots = append(p.roots, filepath.ToSlash(former))
	case err != nil:
		p.roots = append(p.roots, p.dir)
	default:
		// The client may know the workspace by a path that holds a link, or is spelled otherwise.
		if below, ok := p.relative(filepath.ToSlash(fsutil.OnDisk(resolved))); ok {
			p.roots = append(p.roots, withoutEnd(p.dir, below))
		}
	}
	return p
}

// withoutEnd cuts a relative path from the end of a folder's, in whatever spelling that has it.
func withoutEnd(dir, end string) string {
	for root := dir; root != path.Dir(root); root = path.Dir(root) {
		if fsutil.Fold(path.Join(root, end)) == fsutil.Fold(dir) {
			return root
		}
	}
	return dir
}

// relative returns an absolute path as seen from the workspace's top, if it lies inside
// and not in a worktree that does.
func (p *Place) relative(name string) (string, bool) {
	for _, root := range p.roots {
		isInNested := func(sibling string) bool { return isWithin(name, sibling) && isWithin(sibling, root) }
		if below, ok := fsutil.Below(root, name); ok && !slices.ContainsFunc(p.siblings, isInNested) {
			return below, true
		}
	}
	return "", false
}

func isWithin(name, dir string) bool {
	_, isInside := fsutil.Below(dir, name)
	return isInside
}

// resolve returns a path that an event names, as seen from the workspace's top or, if it lies
// outside, as an absolute one.
func (p *Place) resolve(e Event, name string) (_ string, isInside bool) {
	name = shell.Join(shell.Join(p.dir, e.Dir), name)
	if rel, ok := p.relative(name); ok {
		return rel, true
	}
	return name, false
}

// Follow takes the next event into account, and returns the commands of a Command with
// their folders resolved.
func (p *Place) Follow(e Event) (commands []shell.Command) {
	switch e.Kind {
	case Moved:
		p.dir = shell.Join("", e.Text)
	case Command:
		commands = shell.Parse(e.Text)
		for i := range commands {
			commands[i].Dir, _ = p.resolve(e, commands[i].Dir)
		}
	}
	return commands
}

// File is a file that an event has changed.
type File struct {
	// Path is as seen from the workspace's top or, if it lies outside, absolute.
	Path     string
	IsInside bool
}

// Edited returns the file of an Edit, unless that lies in the store or .git.
func (p *Place) Edited(e Event) (_ File, ok bool) {
	if e.Kind != Edit {
		return File{}, false
	}
	name, isInside := p.resolve(e, e.Text)
	if name == "." || len(name) > maxPath || isWithin(name, protocol.StoreDir) || isWithin(name, ".git") {
		return File{}, false
	}
	// Most names have only one spelling. BenchmarkRecover needs the disk not to be asked for those.
	if isInside && (p.disk.IgnoresCase() || utf8.RuneCountInString(name) < len(name)) {
		name = p.disk.Spell(name)
	}
	return File{Path: strings.Clone(name), IsInside: isInside}, true
}

// openedFolder returns the folder that one of an editor's folders in workspaceStorage is about. Of a
// workspace with several, it is the one that holds the workspace's file.
func openedFolder(storage string) string {
	workspace := readJSON(filepath.Join(storage, "workspace.json"))
	if file := pathOfURI(workspace.Get("workspace").Str); file != "" {
		return filepath.Dir(file)
	}
	return pathOfURI(workspace.Get("folder").Str)
}

// pathOfURI returns the path of a file URI, or "" for any other.
func pathOfURI(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	return pathOfURIPath(parsed.Path)
}

// pathOfURIPath drops the slash that a URI has before a drive.
func pathOfURIPath(path string) string {
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	return filepath.FromSlash(path)
}
