package checkout

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/work"
)

const (
	// maxMemberDepth is how many levels down a plain folder's members may be.
	maxMemberDepth = 3
	// maxSearchedFolders bounds the search for a plain folder's first member.
	maxSearchedFolders = 5000
)

// Survey reads the status of every repository of the workspace, the members side by side.
// Only the first call does.
func (c *Checkout) Survey(ctx context.Context) *work.Survey {
	c.surveyed.Do(func() { c.survey = c.takeSurvey(ctx) })
	return c.survey
}

// SurveyWith is [Checkout.Survey] with those members of a handoff too that are still there
// and were not found, such as one in a folder that git now ignores.
func (c *Checkout) SurveyWith(ctx context.Context, recorded []string) *work.Survey {
	survey := c.Survey(ctx)

	var more []*git.View
	for _, path := range recorded {
		if survey.Member(path) != nil || !survey.Tree.IsFolder(path) {
			continue
		}
		if view := git.OpenMember(c.Location.Root, path, c.engine); !errors.Is(view.Err, git.ErrNoRepository) {
			more = append(more, view)
			survey.LeftOut = slices.DeleteFunc(survey.LeftOut, func(u git.Unseen) bool { return u.Path == path })
		}
	}
	addMembers(ctx, survey, more)
	return survey
}

func (c *Checkout) takeSurvey(ctx context.Context) *work.Survey {
	// The copy has its own status, so that those who ask only for the repository need not wait.
	survey := work.NewSurvey(c.Files, c.own.Fresh())
	if errors.Is(c.own.Err, git.ErrNoRepository) && c.holdsRepository() {
		survey.Own = git.OpenFolder(c.Location.Root, ".")
		survey.IsPlain = true
	}
	survey.Own.Load(ctx)

	for level := []*git.View{survey.Own}; len(level) > 0; {
		var next []*git.View
		for _, view := range level {
			next = append(next, c.membersIn(ctx, survey, view)...)
		}
		level = admit(survey, next)
		addMembers(ctx, survey, level)
	}
	dropNonWork(survey)
	return survey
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

// membersIn opens the repositories that lie directly in one whose status was read.
func (c *Checkout) membersIn(ctx context.Context, survey *work.Survey, view *git.View) (members []*git.View) {
	if view.State == nil {
		return nil
	}
	paths := slices.Clone(view.State.Submodules)
	for _, e := range view.State.Entries {
		if e.Nested {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)

	for _, path := range slices.Compact(paths) {
		if !survey.Tree.IsFolder(path) {
			continue
		}
		member := git.OpenMember(c.Location.Root, path, c.engine)
		if errors.Is(member.Err, git.ErrNoRepository) {
			c.addLooseFiles(ctx, view.State, path)
			continue
		}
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
	loose := git.OpenFolder(c.Location.Root, folder)
	loose.Load(ctx)
	if loose.State == nil {
		return
	}
	status.Unseen = append(status.Unseen, loose.State.Unseen...)
	status.Entries = append(status.Entries, loose.State.Entries...)
	slices.SortFunc(status.Entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
}

// admit returns the repositories that become members. It notes those that a limit leaves out,
// and takes another worktree of a known repository out of the status, as that is not this work.
func admit(survey *work.Survey, found []*git.View) (admitted []*git.View) {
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
		case len(survey.Members)+len(admitted) == work.MaxMembers:
			why := fmt.Sprintf("is a repository past the limit of %d", work.MaxMembers)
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

// addMembers reads the views side by side, and adds them.
func addMembers(ctx context.Context, survey *work.Survey, views []*git.View) {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // as git waits for the disk, too
	for _, view := range views {
		group.Go(func() error {
			view.Load(ctx)
			return nil
		})
	}
	_ = group.Wait()

	survey.Members = append(survey.Members, views...)
	slices.SortFunc(survey.Members, func(a, b *git.View) int { return strings.Compare(a.Path, b.Path) })
}

// dropNonWork takes out of each status the paths that are a member's to report on, and
// untracked device nodes, which sandboxes mount over the names that an agent must not create.
func dropNonWork(survey *work.Survey) {
	for _, view := range survey.Views() {
		if view.State == nil {
			continue
		}
		paths := make([]string, len(view.State.Entries))
		for i, e := range view.State.Entries {
			paths[i] = e.Path
		}
		survey.Tree.LookAll(paths)

		view.State.Entries = slices.DeleteFunc(view.State.Entries, func(e git.Entry) bool {
			isDevice := e.Untracked && e.Head.ID == "" && survey.Tree.Look(e.Path).IsDevice
			return isDevice || survey.ViewOf(e.Path) != view
		})
	}
}
