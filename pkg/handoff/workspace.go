package handoff

import (
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/prose"
	"github.com/handoff/handoff/protocol"
)

// Workspace is a project folder, which may or may not have a store yet.
type Workspace struct {
	root string
	// start is the folder that relative paths are taken from.
	start string
	home  string
	// engine is the git engine's name.
	engine string
	// confined is OpenOptions.Confined.
	confined bool
}

// OpenOptions say how to find a workspace.
type OpenOptions struct {
	// Dir stands in for the current folder.
	Dir string
	// Project is a folder to act as if started in, or the slug of the
	// workspace that would be found without it.
	Project string
	// Confined is for servers, whose callers are not at the keyboard. Open then
	// refuses to fall back on the home folder or the file system's root, and a
	// ref may be a path only if it leads into a store.
	Confined bool
}

// Open finds the workspace: from Project if it is given, else the folder in
// HANDOFF_PROJECT_ROOT or PASSOFF_PROJECT_ROOT, else the nearest folder upward
// that holds .git or a store, else the current one. It creates nothing.
func Open(opts OpenOptions) (*Workspace, error) {
	engine, err := git.Engine()
	if err != nil {
		return nil, fail(Usage, "bad-environment", "%w", err)
	}
	w := &Workspace{engine: engine, confined: opts.Confined}
	if home, err := os.UserHomeDir(); err == nil {
		w.home, _ = filepath.EvalSymlinks(home)
	}
	if opts.Project != "" {
		w.start = opts.Dir
		if dir, err := realDir(w.Path(opts.Project)); err == nil {
			w.start, w.root = dir, w.climb(dir)
			return w, nil
		}
	}
	if w.start, err = realDir(opts.Dir); err != nil {
		return nil, fail(NotFound, "no-project", "the folder to start in cannot be opened: %w", err)
	}
	fixed := cmp.Or(os.Getenv("HANDOFF_PROJECT_ROOT"), os.Getenv("PASSOFF_PROJECT_ROOT"))
	if fixed == "" {
		w.root = w.climb(w.start)
	} else if w.root, err = realDir(w.Path(fixed)); err != nil {
		return nil, fail(NotFound, "no-project", "HANDOFF_PROJECT_ROOT or PASSOFF_PROJECT_ROOT names no folder (%w); correct or unset it", err)
	}
	switch {
	case opts.Project != "" && opts.Project != w.Slug():
		return nil, fail(NotFound, "no-project", "project %s is neither a folder nor this workspace's slug, %s; give the project's path",
			prose.Code(opts.Project), w.Slug())
	case opts.Confined && fixed == "" && (w.root == w.home || w.root == filepath.Dir(w.root)):
		return nil, fail(Usage, "no-project", "%s is not a project; give the project's absolute path as `project`", w.root)
	}
	return w, nil
}

func realDir(dir string) (string, error) {
	if dir == "" {
		// os.Getwd prefers $PWD, which on macOS has the letter case that was
		// typed, and not the one that git and earlier snapshots know.
		dir, _ = syscall.Getwd()
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, _ := os.Stat(dir); err == nil && (info == nil || !info.IsDir()) {
		err = fmt.Errorf("%s is not a folder", dir)
	}
	return dir, err
}

func (w *Workspace) climb(start string) string {
	for dir := start; dir != w.home || dir == start; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break // a store at the root would capture every folder of the machine
		}
		if _, err := os.Lstat(storeDirOf(dir)); err == nil {
			return dir
		}
	}
	return start
}

// Root is the workspace's absolute path, with links resolved.
func (w *Workspace) Root() string { return w.root }

// Slug is a short name for the workspace: its folder's name and a hash of its path.
func (w *Workspace) Slug() string { return filepath.Base(w.root) + "-" + shortHash(w.root) }

func shortHash(text string) string {
	sum := sha1.Sum([]byte(text))
	return hex.EncodeToString(sum[:3])
}

// Path makes a path absolute, taking a relative one from the folder that the
// workspace was opened in, and "~/" from the home folder.
func (w *Workspace) Path(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok && w.home != "" {
		return filepath.Join(w.home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.start, path)
}

func (w *Workspace) storeDir() string { return storeDirOf(w.root) }

func storeDirOf(root string) string {
	return filepath.Join(root, filepath.FromSlash(protocol.StoreDir))
}

// rootOfStore returns the workspace whose store is dir.
func rootOfStore(dir string) (root string, ok bool) {
	root = filepath.Dir(filepath.Dir(dir))
	return root, storeDirOf(root) == dir
}

// relative returns an absolute path as one of the workspace, if it lies in it.
func (w *Workspace) relative(path string) (string, bool) {
	rel, err := filepath.Rel(w.root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// is reports whether a recorded path means this workspace.
func (w *Workspace) is(recorded string) bool {
	if strings.HasPrefix(filepath.ToSlash(recorded), "//") { // looking it up could reach a network share
		return recorded == w.root
	}
	if !filepath.IsAbs(recorded) && !strings.HasPrefix(recorded, "~") {
		return false
	}
	dir, err := filepath.EvalSymlinks(w.Path(recorded))
	return err == nil && dir == w.root
}
