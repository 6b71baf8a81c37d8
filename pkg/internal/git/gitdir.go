package git

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// This file reads plain files in git's own folder, so it serves both engines.

// headFiles name the branch that is being worked on. While a rebase has HEAD detached,
// one of its own files does.
var headFiles = []string{"rebase-merge/head-name", "rebase-apply/head-name", "HEAD"}

// Branch returns the branch that is checked out or being rebased, or "" for a detached
// HEAD. It reports false if the files do not tell, as in a reftable repository.
func (r *Repo) Branch() (branch string, known bool) {
	for _, name := range headFiles {
		data, err := os.ReadFile(filepath.Join(r.GitDir, name))
		if err != nil {
			continue
		}
		ref := strings.TrimSpace(strings.TrimPrefix(string(data), "ref:"))
		if branch, isBranch := strings.CutPrefix(ref, "refs/heads/"); isBranch {
			return branch, branch != ".invalid"
		}
		return "", true
	}
	return "", false
}

// Shallow reports whether the clone's history is cut off.
func (r *Repo) Shallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

// ShallowCommits lists those at which a shallow clone is cut off.
func (r *Repo) ShallowCommits() []string {
	listed, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	return slices.DeleteFunc(strings.Fields(string(listed)), func(id string) bool { return !IsID(id) })
}

// Worktree returns an id for a linked worktree, and "" for the main one. The id
// stays the same when the worktree's folder moves. Git reuses the name of a
// removed worktree, so the id includes the time at which the worktree was added.
func (r *Repo) Worktree() string {
	info, err := os.Stat(filepath.Join(r.GitDir, "commondir"))
	if err != nil {
		return ""
	}
	added := strconv.FormatInt(info.ModTime().UnixMilli(), 36)
	return filepath.Base(r.GitDir) + "-" + added
}
