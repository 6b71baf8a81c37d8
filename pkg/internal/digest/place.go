package digest

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/shell"
	"github.com/handoff/handoff/pkg/internal/spelling"
	"github.com/handoff/handoff/pkg/internal/transcript"
	"github.com/handoff/handoff/protocol"
)

// maxPath is the length of the longest text that is taken for a path.
const maxPath = 1024

// place turns the paths of one log into those of a workspace. It follows the
// conversation from folder to folder.
type place struct {
	// roots are the names that the log may know the workspace by, and dir is where the
	// conversation is. These and the siblings have slashes.
	roots, siblings []string
	dir             string
	disk            *spelling.Disk
}

// newPlace takes the folder that the conversation started in. If that is not on this
// machine, it stands for the workspace.
func newPlace(scope transcript.Scope, dir string) *place {
	p := &place{
		roots: []string{filepath.ToSlash(scope.Root)},
		dir:   shell.Join("", cmp.Or(dir, scope.Root)),
		disk:  spelling.NewDisk(os.DirFS(scope.Root)),
	}
	for _, sibling := range scope.Siblings {
		p.siblings = append(p.siblings, filepath.ToSlash(sibling))
	}

	resolved, err := filepath.EvalSymlinks(spelling.Native(dir))
	former := scope.FormerRootOf(dir)
	switch _, isInside := p.relative(p.dir); {
	case isInside:
	case former != "":
		p.roots = append(p.roots, filepath.ToSlash(former))
	case err != nil:
		p.roots = append(p.roots, p.dir)
	default:
		// The client may know the workspace by a path that holds a link, or is spelled otherwise.
		if below, ok := p.relative(filepath.ToSlash(spelling.OnDisk(resolved))); ok {
			p.roots = append(p.roots, withoutEnd(p.dir, below))
		}
	}
	return p
}

// withoutEnd cuts a relative path from the end of a folder's, in whatever spelling that has it.
func withoutEnd(dir, end string) string {
	for root := dir; root != path.Dir(root); root = path.Dir(root) {
		if spelling.Fold(path.Join(root, end)) == spelling.Fold(dir) {
			return root
		}
	}
	return dir
}

// relative returns an absolute path as seen from the workspace's top, if it lies inside
// and not in a worktree that does.
func (p *place) relative(name string) (string, bool) {
	for _, root := range p.roots {
		isInNested := func(sibling string) bool { return isWithin(name, sibling) && isWithin(sibling, root) }
		if below, ok := spelling.Below(root, name); ok && !slices.ContainsFunc(p.siblings, isInNested) {
			return below, true
		}
	}
	return "", false
}

func isWithin(name, dir string) bool {
	_, isInside := spelling.Below(dir, name)
	return isInside
}

// resolve returns a path that an event names, as seen from the workspace's top or, if it lies
// outside, as an absolute one.
func (p *place) resolve(e transcript.Event, name string) (_ string, isInside bool) {
	name = shell.Join(shell.Join(p.dir, e.Dir), name)
	if rel, ok := p.relative(name); ok {
		return rel, true
	}
	return name, false
}

// follow takes the next event into account, and returns the commands of a Command with
// their folders resolved.
func (p *place) follow(e transcript.Event) (commands []shell.Command) {
	switch e.Kind {
	case transcript.Moved:
		p.dir = shell.Join("", e.Text)
	case transcript.Command:
		commands = shell.Parse(e.Text)
		for i := range commands {
			commands[i].Dir, _ = p.resolve(e, commands[i].Dir)
		}
	}
	return commands
}

// editedFile is a file that an event has changed.
type editedFile struct {
	path     string
	isInside bool
}

// edits returns the files that an Edit or a command line has changed, apart from those
// in the store or .git.
func (p *place) edits(e transcript.Event, commands []shell.Command) (files []editedFile) {
	add := func(name string, isInside bool) {
		isBookkeeping := isWithin(name, protocol.StoreDir) || isWithin(name, ".git")
		if name == "." || len(name) > maxPath || isBookkeeping {
			return
		}
		if isInside {
			name = p.disk.Spell(name)
		}
		files = append(files, editedFile{path: name, isInside: isInside})
	}

	if e.Kind == transcript.Edit && e.Text != "" {
		add(p.resolve(e, e.Text))
	}
	if e.Outcome == transcript.Refused || isLate(e) {
		return files
	}
	for _, command := range commands {
		for _, name := range command.Edits() {
			add(p.resolve(transcript.Event{Dir: shell.Join(p.roots[0], command.Dir)}, name))
		}
	}
	return files
}

// isLate reports whether an event gives the result of a call that was an event before.
func isLate(e transcript.Event) bool { return e.Job != "" && e.Outcome != transcript.Running }

// shorten takes the workspace's folder out of the paths in a text.
func (p *place) shorten(text string) string {
	for _, root := range p.roots {
		if len(root) > 1 {
			text = strings.ReplaceAll(text, root+"/", "")
		}
	}
	return text
}
