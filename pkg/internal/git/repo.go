package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// ErrNoRepository means that a folder is in no repository.
var ErrNoRepository = errors.New("not a git repository")

// Repo says where a workspace's repository is.
type Repo struct {
	// Top is the top of the working tree.
	Top string
	// Prefix is the workspace's path below Top: empty, or ending in a slash.
	Prefix string
	// GitDir is this worktree's own git folder; CommonDir is the one that all
	// worktrees share. They are equal in the main worktree.
	GitDir, CommonDir string
	// Worktree is an id for a linked worktree, and empty for the main one. It stays the same when
	// the worktree's folder moves. Git reuses the name of a removed worktree, so the id includes
	// the time at which the worktree was added.
	Worktree string
}

// Locate finds the repository of the clean, absolute folder dir from the files alone,
// so no inherited GIT_DIR can mislead it. A repository at home, as people keep
// for their dot files, counts only for home itself. It fails with
// [ErrNoRepository] if there is none.
func Locate(dir, home string) (*Repo, error) {
	repo, err := repoAt(dir)
	if above := filepath.Dir(dir); errors.Is(err, ErrNoRepository) && above != dir && above != home {
		if repo, err = Locate(above, home); err == nil {
			repo.Prefix += filepath.Base(dir) + "/"
		}
	}
	return repo, err
}

// repoAt returns the repository whose working tree starts exactly at top. It
// fails with [ErrNoRepository] if top has no .git.
func repoAt(top string) (*Repo, error) {
	dotGit := filepath.Join(top, ".git")
	info, err := os.Stat(dotGit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRepository
	}
	if err != nil {
		return nil, err
	}

	// In a linked worktree or a submodule, .git is a file that names the folder.
	gitDir := dotGit
	if !info.IsDir() {
		gitDir, err = readPathFile(dotGit, "gitdir:")
		if err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a usable repository: %w", dotGit, err)
	}

	link := filepath.Join(gitDir, "commondir")
	info, err = os.Stat(link)
	if errors.Is(err, fs.ErrNotExist) { // only a linked worktree has that file
		return &Repo{Top: top, GitDir: gitDir, CommonDir: gitDir}, nil
	}
	if err != nil {
		return nil, err
	}
	commonDir, err := readPathFile(link, "")
	if err != nil {
		return nil, err
	}
	worktree := filepath.Base(gitDir) + "-" + strconv.FormatInt(info.ModTime().UnixMilli(), 36)
	return &Repo{Top: top, GitDir: gitDir, CommonDir: commonDir, Worktree: worktree}, nil
}

// readPathFile reads one of git's files that holds a label, which may be empty,
// and then a path. A relative path is taken from the file's own folder.
func readPathFile(file, label string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	path, ok := strings.CutPrefix(string(data), label)
	if !ok {
		return "", fmt.Errorf("%s does not point to a repository", file)
	}
	return filepath.Clean(absolute(filepath.FromSlash(strings.TrimSpace(path)), filepath.Dir(file))), nil
}

// fullPath turns a path from the repository's top into one of the file system.
func (r *Repo) fullPath(fromTop string) string {
	return filepath.Join(r.Top, filepath.FromSlash(fromTop))
}

// IsLinked reports whether this is a worktree that was added to the repository.
func (r *Repo) IsLinked() bool { return r.GitDir != r.CommonDir }

// SameAs reports whether two worktrees are known to be of one repository.
func (r *Repo) SameAs(other *Repo) bool { return isSameFolder(r.CommonDir, other.CommonDir) }

func isSameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may no longer exist. Beside an error, it lists those that it could read.
func (r *Repo) Siblings() (dirs []string, err error) {
	var tops []string
	hasMainWorktree := filepath.Base(r.CommonDir) == ".git" // a bare repository has none
	if r.IsLinked() && hasMainWorktree {
		tops = append(tops, filepath.Dir(r.CommonDir))
	}

	worktrees := filepath.Join(r.CommonDir, "worktrees")
	linked, err := os.ReadDir(worktrees)
	if fsutil.IsMissing(err) {
		err = nil
	}
	for _, entry := range linked {
		dotGit, readErr := readPathFile(filepath.Join(worktrees, entry.Name(), "gitdir"), "")
		if readErr == nil {
			tops = append(tops, filepath.Dir(dotGit))
		} else if !fsutil.IsMissing(readErr) {
			err = errors.Join(err, readErr)
		}
	}

	for _, top := range tops {
		if top != r.Top {
			dirs = append(dirs, filepath.Join(top, filepath.FromSlash(r.Prefix)))
		}
	}
	return dirs, err
}

// ShallowCommits lists those at which a shallow clone is cut off. Any other clone has none.
func (r *Repo) ShallowCommits() ([]string, error) {
	listed, err := readIfPresent(filepath.Join(r.CommonDir, "shallow"))
	return slices.DeleteFunc(strings.Fields(listed), func(id string) bool { return !IsID(id) }), err
}

// readIfPresent returns a file's text, which is empty if there is no such file.
func readIfPresent(file string) (string, error) {
	data, err := os.ReadFile(file)
	if fsutil.IsMissing(err) {
		return "", nil
	}
	return string(data), err
}

// absolute returns a path as it is if it is absolute, and otherwise takes it from dir.
func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
