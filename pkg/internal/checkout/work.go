package checkout

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/protocol"
)

// Describe returns the git state as a snapshot's frontmatter records it.
func (c *Checkout) Describe(ctx context.Context) (*protocol.Git, error) {
	status, err := c.Status(ctx)
	if err != nil {
		return nil, err
	}

	// Agents keep files of their own in .agent, which are not the user's work.
	isWork := func(e git.Entry) bool { return !strings.HasPrefix(e.Path+"/", ".agent/") }
	return &protocol.Git{
		Branch:    status.Branch,
		Head:      git.Short(status.Commit),
		Commit:    status.Commit,
		Dirty:     new(slices.ContainsFunc(status.Entries, isWork)),
		Operation: c.repo.Operation(),
	}, nil
}

// Capture fingerprints the uncommitted work, and with save it also collects its bytes.
// As with [work.Take], the capture is good even if there is an error. If git cannot be
// read, it is empty.
func (c *Checkout) Capture(ctx context.Context, save bool) (*work.Capture, error) {
	status, _ := c.Status(ctx)
	capture, err := work.Take(ctx, work.Source{
		Tree:   c.Tree(ctx),
		Git:    c.reader,
		Status: status,
		Save:   save,
	})
	if status != nil {
		capture.Folder = c.Folder()
	}
	return capture, err
}

// Present describes the workspace for restoring some files of a state into it. It
// fails if there is a repository, and git cannot say what HEAD holds of them.
func (c *Checkout) Present(ctx context.Context, state *work.State, files []work.File) (work.Present, error) {
	status, err := c.Status(ctx)
	if err != nil && len(files) > 0 && !errors.Is(err, git.ErrNoRepository) {
		return work.Present{}, err
	}
	present := work.Present{
		Tree:      c.Tree(ctx),
		Status:    status,
		Head:      map[string]git.Object{},
		Forbidden: c.privateFolders(),
	}

	var paths []string
	for _, f := range files {
		paths = append(paths, string(f.Path))
		present.Head[string(f.Path)] = f.Base
	}
	headMoved := status != nil && state.Git != nil && state.Git.Commit != status.Commit
	if !headMoved || len(files) == 0 {
		return present, nil
	}
	present.Head, err = c.reader.Tree(ctx, status.Commit, paths)
	return present, err
}

// privateFolders lists the paths in the workspace that the store and git's folders
// really have, which links may make different from their usual names.
func (c *Checkout) privateFolders() (folders []string) {
	dirs := []string{c.Location.StoreDir()}
	if c.repo != nil {
		dirs = append(dirs, c.repo.GitDir, c.repo.CommonDir)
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
