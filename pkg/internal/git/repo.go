package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/handoff/handoff/pkg/internal/durable"
	"github.com/handoff/handoff/protocol"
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
}

// Locate finds the repository of the absolute folder dir from the files alone,
// so no inherited GIT_DIR can mislead it. A repository at home, as people keep
// for their dot files, counts only for home itself.
func Locate(dir, home string) (*Repo, error) {
	for top := dir; ; top = filepath.Dir(top) {
		if top == home && top != dir {
			return nil, ErrNoRepository
		}
		repo, err := repoAt(top)
		if err == nil {
			if rel, _ := filepath.Rel(top, dir); rel != "." {
				repo.Prefix = filepath.ToSlash(rel) + "/"
			}
			return repo, nil
		}
		if !errors.Is(err, ErrNoRepository) || top == filepath.Dir(top) {
			return nil, err
		}
	}
}

func repoAt(top string) (*Repo, error) {
	dotGit := filepath.Join(top, ".git")
	info, err := os.Stat(dotGit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRepository
	} else if err != nil {
		return nil, err
	}
	repo := &Repo{Top: top, GitDir: dotGit}
	if !info.IsDir() {
		if repo.GitDir, err = pointer(dotGit, "gitdir:"); err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(filepath.Join(repo.GitDir, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a usable repository: %w", dotGit, err)
	}
	repo.CommonDir, err = pointer(filepath.Join(repo.GitDir, "commondir"), "")
	if errors.Is(err, fs.ErrNotExist) {
		repo.CommonDir, err = repo.GitDir, nil
	}
	return repo, err
}

// pointer reads a file of git's that holds the path of a folder.
func pointer(file, label string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	path, ok := strings.CutPrefix(string(data), label)
	if !ok {
		return "", fmt.Errorf("%s does not point to a repository", file)
	}
	if path = filepath.FromSlash(strings.TrimSpace(path)); !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path), nil
}

// local turns a path from the repository's top into one of the workspace. It
// fails for a path outside the workspace or in the store, and for the temporary
// files of another handoff process.
func (r *Repo) local(path string) (string, bool) {
	path, ok := strings.CutPrefix(path, r.Prefix)
	return path, ok && !InStore(path) && !durable.InTemp(path)
}

// localChanges keeps the changes that [Repo.local] accepts.
func (r *Repo) localChanges(all []Change) []Change {
	var kept []Change
	for _, c := range all {
		if path, ok := r.local(c.Path); ok {
			kept = append(kept, Change{path, c.From, c.To})
		}
	}
	return kept
}

func (r *Repo) commit(id, subject string, all []Change) Commit {
	c := Commit{ID: id, Subject: subject, Changes: r.localChanges(all), StoreOnly: len(all) > 0}
	for _, change := range all {
		path, inside := strings.CutPrefix(change.Path, r.Prefix)
		c.StoreOnly = c.StoreOnly && inside && InStore(path)
	}
	return c
}

// InStore reports whether a workspace path is the store or lies in it.
func InStore(path string) bool {
	rest, ok := strings.CutPrefix(path, protocol.StoreDir)
	return ok && (rest == "" || rest[0] == '/')
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may be gone.
func (r *Repo) Siblings() (dirs []string) {
	var tops []string
	if filepath.Base(r.CommonDir) == ".git" && r.GitDir != r.CommonDir {
		tops = append(tops, filepath.Dir(r.CommonDir))
	}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range linked {
		if dotGit, err := pointer(filepath.Join(r.CommonDir, "worktrees", entry.Name(), "gitdir"), ""); err == nil {
			tops = append(tops, filepath.Dir(dotGit))
		}
	}
	for _, top := range tops {
		if top != r.Top {
			dirs = append(dirs, filepath.Join(top, filepath.FromSlash(r.Prefix)))
		}
	}
	return dirs
}
