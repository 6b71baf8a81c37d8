package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
)

// addLinkedRepositories notes each link in a repository that leads to uncommitted work in another
// one. Nothing is saved or restored through a link, so that work is a blind spot.
func (c *Checkout) addLinkedRepositories(ctx context.Context, survey *changes.Survey, view *git.View) {
	var links []string
	var linked []*git.View
	for _, link := range c.linksOf(survey, view) {
		target, err := RealDir(c.Location.Join(link))
		if err != nil {
			continue // it leads to no folder that this user can work in
		}
		other := git.OpenOwn(ctx, target, c.Location.Home, c.engine)
		isCovered := func(known *git.View) bool { return known.Repo != nil && known.Repo.SameAs(other.Repo) }
		if other.Err == nil && !slices.ContainsFunc(survey.Views(), isCovered) && len(linked) < changes.MaxMembers {
			links = append(links, link)
			linked = append(linked, other)
		}
	}

	loadAll(ctx, linked)
	for i, other := range linked {
		switch {
		case other.Err != nil:
			why := fmt.Sprintf("is a link to a repository that cannot be read (%v)", other.Err)
			survey.LeftOut = append(survey.LeftOut, git.Unseen{Path: links[i], Why: why})
		case len(other.State.Entries) > 0:
			const why = "is a link to a repository with uncommitted work"
			survey.LeftOut = append(survey.LeftOut, git.Unseen{Path: links[i], Why: why})
		}
	}
}

// linksOf lists a repository's links, whether git tracks them, ignores them or does neither.
func (c *Checkout) linksOf(survey *changes.Survey, view *git.View) []string {
	links := slices.Clone(view.State.Links)
	for _, e := range view.State.Entries {
		if survey.Tree.Look(e.Path).Kind == changes.Link {
			links = append(links, e.Path)
		}
	}
	links = append(links, c.ignoredWhere(view, func(name string) bool {
		info, err := os.Lstat(c.Location.Join(name))
		return err == nil && info.Mode().Type() == fs.ModeSymlink
	})...)
	slices.Sort(links)
	return slices.Compact(links)
}

// ignoredWhere returns those of a repository's ignored files and folders that accept accepts. It asks side by side.
func (c *Checkout) ignoredWhere(view *git.View, accept func(name string) bool) (found []string) {
	ignored := view.State.Ignored
	for i, isAccepted := range fsutil.Parallel(len(ignored), func(i int) bool { return accept(ignored[i]) }) {
		if isAccepted {
			found = append(found, ignored[i])
		}
	}
	return found
}
