package git

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// What follows is read from plain files in git's folder, so both engines share it.

// Operation names the merge, rebase, cherry-pick, revert or bisect under way.
func (r *Repo) Operation() string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(r.GitDir, sign[0])); err == nil {
			return sign[1]
		}
	}
	// Between the steps of a series, only the list of steps is left.
	if todo, err := os.ReadFile(filepath.Join(r.GitDir, "sequencer", "todo")); err == nil {
		if strings.HasPrefix(string(todo), "revert") {
			return "revert"
		}
		return "cherry-pick"
	}
	return ""
}

// Shallow reports whether the clone's history is cut off.
func (r *Repo) Shallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

// Autostash returns the commit in which a rebase or merge that is under way has
// put the uncommitted changes aside, or "".
func (r *Repo) Autostash() string {
	for _, name := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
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
		ids, action, _ := strings.Cut(line, "\t")
		if f := strings.SplitN(ids, " ", 3); len(f) == 3 && strings.HasPrefix(action, "commit") {
			made[f[1]] = true
		}
	}
	return made
}

// Worktree identifies a linked worktree, and is "" for the main one. It stays
// when the folder moves. Git reuses the name of a removed worktree, so the time
// at which it was added is part of it.
func (r *Repo) Worktree() string {
	info, err := os.Stat(filepath.Join(r.GitDir, "commondir"))
	if err != nil {
		return ""
	}
	return filepath.Base(r.GitDir) + "-" + strconv.FormatInt(info.ModTime().UnixMilli(), 36)
}
