package logs

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handoff/handoff/pkg/internal/client/shell"
	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/protocol"
)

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
		roots: []string{filepath.ToSlash(scope.Root)},
		dir:   shell.Join("", cmp.Or(dir, scope.Root)),
		disk:  fsutil.NewDisk(os.DirFS(scope.Root)),
	}
	for _, sibling := range scope.Siblings {
		p.siblings = append(p.siblings, filepath.ToSlash(sibling))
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
