package transfer

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

const (
	// scratchPrefix starts the name of each temporary folder. It never changes, so
	// that one release can remove what another has left.
	scratchPrefix = "handoff-dock-"
	// minAbandonedAge protects a folder that is so new that its owner may not have locked it yet.
	minAbandonedAge = time.Minute
	// abandonedLockWait is how long to wait for a folder's lock before taking it to be in use.
	abandonedLockWait = 50 * time.Millisecond
)

// scratchRepo is the user's repository with a temporary folder laid over its
// objects. Git sees the user's history, refs and configuration in it, but writes
// new objects only to that folder.
type scratchRepo struct {
	repo     *git.Repo
	format   git.Format
	settings git.Settings
	// shallowCommits are those at which the user's clone is cut off.
	shallowCommits []string
	// dir is the temporary folder.
	dir string
	// unlock releases the lock that marks dir as in use. It is nil where the file system has no locks.
	unlock func()
	// progress, if not nil, is shown git's progress meters.
	progress io.Writer
}

// openScratchRepo makes a scratch repository over repo, which the caller must
// close. It also removes those that killed processes have left. Progress, if not
// nil, is shown git's progress meters. For a plain folder, repo is nil, and an empty
// repository stands in.
func openScratchRepo(ctx context.Context, repo *git.Repo, progress io.Writer) (*scratchRepo, error) {
	if err := git.Probe(ctx); err != nil {
		// The probe's own remedy is cut off: it offers the embedded engine, which cannot send or receive.
		cause, _, _ := strings.Cut(err.Error(), ";")
		return nil, message.Environment(codes.GitMissing, "this needs a working git (%s)", cause).
			WithRemedy("install a current one and put it on PATH")
	}

	removeAbandonedFolders(ctx)

	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, err
	}
	s := &scratchRepo{repo: repo, dir: dir, progress: progress}

	// If the folder cannot be locked, no other process can lock it to remove it either.
	s.unlock, _ = lockFolder(ctx, dir)

	if err := s.prepare(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *scratchRepo) prepare(ctx context.Context) error {
	if s.repo == nil {
		top := s.path("empty")
		args := []string{"init", "--quiet", "--template=", "--object-format=sha1", top}
		if err := (git.Command{Dir: s.dir, Args: args}).Run(ctx); err != nil {
			return err
		}
		gitDir := filepath.Join(top, ".git")
		s.repo = &git.Repo{Top: top, GitDir: gitDir, CommonDir: gitDir}
	}
	var err error
	if s.settings, err = s.repo.Reader(git.System).Settings(ctx); err != nil {
		return err
	}
	if s.shallowCommits, err = s.repo.ShallowCommits(); err != nil {
		return err
	}
	s.format = s.settings.Format()
	return s.createObjectFolder()
}

// Close removes the temporary folder, with all the objects that were written to it.
func (s *scratchRepo) Close() {
	if s.unlock != nil {
		s.unlock()
	}
	_ = os.RemoveAll(s.dir)
}

// createObjectFolder makes an empty object folder that has the user's as its alternate.
func (s *scratchRepo) createObjectFolder() error {
	for _, name := range []string{"objects/pack", "objects/info"} {
		if err := os.MkdirAll(s.path(name), 0o700); err != nil {
			return err
		}
	}

	userObjects := filepath.Join(s.repo.CommonDir, "objects")
	return os.WriteFile(s.path("objects/info/alternates"), []byte(userObjects+"\n"), 0o600)
}

// path returns the path of a slash-separated name in the temporary folder. It is
// absolute, because git runs in another folder.
func (s *scratchRepo) path(name string) string {
	path, _ := filepath.Abs(filepath.Join(s.dir, filepath.FromSlash(name)))
	return path
}

// lockFolder takes the lock of a temporary folder. It waits until ctx ends.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	return fsutil.Lock(ctx, root, "lock")
}

// removeAbandonedFolders removes the temporary folders of processes that were
// killed. A lock ends with its process, so those are the ones that can be locked.
func removeAbandonedFolders(ctx context.Context) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < minAbandonedAge {
			continue
		}
		removeUnlessLocked(ctx, filepath.Join(os.TempDir(), entry.Name()))
	}
}

func removeUnlessLocked(ctx context.Context, dir string) {
	ctx, cancel := context.WithTimeout(ctx, abandonedLockWait)
	defer cancel()

	unlock, err := lockFolder(ctx, dir)
	if err != nil {
		return
	}
	unlock()
	_ = os.RemoveAll(dir)
}
