package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/pkg/internal/workspace/changes"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

// Checkout serves one call of the library. It asks git for each status and for the
// tracked files at most once, so all parts of the call see the same answers.
type Checkout struct {
	Location Location
	// Files reaches the workspace's files, and none outside it.
	Files *os.Root

	// own is the workspace's repository, without its status.
	own      *git.View
	surveyed sync.Once
	surveyor surveyor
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
	return &Checkout{Location: location, Files: files, own: own, surveyor: surveyor{at: location, engine: engine}}, nil
}

// Close ends any read that is still under way, and releases the folder.
func (c *Checkout) Close() {
	for _, cancel := range c.cancels {
		cancel()
	}
	c.Files.Close()
}

// Repo returns the own repository. Without one, the error is [git.ErrNoRepository].
func (c *Checkout) Repo() (*git.Repo, error) { return c.own.Repo, c.own.Err }

// View returns the workspace's own repository without its status, for asking about its history.
func (c *Checkout) View() *git.View { return c.own }

// MemberRepo returns the repository whose top is at a path of the workspace. Without one,
// the error is [git.ErrNoRepository]. It runs no git.
func (c *Checkout) MemberRepo(path string) (*git.Repo, error) {
	if !changes.NewTree(c.Files, nil).IsFolder(path) {
		return nil, git.ErrNoRepository
	}
	member := git.OpenMember(c.Location.Root, path, c.surveyor.engine)
	return member.Repo, member.Err
}

// Top returns the top of the working tree or, without a repository, the workspace's root.
func (c *Checkout) Top() string {
	if c.own.Repo == nil {
		return c.Location.Root
	}
	return c.own.Repo.Top
}

// Folder returns the workspace's path below [Checkout.Top]. At the top it is empty.
func (c *Checkout) Folder() changes.Path {
	if c.own.Repo == nil {
		return ""
	}
	return changes.Path(strings.TrimSuffix(c.own.Repo.Prefix, "/"))
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may be gone.
func (c *Checkout) Siblings() ([]string, error) {
	if c.own.Repo == nil {
		return nil, nil
	}
	return c.own.Repo.Siblings()
}

// IsOtherWorktreeThan reports whether a folder lies in another worktree of the same repository.
func (c *Checkout) IsOtherWorktreeThan(ctx context.Context, root string) bool {
	if c.own.Repo == nil || root == c.Location.Root {
		return false
	}
	other := git.OpenOwn(ctx, root, c.Location.Home, c.surveyor.engine)
	return other.Err == nil && other.Repo.Top != c.own.Repo.Top && other.Repo.SameAs(c.own.Repo)
}

// Vault returns the vault's path, which is empty without a repository, and the
// name that tells this workspace from the others that share it.
func (c *Checkout) Vault() (path, owner string) {
	owner = "main"
	if c.own.Repo == nil {
		return "", owner
	}
	if c.own.Repo.IsLinked() {
		owner = "worktree-" + c.own.Repo.Worktree
	}
	if c.own.Repo.Prefix != "" {
		owner += "-" + shortHash(c.own.Repo.Prefix)
	}
	return filepath.Join(c.own.Repo.CommonDir, "handoff"), owner
}

// Branch returns the branch that is checked out or being rebased, or [git.Detached].
// It is empty without a repository. It seldom needs to run git.
func (c *Checkout) Branch(ctx context.Context) (string, error) {
	if c.own.Err != nil {
		return "", ignoring(git.ErrNoRepository, c.own.Err)
	}
	branch, known := c.own.Repo.Branch()
	if !known {
		status, err := c.Status(ctx)
		if err != nil {
			return "", err
		}
		branch = status.Branch
	}
	return cmp.Or(branch, git.Detached), nil
}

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
	return slices.ContainsFunc(tracked, matches), ignoring(git.ErrNoRepository, err)
}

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
		name := f.Name()
		view := survey.ViewOf(name)
		if err := ignoring(git.ErrNoRepository, view.Err); err != nil {
			return present, err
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
		if name, inside := c.Location.Relative(resolved); err == nil && inside {
			folders = append(folders, name)
		}
	}
	return folders
}

// KeepCommits makes the commits that a handoff's state records outlive `git gc`, in each repository
// that still has its own. The caller holds the records' lock.
func (c *Checkout) KeepCommits(ctx context.Context, id string, state *changes.State) error {
	return changes.SideBySide(c.Survey(ctx).Views(), func(view *git.View) error {
		then := state.RepoOf(view.Path + "/")
		if string(then.Path) != view.Path || then.Commit == "" || errors.Is(view.Err, git.ErrNoRepository) {
			return nil
		}
		if view.State == nil {
			return view.Err
		}
		if then.Commit != view.State.Commit {
			if _, err := view.Resolve(ctx, then.Commit); err != nil {
				return ignoring(git.ErrUnknownCommit, err)
			}
		}
		return view.Repo.Keep(ctx, git.KeptWritten, id, then.Commit)
	})
}

// ReleaseCommits deletes the refs that some keepers have for handoffs in one repository: the member at
// a path, or the workspace's own for ".". One that is gone has none. The caller holds the records' lock.
func (c *Checkout) ReleaseCommits(ctx context.Context, path string, ids []string, keepers ...git.Keeper) error {
	repo, err := c.Repo()
	if path != "." {
		repo, err = c.MemberRepo(path)
	}
	if repo == nil {
		return ignoring(git.ErrNoRepository, err)
	}
	return repo.Release(ctx, ids, keepers...)
}

// ignoring returns nil for the error that is expected, and any other as it is.
func ignoring(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}
