package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// This file reads plain files in git's own folder, so it serves both engines.

// headFiles name the branch that is being worked on. While a rebase has HEAD detached,
// one of its own files does.
var headFiles = []string{"rebase-merge/head-name", "rebase-apply/head-name", "HEAD"}

// Branch returns the branch that is checked out or being rebased, or "" for a detached
// HEAD. It reports false if the files do not tell, as in a reftable repository.
func (r *Repo) Branch() (branch string, known bool) {
	for _, name := range headFiles {
		text, err := readIfPresent(filepath.Join(r.GitDir, name))
		if err != nil {
			break
		}
		if text != "" {
			branch, isBranch := strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(text, "ref:")), "refs/heads/")
			if !isBranch {
				return "", true
			}
			return branch, branch != ".invalid"
		}
	}
	return "", false
}

// ShallowCommits lists those at which a shallow clone is cut off. Any other clone has none.
func (r *Repo) ShallowCommits() ([]string, error) {
	listed, err := readIfPresent(filepath.Join(r.CommonDir, "shallow"))
	return slices.DeleteFunc(strings.Fields(listed), func(id string) bool { return !IsID(id) }), err
}

// usesReftable reports whether the refs are not files.
func (r *Repo) usesReftable() (bool, error) {
	return fsutil.Exists(filepath.Join(r.CommonDir, "reftable"))
}

// readIfPresent returns a file's text, which is empty if there is no such file.
func readIfPresent(file string) (string, error) {
	data, err := os.ReadFile(file)
	if fsutil.IsMissing(err) {
		return "", nil
	}
	return string(data), err
}
