package changes

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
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
	at := slices.IndexFunc(s.Members, func(v *git.View) bool { return v.Path == path })
	if at < 0 {
		return nil
	}
	return s.Members[at]
}

// ViewOf returns the repository that a file lies in. A member's own folder lies in the one around it.
func (s *Survey) ViewOf(name string) *git.View {
	for _, member := range slices.Backward(s.Members) {
		if name != member.Path && fsutil.Within(name, member.Path) {
			return member
		}
	}
	return s.Own
}

// Find returns a file's uncommitted change, and false if it has none or git cannot tell.
func (s *Survey) Find(name string) (git.Entry, bool) {
	status := s.ViewOf(name).State
	if status == nil {
		return git.Entry{}, false
	}
	return status.Find(name)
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
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for view, names := range byView {
		group.Go(func() error {
			found, err := view.Conversions(ctx, names)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(all, found)
			return err
		})
	}
	return all, group.Wait()
}

// Ignores reports whether git is known to ignore what is at a path.
func (s *Survey) Ignores(name string) bool {
	status := s.ViewOf(name).State
	for ; status != nil && name != path.Dir(name); name = path.Dir(name) {
		if _, isIgnored := slices.BinarySearch(status.Ignored, name); isIgnored {
			return true
		}
	}
	return false
}

// HasFilter reports whether the repository that a file lies in is set up to run a filter.
func (s *Survey) HasFilter(name string, filter git.Conversion) bool {
	status := s.ViewOf(name).State
	return status != nil && status.Settings.HasFilter(filter)
}

// IsSubmodule reports whether an index has a submodule at this path, checked out or not.
func (s *Survey) IsSubmodule(path string) bool {
	status := s.ViewOf(path).State
	return status != nil && slices.Contains(status.Submodules, path)
}

// Unseen lists all that no status covers.
func (s *Survey) Unseen() []git.Unseen {
	unseen := slices.Clone(s.LeftOut)
	for _, view := range s.Views() {
		switch {
		case view.State != nil:
			unseen = append(unseen, view.State.Unseen...)
			unseen = append(unseen, view.State.Undecided()...)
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
		head.Sparse = Sum([]byte(strings.Join(status.NotCheckedOut, "\x00")))
	}
	return head
}
