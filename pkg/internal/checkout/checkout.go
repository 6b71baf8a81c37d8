// Package checkout is a workspace's folder together with its repository. No other
// package keeps a repository: those that need git ask a [Checkout].
package checkout

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/problem"
	"github.com/handoff/handoff/pkg/internal/store"
	"github.com/handoff/handoff/pkg/internal/work"
	"github.com/handoff/handoff/pkg/internal/workspace"
	"github.com/handoff/handoff/protocol/codes"
)

// Checkout serves one call of the library. It asks git for the status and for the
// tracked files at most once, so all parts of the call see the same answers.
type Checkout struct {
	Location workspace.Location
	// Files reaches the workspace's files, and none outside it.
	Files *os.Root

	// repo and reader are nil if repoErr says why.
	repo    *git.Repo
	reader  git.Reader
	repoErr error

	status  once[*git.Status]
	tracked once[[]string]
	// cancels end the reads that were started ahead of need.
	cancels []context.CancelFunc
}

// once holds the result of a read that is made at most once.
type once[T any] struct {
	done  sync.Once
	value T
	err   error
}

func (o *once[T]) get(read func() (T, error)) (T, error) {
	o.done.Do(func() { o.value, o.err = read() })
	return o.value, o.err
}

// Open opens a workspace with the named git engine. It runs no git, and succeeds
// also where there is no repository. The caller closes it.
func Open(location workspace.Location, engine string) (*Checkout, error) {
	files, err := os.OpenRoot(location.Root)
	if err != nil {
		return nil, problem.Environment(codes.IO, "the workspace cannot be opened: %w", err)
	}

	c := &Checkout{Location: location, Files: files}
	c.repo, c.repoErr = git.Locate(location.Root, location.Home)
	if c.repoErr == nil {
		c.reader = c.repo.Reader(engine)
	}
	return c, nil
}

// Close ends any read that is still under way, and releases the folder.
func (c *Checkout) Close() {
	for _, cancel := range c.cancels {
		cancel()
	}
	c.Files.Close()
}

// Repo returns the repository. Without one, the error is [git.ErrNoRepository].
func (c *Checkout) Repo() (*git.Repo, error) { return c.repo, c.repoErr }

// Reader returns the repository's reader, or nil if [Checkout.Repo] fails.
func (c *Checkout) Reader() git.Reader { return c.reader }

// Top returns the top of the working tree or, without a repository, the workspace's root.
func (c *Checkout) Top() string {
	if c.repo == nil {
		return c.Location.Root
	}
	return c.repo.Top
}

// Folder returns the workspace's path below [Checkout.Top]. At the top it is empty.
func (c *Checkout) Folder() work.Path {
	if c.repo == nil {
		return ""
	}
	return work.Path(strings.TrimSuffix(c.repo.Prefix, "/"))
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may be gone.
func (c *Checkout) Siblings() []string {
	if c.repo == nil {
		return nil
	}
	return c.repo.Siblings()
}

// Vault returns the vault's path, which is empty without a repository, and the
// name that tells this workspace from the others that share it.
func (c *Checkout) Vault() (path, owner string) {
	owner = "main"
	if c.repo == nil {
		return "", owner
	}
	if worktree := c.repo.Worktree(); worktree != "" {
		owner = "worktree-" + worktree
	}
	if c.repo.Prefix != "" {
		owner += "-" + workspace.ShortHash(c.repo.Prefix)
	}
	return filepath.Join(c.repo.CommonDir, "handoff"), owner
}

// Branch returns the branch that is checked out or being rebased, or [store.Detached].
// It is empty if that is not known. It seldom needs to run git.
func (c *Checkout) Branch(ctx context.Context) string {
	if c.repo == nil {
		return ""
	}
	branch, known := c.repo.Branch()
	if !known {
		status, err := c.Status(ctx)
		if err != nil {
			return ""
		}
		branch = status.Branch
	}
	return cmp.Or(branch, store.Detached)
}

// Status returns the state of the working tree. It is nil if there is an error.
func (c *Checkout) Status(ctx context.Context) (*git.Status, error) {
	if c.reader == nil {
		return nil, c.repoErr
	}
	return c.status.get(func() (*git.Status, error) { return c.reader.Status(ctx) })
}

// Tracked lists the paths of the index, sorted.
func (c *Checkout) Tracked(ctx context.Context) ([]string, error) {
	if c.reader == nil {
		return nil, c.repoErr
	}
	return c.tracked.get(func() ([]string, error) { return c.reader.Tracked(ctx) })
}

// PrefetchStatus starts [Checkout.Status], so that git runs beside the call's other work.
func (c *Checkout) PrefetchStatus(ctx context.Context) { prefetch(ctx, c, c.Status) }

// PrefetchTracked does the same for [Checkout.Tracked].
func (c *Checkout) PrefetchTracked(ctx context.Context) { prefetch(ctx, c, c.Tracked) }

func prefetch[T any](ctx context.Context, c *Checkout, read func(context.Context) (T, error)) {
	ctx, cancel := context.WithCancel(ctx)
	c.cancels = append(c.cancels, cancel)
	go func() { _, _ = read(ctx) }()
}

// Tracks reports whether git tracks the path, in any letter case. Without a
// repository it tracks nothing.
func (c *Checkout) Tracks(ctx context.Context, path string) (bool, error) {
	return c.tracksAny(ctx, func(name string) bool { return len(name) == len(path) && strings.EqualFold(name, path) })
}

// TracksWithin is [Checkout.Tracks] for the path and for everything below it.
func (c *Checkout) TracksWithin(ctx context.Context, path string) (bool, error) {
	return c.tracksAny(ctx, func(name string) bool {
		endsThere := len(name) == len(path) || (len(name) > len(path) && name[len(path)] == '/')
		return endsThere && strings.EqualFold(name[:len(path)], path)
	})
}

func (c *Checkout) tracksAny(ctx context.Context, matches func(name string) bool) (bool, error) {
	tracked, err := c.Tracked(ctx)
	if errors.Is(err, git.ErrNoRepository) {
		return false, nil
	}
	return slices.ContainsFunc(tracked, matches), err
}

// Tree returns a reader of the workspace's files as they are now.
func (c *Checkout) Tree(ctx context.Context) *work.Tree {
	format := git.SHA1
	if status, err := c.Status(ctx); err == nil {
		format = c.repo.Format(status.Commit)
	}
	return work.NewTree(c.Files, format)
}
