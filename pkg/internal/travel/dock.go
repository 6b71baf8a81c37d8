package travel

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/pkg/internal/git"
)

const dockPrefix = "handoff-dock-"

// Dock is a repository with a temporary folder laid over its objects. Git sees
// the user's history and configuration there, and writes only to that folder.
type Dock struct {
	ctx    context.Context
	repo   *git.Repo
	format git.Format
	dir    string
	// progress, if not nil, is shown git's progress meters.
	progress io.Writer
	unlock   func()
}

// Open makes a dock. The caller closes it.
func Open(ctx context.Context, repo *git.Repo, progress io.Writer) (*Dock, error) {
	d := &Dock{ctx: ctx, repo: repo, format: repo.Format(""), progress: progress}
	if err := git.Probe(ctx, repo.Top); err != nil {
		cause, _, _ := strings.Cut(err.Error(), ";") // the embedded engine is no remedy here
		return nil, refuse(NoGit, "sending and receiving need a working git (%s); install it and put it on PATH", cause)
	}
	sweepDocks(ctx)
	var err error
	if d.dir, err = os.MkdirTemp("", dockPrefix); err != nil {
		return nil, err
	}
	d.unlock, _ = lockDock(ctx, d.dir) // where there are no locks, nothing is swept either
	err = errors.Join(os.MkdirAll(d.path("objects/pack"), 0o700), os.MkdirAll(d.path("objects/info"), 0o700),
		os.WriteFile(d.path("objects/info/alternates"), []byte(filepath.Join(repo.CommonDir, "objects")+"\n"), 0o600))
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func lockDock(ctx context.Context, dir string) (unlock func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return durable.Lock(ctx, root, "lock")
}

// sweepDocks removes what killed processes left. A new dock may not be locked yet.
func sweepDocks(ctx context.Context) {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), dockPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		dead := &Dock{dir: filepath.Join(os.TempDir(), entry.Name())}
		briefly, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		if dead.unlock, _ = lockDock(briefly, dead.dir); dead.unlock != nil {
			dead.Close()
		}
		cancel()
	}
}

// Close removes the folder.
func (d *Dock) Close() {
	if d.unlock != nil {
		d.unlock()
	}
	_ = os.RemoveAll(d.dir)
}

func (d *Dock) path(name string) string {
	path, _ := filepath.Abs(filepath.Join(d.dir, filepath.FromSlash(name)))
	return path
}
