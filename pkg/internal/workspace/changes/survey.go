package changes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
)

// Survey is a workspace as it is now: its files, and what git says of them.
type Survey struct {
	Tree *Tree
	// Own is the workspace's repository or, for a plain folder that has members, its loose files.
	Own *git.View
	// Members are the other repositories, sorted by path.
	Members []*git.View
	// LeftOut are the repositories that are not members, as they are too many, too deep or behind a link.
	LeftOut []git.Unseen
	// IsPlain says that Own is no repository.
	IsPlain bool

	// respellings are those that have been settled, by their new names.
	respellings map[string]Respelling
}

// NewSurvey returns the survey of a workspace without members.
func NewSurvey(root *os.Root, own *git.View) *Survey {
	s := &Survey{Own: own, respellings: map[string]Respelling{}}
	s.Tree = NewTree(root, func(name string) git.Format { return s.ViewOf(name).Format() })
	return s
}

// Views returns the own repository, and then the members.
func (s *Survey) Views() []*git.View { return append([]*git.View{s.Own}, s.Members...) }

// Member returns the member at exactly this path, or nil.
func (s *Survey) Member(path string) *git.View {
	return lists.Find(s.Members, func(v *git.View) bool { return v.Path == path })
}

// ViewOf returns the repository that a file lies in.
func (s *Survey) ViewOf(name string) *git.View {
	return RepoAround(name, s.Own, s.Members, func(v *git.View) string { return v.Path })
}

// RepoAround returns the innermost of the sorted members that a file lies in, or else the workspace's own
// repository. A member's own folder lies in the one around it.
func RepoAround[Repo any](name string, own Repo, members []Repo, folderOf func(Repo) string) Repo {
	for _, member := range slices.Backward(members) {
		if folder := folderOf(member); name != folder && fsutil.Within(name, folder) {
			return member
		}
	}
	return own
}

// statusOf returns the status of the repository that a file lies in. If git cannot tell, it lists nothing.
func (s *Survey) statusOf(name string) *git.Status {
	return cmp.Or(s.ViewOf(name).State, &git.Status{LacksLinks: runtime.GOOS == "windows"})
}

// Find returns a file's uncommitted change, and false if it has none or git cannot tell.
func (s *Survey) Find(name string) (git.Entry, bool) { return s.statusOf(name).Find(name) }

// HasFilter reports whether the repository that a file lies in is set up to run a filter.
func (s *Survey) HasFilter(name string, filter git.Conversion) bool {
	return s.statusOf(name).Settings.HasFilter(filter)
}

// IsSubmodule reports whether an index has a submodule at this path, checked out or not.
func (s *Survey) IsSubmodule(path string) bool {
	return slices.Contains(s.statusOf(path).Submodules, path)
}

// IsTracked reports whether an index is known to have a file.
func (s *Survey) IsTracked(ctx context.Context, name string) bool {
	tracked, _ := s.ViewOf(name).Tracked(ctx)
	_, found := slices.BinarySearch(tracked, name)
	return found
}

// Ignores reports whether git is known to ignore what is at a path.
func (s *Survey) Ignores(name string) bool {
	for ignored := s.statusOf(name).Ignored; name != path.Dir(name); name = path.Dir(name) {
		if _, isIgnored := slices.BinarySearch(ignored, name); isIgnored {
			return true
		}
	}
	return false
}

// Conversions returns, for each of the paths that has one, what git does to its content as it stores it.
func (s *Survey) Conversions(ctx context.Context, paths []string) (map[string]git.Conversion, error) {
	byView := map[*git.View][]string{}
	for _, name := range paths {
		if view := s.ViewOf(name); view.State != nil && Confined(name) {
			byView[view] = append(byView[view], name)
		}
	}

	all := map[string]git.Conversion{}
	var mu sync.Mutex
	return all, SideBySide(slices.Collect(maps.Keys(byView)), func(view *git.View) error {
		found, err := view.Conversions(ctx, byView[view])
		mu.Lock()
		defer mu.Unlock()
		maps.Copy(all, found)
		return err
	})
}

