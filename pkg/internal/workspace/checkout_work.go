package workspace

import (
	"context"
	"errors"
	"maps"
	"path/filepath"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
)

// Describe returns the own repository's state as a snapshot's frontmatter records it.
func (c *Checkout) Describe(ctx context.Context) (*protocol.Git, error) {
	status, err := c.Status(ctx)
	if err != nil {
		return nil, err
	}
	survey := c.Survey(ctx)
	return &protocol.Git{
		Branch:    status.Branch,
		Head:      git.Short(status.Commit),
		Commit:    status.Commit,
		Dirty:     new(survey.IsDirty(survey.Own)),
		Operation: status.Operation.Name,
	}, nil
}

// DescribeMembers is [Checkout.Describe] for the members that can be read.
func (c *Checkout) DescribeMembers(ctx context.Context) (repos []protocol.Repo) {
	survey := c.Survey(ctx)
	for _, member := range survey.Members {
		if status := member.State; status != nil {
			repos = append(repos, protocol.Repo{
				Path:   member.Path,
				Branch: status.Branch,
				Commit: status.Commit,
				Dirty:  new(survey.IsDirty(member)),
			})
		}
	}
	return repos
}

// Capture is [changes.Take] for this workspace.
func (c *Checkout) Capture(ctx context.Context, options changes.Options) (*changes.Capture, error) {
	capture, err := changes.Take(ctx, c.Survey(ctx), options)
	if capture.Git != nil {
		capture.Folder = c.Folder()
	}
	return capture, err
}

// Present describes the workspace for restoring some files of a state into it. It
// fails if one lies in a repository, and git cannot say what HEAD holds of it.
func (c *Checkout) Present(ctx context.Context, state *changes.State, files []changes.File) (changes.Present, error) {
	survey := c.SurveyWith(ctx, state.MemberPaths())
	present := changes.Present{
		Survey:    survey,
		State:     state,
		Head:      map[string]git.Object{},
		Forbidden: c.privateFolders(survey),
	}

	moved := map[*git.View][]string{}
	for _, f := range files {
		name := string(f.Path)
		view := survey.ViewOf(name)
		if view.Err != nil && !errors.Is(view.Err, git.ErrNoRepository) {
			return present, view.Err
		}

		then := state.RepoOf(name)
		isAtBase := view.State == nil || (string(then.Path) == view.Path && then.Commit == view.State.Commit)
		if isAtBase && !f.InAutostash {
			present.Head[name] = f.Base
		} else if view.State != nil {
			moved[view] = append(moved[view], name)
		}
	}

	for view, paths := range moved {
		objects, err := view.Tree(ctx, view.State.Commit, paths)
		if err != nil {
			return present, err
		}
		maps.Copy(present.Head, objects)
	}

	var err error
	present.Conversions, err = survey.Conversions(ctx, changes.Names(files))
	return present, err
}

// privateFolders lists the paths in the workspace that the store and git's folders
// really have, which links may make different from their usual names.
func (c *Checkout) privateFolders(survey *changes.Survey) (folders []string) {
	dirs := []string{c.Location.StoreDir()}
	for _, view := range survey.Views() {
		if view.Repo != nil {
			dirs = append(dirs, view.Repo.GitDir, view.Repo.CommonDir, StoreOf(c.Location.Join(view.Path)))
		}
	}
	for _, dir := range dirs {
		resolved, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		if name, inside := c.Location.Relative(resolved); inside {
			folders = append(folders, name)
		}
	}
	return folders
}
