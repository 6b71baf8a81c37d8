package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

const (
	// maxMemberDepth is how many levels down a plain folder's members may be.
	maxMemberDepth = 3
	// maxSearchedFolders bounds the search for a plain folder's first member.
	maxSearchedFolders = 5000
)

// Survey reads the status of every repository of the workspace, the members side by side.
// Only the first call does.
func (c *Checkout) Survey(ctx context.Context) *changes.Survey {
	s := &c.surveyor
	c.surveyed.Do(func() {
		// The copy has its own status, so that those who ask only for the repository need not wait.
		s.Survey = changes.NewSurvey(c.Files, new(*c.own))
		if errors.Is(c.own.Err, git.ErrNoRepository) && s.holdsRepository(c.Files.FS()) {
			s.Own = git.OpenFolder(s.at.Root, ".", s.engine)
			s.IsPlain = true
		}
		s.explore(ctx, s.Own)
	})
	return s.Survey
}

// SurveyWith is [Checkout.Survey] with the repositories at these paths too, if they are there and were
// not found, as git ignores a folder above them.
func (c *Checkout) SurveyWith(ctx context.Context, paths []string) *changes.Survey {
	survey := c.Survey(ctx)
	for _, path := range slices.Sorted(slices.Values(paths)) {
		c.surveyor.addIgnored(ctx, path)
	}
	return survey
}

// AddRepositoriesAround makes members of the repositories that some paths lie in, below a folder that
// git ignores. It reports whether there were any.
func (c *Checkout) AddRepositoriesAround(ctx context.Context, files []string) bool {
	survey := c.Survey(ctx)
	before := len(survey.Members)
	for _, file := range files {
		for dir := file; survey.Ignores(dir) && len(survey.Members) < changes.MaxMembers; dir = path.Dir(dir) {
			if c.surveyor.hasGitFolder(dir) {
				c.surveyor.addIgnored(ctx, dir)
			}
		}
	}
	return len(survey.Members) > before
}

// surveyor finds a workspace's repositories, and adds them to its survey.
type surveyor struct {
	*changes.Survey
	at     Location
	engine string
}

func (s *surveyor) addIgnored(ctx context.Context, path string) {
	if s.Member(path) != nil || !s.Tree.IsFolder(path) {
		return
	}
	view := git.OpenMember(s.at.Root, path, s.engine)
	if errors.Is(view.Err, git.ErrNoRepository) || isOtherWorktree(view, s.ViewOf(path), s.Views()) {
		return
	}
	view.IsIgnored = true
	s.LeftOut = slices.DeleteFunc(s.LeftOut, func(u git.Unseen) bool { return u.Path == path })
	s.explore(ctx, view)
}

// hasGitFolder is false also for a folder that cannot be entered, such as a database's. It is asked only
// of what git ignores.
func (s *surveyor) hasGitFolder(dir string) bool { return exists(s.at.Join(dir + "/.git")) }

// leaveOut notes a repository that is no member. The formatted text says why.
func (s *surveyor) leaveOut(path, format string, args ...any) {
	s.LeftOut = append(s.LeftOut, git.Unseen{Path: path, Why: fmt.Sprintf(format, args...)})
}

// explore reads the status of a repository and, level by level, those of the repositories below it. All
// but the workspace's own become members.
func (s *surveyor) explore(ctx context.Context, top *git.View) {
	var explored []*git.View
	for level := []*git.View{top}; len(level) > 0; {
		loadAll(ctx, level)
		s.Members = slices.DeleteFunc(append(s.Members, level...), (*git.View).IsOwn)
		slices.SortFunc(s.Members, func(a, b *git.View) int { return strings.Compare(a.Path, b.Path) })

		var next []*git.View
		for _, view := range level {
			if view.State != nil {
				explored = append(explored, view)
				next = append(next, s.membersIn(ctx, view)...)
			}
		}
		level = s.admit(next)
	}

	for _, view := range explored {
		s.dropNonWork(view)
		s.addLinkedRepositories(ctx, view)
	}
}

// holdsRepository reports whether a plain folder has a repository in reach. The home folder
// and the file system's root are not searched, as their loose files are nobody's work.
func (s *surveyor) holdsRepository(files fs.FS) bool {
	if s.at.Root == s.at.Home || fsutil.IsTop(s.at.Root) {
		return false
	}

	folders := []string{"."}
	for i := 0; i < min(len(folders), maxSearchedFolders); i++ {
		entries, _ := fs.ReadDir(files, folders[i])
		for _, entry := range entries {
			if entry.Name() == ".git" {
				return true
			}
			if below := path.Join(folders[i], entry.Name()); entry.IsDir() && depthOf(below) <= maxMemberDepth {
				folders = append(folders, below)
			}
		}
	}
	return false
}

func depthOf(path string) int { return strings.Count(path, "/") + 1 }

// membersIn opens the repositories that lie directly in one whose status was read. Those that git
// ignores come last, so that the limit leaves them out first.
func (s *surveyor) membersIn(ctx context.Context, view *git.View) (members []*git.View) {
	nested := lists.Filter(view.State.Entries, func(e git.Entry) bool { return e.Nested })
	paths := slices.Concat(view.State.Submodules, git.PathsOf(nested))
	ignored := ignoredWhere(view, s.hasGitFolder)

	for _, path := range append(lists.SortedSet(paths), ignored...) {
		if !s.Tree.IsFolder(path) || s.Member(path) != nil {
			continue
		}
		member := git.OpenMember(s.at.Root, path, s.engine)
		if errors.Is(member.Err, git.ErrNoRepository) {
			s.addLooseFiles(ctx, view.State, path)
			continue
		}
		member.IsIgnored = view.IsIgnored || slices.Contains(ignored, path)
		members = append(members, member)
	}
	return members
}