// Unseen lists all that no status covers, and the entries that are listed only because they may have changes.
func (s *Survey) Unseen() []git.Unseen {
	const whyUndecided = "may or may not have edits, which only converting it as git does would tell"

	unseen := slices.Clone(s.LeftOut)
	for _, view := range s.Views() {
		switch {
		case view.State != nil:
			unseen = append(unseen, view.State.Unseen...)
			for _, e := range lists.Filter(view.State.Entries, func(e git.Entry) bool { return e.Undecided }) {
				unseen = append(unseen, git.Unseen{Path: e.Path, Why: whyUndecided})
			}
		case !view.IsOwn():
			why := fmt.Sprintf("is a repository that cannot be read (%v)", view.Err)
			unseen = append(unseen, git.Unseen{Path: view.Path, Why: why})
		}
	}
	return unseen
}

// IsDirty reports whether `git status` would list anything in a repository, outside .agent.
// Agents keep files of their own there, which are not the user's work.
func (s *Survey) IsDirty(view *git.View) bool {
	if view.State == nil {
		return false
	}
	isWork := func(e git.Entry) bool { return e.GitLists() && !fsutil.Within(view.Local(e.Path), ".agent") }
	isDirtySubmodule := func(path string) bool {
		member := s.Member(path)
		return member != nil && s.IsDirty(member)
	}
	return slices.ContainsFunc(view.State.Entries, isWork) ||
		slices.ContainsFunc(view.State.Submodules, isDirtySubmodule)
}

// HeadOf returns where a repository whose status was read stands.
func HeadOf(view *git.View) Head {
	status := view.State
	head := Head{
		Branch:    status.Branch,
		Commit:    status.Commit,
		Operation: status.Operation.Name,
		Origin:    status.Operation.Origin,
		Autostash: status.Operation.Autostash,
	}
	if len(status.NotCheckedOut) > 0 {
		head.Sparse = fsutil.Sum([]byte(strings.Join(status.NotCheckedOut, "\x00")))
	}
	return head
}

// Respelling is a rename from one twin to the other. Twins are names that git tells apart, and that
// the disk takes for one.
type Respelling struct {
	Old, New string
	// IsOnDisk says that the file is there under its new name, and IsInIndex that git has that too.
	IsOnDisk, IsInIndex bool
}

// findRespellings pairs each name that is not removed with a removed one that leads to the same file.
func (t *Tree) findRespellings(names []string, isRemoved func(i int) bool) (found []Respelling) {
	removed := map[string]string{}
	for i, name := range names {
		if isRemoved(i) {
			removed[fsutil.Fold(name)] = name
		}
	}
	for i, name := range names {
		old, isTwin := removed[fsutil.Fold(name)]
		areThere := isTwin && !isRemoved(i) && t.Look(old).HasBytes() && t.Look(name).HasBytes()
		if areThere && t.disk.Spell(old) == t.disk.Spell(name) {
			found = append(found, Respelling{Old: old, New: name})
		}
	}
	return found
}

// hide makes a name count as absent, because the file that it leads to is its twin's.
func (t *Tree) hide(name string) { t.looked[name] = Content{Kind: Absent} }

// SettleRespellings finds those of some recorded work, and makes the tree see each file under
// one name: the new one if the disk or the index has that, and else the old one.
func (s *Survey) SettleRespellings(ctx context.Context, files []File) (settled []Respelling) {
	for _, r := range s.Tree.findRespellings(Names(files), func(i int) bool { return files[i].Kind == Absent }) {
		r.IsInIndex = s.IsTracked(ctx, r.New)
		r.IsOnDisk = r.IsInIndex || s.Tree.disk.Spell(r.New) == r.New
		if r.IsOnDisk {
			s.Tree.hide(r.Old)
		} else {
			s.Tree.hide(r.New)
		}
		s.respellings[r.New] = r
	}

	for _, f := range files {
		if r, found := s.respellings[f.Name()]; found && f.Kind != Absent {
			settled = append(settled, r)
		}
	}
	return settled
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
	case f.Kind == Link && s.statusOf(name).LacksLinks:
		return "it is a link, and git makes none here (core.symlinks)"
	case !s.Tree.Look(name).HasBytes():
		return ""
	}

	holder := s.Tree.disk.Spell(name)
	twin := state.Find(holder)
	if holder != name && ((twin != nil && twin.HasBytes()) || (twin == nil && s.IsTracked(ctx, holder))) {
		return whyTwin(holder)
	}
	return ""
}

func whyTwin(holder string) string { return "this disk takes its name for " + message.Code(holder) }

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

// StageCommand returns, as code in a message, the shell line that gives the index a respelling.
func (s *Survey) StageCommand(r Respelling) string {
	view := s.ViewOf(r.New)
	return view.Suggest("mv -f -- %s %s", message.Arg(view.Local(r.Old)), message.Arg(view.Local(r.New)))
}
