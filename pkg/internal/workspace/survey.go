package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/git"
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
	c.surveyed.Do(func() { c.survey = c.takeSurvey(ctx) })
	return c.survey
}

// SurveyWith is [Checkout.Survey] with the repositories at these paths too, if they are there and were
// not found, as git ignores a folder above them.
func (c *Checkout) SurveyWith(ctx context.Context, paths []string) *changes.Survey {
	survey := c.Survey(ctx)
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if survey.Member(path) != nil || !survey.Tree.IsFolder(path) {
			continue
		}
		view := git.OpenMember(c.Location.Root, path, c.engine)
		if errors.Is(view.Err, git.ErrNoRepository) || isOtherWorktree(view, survey.ViewOf(path), survey.Views()) {
			continue
		}
		view.IsIgnored = true
		survey.LeftOut = slices.DeleteFunc(survey.LeftOut, func(u git.Unseen) bool { return u.Path == path })
		addMembers(ctx, survey, []*git.View{view})
		c.explore(ctx, survey, view)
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
			if c.hasGitFolder(dir) {
				c.SurveyWith(ctx, []string{dir})
			}
		}
	}
	return len(survey.Members) > before
}

// hasGitFolder is false also for a folder that cannot be entered, such as a database's. It is asked only
// of what git ignores.
func (c *Checkout) hasGitFolder(dir string) bool {
	_, err := os.Lstat(c.Location.Join(dir + "/.git"))
	return err == nil
}

func (c *Checkout) takeSurvey(ctx context.Context) *changes.Survey {
	// The copy has its own status, so that those who ask only for the repository need not wait.
	survey := changes.NewSurvey(c.Files, c.own.Fresh())
	if errors.Is(c.own.Err, git.ErrNoRepository) && c.holdsRepository() {
		survey.Own = git.OpenFolder(c.Location.Root, ".", c.engine)
		survey.IsPlain = true
	}
	survey.Own.Load(ctx)

	c.explore(ctx, survey, survey.Own)
	return survey
}

// explore adds the members below a repository whose status was read, level by level.
func (c *Checkout) explore(ctx context.Context, survey *changes.Survey, top *git.View) {
	var explored []*git.View
	for level := []*git.View{top}; len(level) > 0; {
		var next []*git.View
		for _, view := range level {
			if view.State != nil {
				explored = append(explored, view)
				next = append(next, c.membersIn(ctx, survey, view)...)
			}
		}
		level = admit(survey, next)
		addMembers(ctx, survey, level)
	}

	for _, view := range explored {
		dropNonWork(survey, view)
		c.addLinkedRepositories(ctx, survey, view)
	}
}

// holdsRepository reports whether a plain folder has a repository in reach. The home folder
// and the file system's root are not searched, as their loose files are nobody's work.
func (c *Checkout) holdsRepository() bool {
	root := c.Location.Root
	if root == c.Location.Home || root == filepath.Dir(root) {
		return false
	}

	folders := []string{"."}
	for i := 0; i < min(len(folders), maxSearchedFolders); i++ {
		entries, _ := fs.ReadDir(c.Files.FS(), folders[i])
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
func (c *Checkout) membersIn(ctx context.Context, survey *changes.Survey, view *git.View) (members []*git.View) {
	paths := slices.Clone(view.State.Submodules)
	for _, e := range view.State.Entries {
		if e.Nested {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	ignored := c.ignoredWhere(view, c.hasGitFolder)

	for _, path := range append(slices.Compact(paths), ignored...) {
		if !survey.Tree.IsFolder(path) || survey.Member(path) != nil {
			continue
		}
		member := git.OpenMember(c.Location.Root, path, c.engine)
		if errors.Is(member.Err, git.ErrNoRepository) {
			c.addLooseFiles(ctx, view.State, path)
			continue
		}
		member.IsIgnored = view.IsIgnored || slices.Contains(ignored, path)
		members = append(members, member)
	}
	return members
}

// addLooseFiles lists, as untracked, the files in the folder of a submodule that is not
// checked out. Git does not look there.
func (c *Checkout) addLooseFiles(ctx context.Context, status *git.Status, folder string) {
	if entry, listed := status.Find(folder); listed && entry.Index.Mode != git.Submodule {
		return
	}
	loose := git.OpenFolder(c.Location.Root, folder, c.engine)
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
func admit(survey *changes.Survey, found []*git.View) (admitted []*git.View) {
	known := slices.Concat(survey.Views(), found)
	for _, view := range found {
		around := survey.ViewOf(view.Path)
		switch {
		case isOtherWorktree(view, around, known):
			isView := func(e git.Entry) bool { return e.Path == view.Path }
			around.State.Entries = slices.DeleteFunc(around.State.Entries, isView)
		case survey.IsPlain && around.IsOwn() && depthOf(view.Path) > maxMemberDepth:
			why := fmt.Sprintf("is a repository that lies more than %d levels down", maxMemberDepth)
			survey.LeftOut = append(survey.LeftOut, git.Unseen{Path: view.Path, Why: why})
		case len(survey.Members)+len(admitted) >= changes.MaxMembers:
			why := fmt.Sprintf("is a repository past the limit of %d", changes.MaxMembers)
			survey.LeftOut = append(survey.LeftOut, git.Unseen{Path: view.Path, Why: why})
		default:
			admitted = append(admitted, view)
		}
	}
	return admitted
}

// isOtherWorktree reports whether a view is a worktree of the repository around it, or a
// linked one of any that is known.
func isOtherWorktree(view, around *git.View, known []*git.View) bool {
	if view.Repo == nil {
		return false
	}
	return slices.ContainsFunc(known, func(other *git.View) bool {
		if other == view || other.Repo == nil || !other.Repo.SameAs(view.Repo) {
			return false
		}
		return other == around || other.IsOwn() || !other.Repo.IsLinked()
	})
}

func addMembers(ctx context.Context, survey *changes.Survey, views []*git.View) {
	loadAll(ctx, views)
	survey.Members = append(survey.Members, views...)
	slices.SortFunc(survey.Members, func(a, b *git.View) int { return strings.Compare(a.Path, b.Path) })
}

// loadAll reads the statuses side by side.
func loadAll(ctx context.Context, views []*git.View) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // as git waits for the disk, too
	for _, view := range views {
		group.Go(func() error {
			view.Load(ctx)
			return nil
		})
	}
	_ = group.Wait()
}

// dropNonWork takes out of a status the paths that are a member's to report on, and
// untracked device nodes, which sandboxes mount over the names that an agent must not create.
func dropNonWork(survey *changes.Survey, view *git.View) {
	survey.Tree.LookAll(git.PathsOf(view.State.Entries))
	view.State.Entries = slices.DeleteFunc(view.State.Entries, func(e git.Entry) bool {
		isDevice := e.Untracked && e.Head.ID == "" && survey.Tree.Look(e.Path).IsDevice
		return isDevice || survey.ViewOf(e.Path) != view
	})
}
