package changes

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
)

// This file is about twins: names that git tells apart, and that the disk takes for one.

// Respelling is a rename from one twin to the other.
type Respelling struct {
	Old, New string
	// IsOnDisk says that the file is there under its new name, and IsInIndex that git has that too.
	IsOnDisk, IsInIndex bool
}

// findRespellings pairs each of the kept names with a removed one that leads to the same file.
func (t *Tree) findRespellings(removed, kept []string) (found []Respelling) {
	if len(removed) == 0 {
		return nil
	}
	byFold := map[string]string{}
	for _, name := range removed {
		byFold[fsutil.Fold(name)] = name
	}
	for _, name := range kept {
		if old, isTwin := byFold[fsutil.Fold(name)]; isTwin && t.isSameFile(old, name) {
			found = append(found, Respelling{Old: old, New: name})
		}
	}
	return found
}

func (t *Tree) isSameFile(a, b string) bool {
	areThere := t.Look(a).HasBytes() && t.Look(b).HasBytes()
	return areThere && t.disk.Spell(a) == t.disk.Spell(b)
}

// hide makes a name count as absent, because the file that it leads to is its twin's.
func (t *Tree) hide(name string) { t.looked[name] = &Content{Kind: Absent} }

// hideOldNames settles the respellings that git lists: the file is that of the name which the index has.
func (t *Tree) hideOldNames(entries []git.Entry) {
	var removed, kept []string
	for _, e := range entries {
		if ignored(e) {
			removed = append(removed, e.Path)
		} else {
			kept = append(kept, e.Path)
		}
	}
	for _, r := range t.findRespellings(removed, kept) {
		t.hide(r.Old)
	}
}

// SettleRespellings finds those of some recorded work, and makes the tree see each file under
// one name: the new one if the disk or the index has that, and else the old one.
func (s *Survey) SettleRespellings(ctx context.Context, files []File) []Respelling {
	var removed, kept []string
	for i := range files {
		if files[i].Kind == Absent {
			removed = append(removed, files[i].Name())
		} else {
			kept = append(kept, files[i].Name())
		}
	}

	for _, r := range s.Tree.findRespellings(removed, kept) {
		r.IsInIndex = s.isTracked(ctx, r.New)
		r.IsOnDisk = r.IsInIndex || s.Tree.disk.Spell(r.New) == r.New
		if r.IsOnDisk {
			s.Tree.hide(r.Old)
		} else {
			s.Tree.hide(r.New)
		}
		s.respellings[r.New] = r
	}

	var settled []Respelling
	for _, name := range kept {
		if r, found := s.respellings[name]; found {
			settled = append(settled, r)
		}
	}
	return settled
}

func (s *Survey) isTracked(ctx context.Context, name string) bool {
	tracked, _ := s.ViewOf(name).Tracked(ctx)
	_, found := slices.BinarySearch(tracked, name)
	return found
}

// WhyUnplaceable says why a file of a state's work cannot be at its path on this system, as a
// clause. It returns "" if it can.
func (s *Survey) WhyUnplaceable(ctx context.Context, state *State, f File) string {
	name := f.Name()
	switch {
	case !f.HasBytes():
		return ""
	case !isAllowedName(name):
		return "this system does not allow its name"
	case f.Kind == Link && s.lacksLinks(name):
		return "it is a link, and git makes none here (core.symlinks)"
	case !s.Tree.Look(name).HasBytes():
		return ""
	}

	holder := s.Tree.disk.Spell(name)
	twin := state.Find(holder)
	isHeld := (twin != nil && twin.HasBytes()) || (twin == nil && holder != name && s.isTracked(ctx, holder))
	if holder != name && isHeld {
		return whyTwin(holder)
	}
	return ""
}

func whyTwin(holder string) string { return "this disk takes its name for " + message.Code(holder) }

func (s *Survey) lacksLinks(name string) bool {
	if status := s.ViewOf(name).State; status != nil {
		return status.LacksLinks
	}
	return runtime.GOOS == "windows"
}

// twinKey gives one spelling to the names that the workspace's disk takes for one.
func (t *Tree) twinKey(name string) string {
	switch {
	case !t.disk.IgnoresCase():
		return name
	case runtime.GOOS == "windows": // it tells Unicode's forms apart
		return strings.ToLower(name)
	}
	return fsutil.Fold(name)
}

// respellFolders gives the folders on the way to a file the spelling that they have in its name.
// A disk may refuse that, and then the file is still found.
func respellFolders(root *os.Root, name string) {
	dir := path.Dir(name)
	if dir == "." {
		return
	}
	respellFolders(root, dir)

	if onDisk := fsutil.NewDisk(root.FS()).Spell(dir); path.Base(onDisk) != path.Base(dir) {
		removeEmpty(root, onDisk)
		_ = root.Rename(filepath.FromSlash(onDisk), filepath.FromSlash(dir))
	}
}

// StageCommand returns, as code in a message, the shell line that gives the index a respelling.
func (s *Survey) StageCommand(r Respelling) string {
	view := s.ViewOf(r.New)
	return view.Suggest("mv -f -- %s %s", message.Arg(view.Local(r.Old)), message.Arg(view.Local(r.New)))
}