// addLooseFiles lists, as untracked, the files in the folder of a submodule that is not
// checked out. Git does not look there.
func (s *surveyor) addLooseFiles(ctx context.Context, status *git.Status, folder string) {
	if entry, listed := status.Find(folder); listed && entry.Index.Mode != git.Submodule {
		return
	}
	loose := git.OpenFolder(s.at.Root, folder, s.engine)
	loose.Load(ctx)
	if loose.Err != nil {
		why := fmt.Sprintf("cannot be read (%v)", loose.Err)
		status.Unseen = append(status.Unseen, git.Unseen{Path: folder, Why: why})
		return
	}
	status.Unseen = append(status.Unseen, loose.State.Unseen...)
	status.Entries = append(status.Entries, loose.State.Entries...)
	slices.SortFunc(status.Entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
}

// admit returns the repositories that become members. It notes those that a limit leaves out,
// and takes another worktree of a known repository out of the status, as that is not this work.
func (s *surveyor) admit(found []*git.View) (admitted []*git.View) {
	known := slices.Concat(s.Views(), found)
	for _, view := range found {
		around := s.ViewOf(view.Path)
		switch {
		case isOtherWorktree(view, around, known):
			isView := func(e git.Entry) bool { return e.Path == view.Path }
			around.State.Entries = slices.DeleteFunc(around.State.Entries, isView)
		case s.IsPlain && around.IsOwn() && depthOf(view.Path) > maxMemberDepth:
			s.leaveOut(view.Path, "is a repository that lies more than %d levels down", maxMemberDepth)
		case len(s.Members)+len(admitted) >= changes.MaxMembers:
			s.leaveOut(view.Path, "is a repository past the limit of %d", changes.MaxMembers)
		default:
			admitted = append(admitted, view)
		}
	}
	return admitted
}

// isOtherWorktree reports whether a view is a worktree of the repository around it, or a
// linked one of any that is known.
func isOtherWorktree(view, around *git.View, known []*git.View) bool {
	return view.Repo != nil && slices.ContainsFunc(known, func(other *git.View) bool {
		isSameRepository := other != view && other.Repo != nil && other.Repo.SameAs(view.Repo)
		return isSameRepository && (other == around || other.IsOwn() || !other.Repo.IsLinked())
	})
}

// loadAll reads the statuses side by side.
func loadAll(ctx context.Context, views []*git.View) {
	_ = changes.SideBySide(views, func(view *git.View) error {
		view.Load(ctx)
		return nil
	})
}

// dropNonWork takes out of a status the paths that are a member's to report on, and
// untracked device nodes, which sandboxes mount over the names that an agent must not create.
func (s *surveyor) dropNonWork(view *git.View) {
	s.Tree.LookAll(git.PathsOf(view.State.Entries))
	view.State.Entries = slices.DeleteFunc(view.State.Entries, func(e git.Entry) bool {
		isDevice := e.Untracked && e.Head.ID == "" && s.Tree.Look(e.Path).IsDevice
		return isDevice || s.ViewOf(e.Path) != view
	})
}

// addLinkedRepositories notes each link in a repository that leads to uncommitted work in another
// one. Nothing is saved or restored through a link, so that work is a blind spot.
func (s *surveyor) addLinkedRepositories(ctx context.Context, view *git.View) {
	var links []string
	var linked []*git.View
	for _, link := range s.linksOf(view) {
		target, err := RealDir(s.at.Join(link))
		if err != nil {
			continue // it leads to no folder that this user can work in
		}
		other := git.OpenOwn(ctx, target, s.at.Home, s.engine)
		isCovered := func(known *git.View) bool { return known.Repo != nil && known.Repo.SameAs(other.Repo) }
		if other.Err == nil && !slices.ContainsFunc(s.Views(), isCovered) && len(linked) < changes.MaxMembers {
			links = append(links, link)
			linked = append(linked, other)
		}
	}

	loadAll(ctx, linked)
	for i, other := range linked {
		switch {
		case other.Err != nil:
			s.leaveOut(links[i], "is a link to a repository that cannot be read (%v)", other.Err)
		case len(other.State.Entries) > 0:
			s.leaveOut(links[i], "is a link to a repository with uncommitted work")
		}
	}
}

// linksOf lists a repository's links, whether git tracks them, ignores them or does neither.
func (s *surveyor) linksOf(view *git.View) []string {
	listed := lists.Filter(git.PathsOf(view.State.Entries), func(name string) bool {
		return s.Tree.Look(name).Kind == changes.Link
	})
	ignored := ignoredWhere(view, func(name string) bool {
		info, err := os.Lstat(s.at.Join(name))
		return err == nil && info.Mode().Type() == fs.ModeSymlink
	})
	return lists.SortedSet(slices.Concat(view.State.Links, listed, ignored))
}

// ignoredWhere filters a repository's ignored files and folders side by side, as a build may leave very many.
func ignoredWhere(view *git.View, accept func(name string) bool) (found []string) {
	ignored := view.State.Ignored
	for i, isAccepted := range fsutil.Parallel(len(ignored), func(i int) bool { return accept(ignored[i]) }) {
		if isAccepted {
			found = append(found, ignored[i])
		}
	}
	return found
}
