package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// This file reads plain files in git's own folder, so it serves both engines.

// operationFiles are what git keeps in its folder while an operation is under
// way. The first that exists names the operation: am and rebase share a folder,
// and a rebase may stop in the middle of a merge.
var operationFiles = []struct{ file, operation string }{
	{file: "rebase-merge", operation: "rebase"},
	{file: "rebase-apply/applying", operation: "am"},
	{file: "rebase-apply", operation: "rebase"},
	{file: "MERGE_HEAD", operation: "merge"},
	{file: "CHERRY_PICK_HEAD", operation: "cherry-pick"},
	{file: "REVERT_HEAD", operation: "revert"},
	{file: "BISECT_LOG", operation: "bisect"},
}

// autostashFiles are where a rebase or a merge keeps the id of its autostash.
var autostashFiles = []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"}

// Operation names the merge, rebase, am, cherry-pick, revert or bisect that is
// under way, and returns "" if there is none.
func (r *Repo) Operation() string {
	for _, row := range operationFiles {
		if _, err := os.Lstat(filepath.Join(r.GitDir, row.file)); err == nil {
			return row.operation
		}
	}

	// Between the steps of a series of picks or reverts, only the list of steps is left.
	todo, err := os.ReadFile(filepath.Join(r.GitDir, "sequencer", "todo"))
	if err != nil {
		return ""
	}
	if strings.HasPrefix(string(todo), "revert") {
		return "revert"
	}
	return "cherry-pick"
}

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

// Autostash returns the commit in which a rebase or merge that is under way has
// put the uncommitted changes aside, or "".
func (r *Repo) Autostash() string {
	for _, name := range autostashFiles {
		data, _ := os.ReadFile(filepath.Join(r.GitDir, name))
		if id := strings.TrimSpace(string(data)); IsID(id) {
			return id
		}
	}
	return ""
}

// MadeHere returns the commits that `git commit` made in this worktree, as its
// reflog has them. It is nil if there is no reflog.
func (r *Repo) MadeHere() map[string]bool {
	log, err := os.ReadFile(filepath.Join(r.GitDir, "logs", "HEAD"))
	if err != nil {
		return nil
	}

	made := map[string]bool{}
	for line := range strings.Lines(string(log)) {
		header, action, _ := strings.Cut(line, "\t")
		fields := strings.SplitN(header, " ", 3) // the old id, the new id, and who and when
		if len(fields) == 3 && strings.HasPrefix(action, "commit") {
			newID := fields[1]
			made[newID] = true
		}
	}
	return made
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
