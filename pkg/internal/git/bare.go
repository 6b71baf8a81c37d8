package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// ErrBare means that a folder is the top of a bare repository, whose files are all in its worktrees.
var ErrBare = errors.New("a bare repository")

// markBare sets Err if the view is of the top of a bare repository that has worktrees: the folder
// that holds git's, or git's own. It asks the engine only where the disk looks like that.
func (v *View) markBare(ctx context.Context, root, engine string) {
	repo := v.Repo
	if errors.Is(v.Err, ErrNoRepository) {
		repo = &Repo{Top: root, GitDir: root, CommonDir: root}
	}
	if repo == nil || repo.IsLinked() || !repo.looksBare() {
		return
	}

	reader := repo.Reader(engine)
	config, err := reader.Settings(ctx)
	if err != nil || !config.Enabled("core.bare", false) {
		return // a failure shows again when the status is read
	}
	v.Repo = repo
	v.Reader = reader
	worktrees, err := repo.Siblings()
	v.Err = errors.Join(err, fmt.Errorf("%s is %w; its files are in the worktrees %s",
		repo.Top, ErrBare, strings.Join(worktrees, ", ")))
}

func (r *Repo) looksBare() bool {
	has := func(name string) bool {
		found, err := fsutil.Exists(filepath.Join(r.GitDir, name))
		return found || err != nil
	}
	return has("worktrees") && has("HEAD") && !has("index")
}
