package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol/codes"
)

// Checkout serves one call of the library. It asks git for each status and for the
// tracked files at most once, so all parts of the call see the same answers.
type Checkout struct {
	Location Location
	// Files reaches the workspace's files, and none outside it.
	Files *os.Root

	engine string
	// own is the workspace's repository, without its status. repo is that of own, and may be nil.
	own  *git.View
	repo *git.Repo

	surveyed sync.Once
	survey   *changes.Survey
	// cancels end the reads that were started ahead of need.
	cancels []context.CancelFunc
}

// OpenCheckout opens a workspace with the named git engine. It seldom runs git, and succeeds
// also where there is no repository. The caller closes it.
func OpenCheckout(ctx context.Context, location Location, engine string) (*Checkout, error) {
	files, err := os.OpenRoot(location.Root)
	if err != nil {
		return nil, message.Environment(codes.IO, "the workspace cannot be opened: %w", err)
	}

	own := git.OpenOwn(ctx, location.Root, location.Home, engine)
	return &Checkout{Location: location, Files: files, engine: engine, own: own, repo: own.Repo}, nil
}

// Close ends any read that is still under way, and releases the folder.
func (c *Checkout) Close() {
	for _, cancel := range c.cancels {
		cancel()
	}
	c.Files.Close()
}

// Repo returns the own repository. Without one, the error is [git.ErrNoRepository].
func (c *Checkout) Repo() (*git.Repo, error) { return c.repo, c.own.Err }

// MemberRepo returns the repository whose top is at a path of the workspace. Without one,
// the error is [git.ErrNoRepository]. It runs no git.
func (c *Checkout) MemberRepo(path string) (*git.Repo, error) {
	if !changes.NewTree(c.Files, nil).IsFolder(path) {
		return nil, git.ErrNoRepository
	}
	member := git.OpenMember(c.Location.Root, path, c.engine)
	return member.Repo, member.Err
}

// Top returns the top of the working tree or, without a repository, the workspace's root.
func (c *Checkout) Top() string {
	if c.repo == nil {
		return c.Location.Root
	}
	return c.repo.Top
}

// Folder returns the workspace's path below [Checkout.Top]. At the top it is empty.
func (c *Checkout) Folder() changes.Path {
	if c.repo == nil {
		return ""
	}
	return changes.Path(strings.TrimSuffix(c.repo.Prefix, "/"))
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may be gone.
func (c *Checkout) Siblings() ([]string, error) {
	if c.repo == nil {
		return nil, nil
	}
	return c.repo.Siblings()
}

// IsOtherWorktreeThan reports whether a folder lies in another worktree of the same repository.
func (c *Checkout) IsOtherWorktreeThan(ctx context.Context, root string) bool {
	if c.repo == nil || root == c.Location.Root {
		return false
	}
	other := git.OpenOwn(ctx, root, c.Location.Home, c.engine)
	return other.Err == nil && other.Repo.Top != c.repo.Top && other.Repo.SameAs(c.repo)
}

// Vault returns the vault's path, which is empty without a repository, and the
// name that tells this workspace from the others that share it.
func (c *Checkout) Vault() (path, owner string) {
	owner = "main"
	if c.repo == nil {
		return "", owner
	}
	if c.repo.IsLinked() {
		owner = "worktree-" + c.repo.Worktree
	}
	if c.repo.Prefix != "" {
		owner += "-" + ShortHash(c.repo.Prefix)
	}
	return filepath.Join(c.repo.CommonDir, "handoff"), owner
}

// Branch returns the branch that is checked out or being rebased, or [git.Detached].
// It is empty without a repository. It seldom needs to run git.
func (c *Checkout) Branch(ctx context.Context) (string, error) {
	if errors.Is(c.own.Err, git.ErrNoRepository) {
		return "", nil
	}
	if c.own.Err != nil {
		return "", c.own.Err
	}
	branch, known := c.repo.Branch()
	if !known {
		status, err := c.Status(ctx)
		if err != nil {
			return "", err
		}
		branch = status.Branch
	}
	return cmp.Or(branch, git.Detached), nil
}

// MadeFrom is [git.Repo.MadeFrom] for the branch that [Checkout.Branch] has given.
func (c *Checkout) MadeFrom(branch string) (string, error) { return c.repo.MadeFrom(branch) }

// RequireFiles fails at the top of a bare repository, and points to its worktrees.
func (c *Checkout) RequireFiles() error {
	if !errors.Is(c.own.Err, git.ErrBare) {
		return nil
	}
	return message.Refused(codes.BareRepository, "%w", c.own.Err).
		WithRemedy("run this in the one that has the task, or name that with --project")
}

// Status returns the state of the own repository's working tree. It is nil if there is an error.
func (c *Checkout) Status(ctx context.Context) (*git.Status, error) {
	if c.own.Err != nil {
		return nil, c.own.Err
	}
	own := c.Survey(ctx).Own
	return own.State, own.Err
}

// PrefetchSurvey starts [Checkout.Survey], so that git runs beside the call's other work.
func (c *Checkout) PrefetchSurvey(ctx context.Context) {
	c.prefetch(ctx, func(ctx context.Context) { c.Survey(ctx) })
}

// PrefetchTracked does the same for the own repository's tracked files.
func (c *Checkout) PrefetchTracked(ctx context.Context) {
	c.prefetch(ctx, func(ctx context.Context) { _, _ = c.own.Tracked(ctx) })
}

func (c *Checkout) prefetch(ctx context.Context, read func(context.Context)) {
	ctx, cancel := context.WithCancel(ctx)
	c.cancels = append(c.cancels, cancel)
	go read(ctx)
	// A sleeping thread can take a millisecond to wake, so the read starts on this one.
	runtime.Gosched()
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
	tracked, err := c.own.Tracked(ctx)
	if errors.Is(err, git.ErrNoRepository) {
		return false, nil
	}
	return slices.ContainsFunc(tracked, matches), err
}
