package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// reflogEntry is one move of a ref.
type reflogEntry struct {
	from, to string
	at       time.Time
	// action is git's word on it, such as "commit: Fix the parser".
	action string
}

// readReflog returns the entries of a reflog's file, oldest first. It has none if the file
// is missing, as in a reftable repository.
func readReflog(file string) (entries []reflogEntry, err error) {
	log, err := readIfPresent(file)
	for line := range strings.Lines(log) {
		header, action, _ := strings.Cut(strings.TrimSpace(line), "\t")
		fields := strings.Fields(header) // two ids, a name and an address, a time and its zone
		if len(fields) < 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[len(fields)-2], 10, 64)
		entry := reflogEntry{from: fields[0], to: fields[1], at: time.Unix(seconds, 0), action: action}
		entries = append(entries, entry)
	}
	return entries, err
}

// MadeHere returns the commits that `git commit` made in this worktree, as its
// reflog has them. It is nil if there is no reflog that can be read.
func (r *Repo) MadeHere() map[string]bool {
	entries, err := readReflog(filepath.Join(r.GitDir, "logs", "HEAD"))
	if err != nil || len(entries) == 0 {
		return nil
	}

	made := map[string]bool{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.action, "commit") {
			made[entry.to] = true
		}
	}
	return made
}

// Move is a ref going from one commit to another.
type Move struct{ From, To string }

// MergesInto lists, oldest first, the merges and pulls into a branch that its reflog has since a time.
func (r *Repo) MergesInto(branch string, since time.Time) (merges []Move, err error) {
	entries, err := readReflog(r.branchLog(branch))
	for _, entry := range entries {
		isMerge := strings.HasPrefix(entry.action, "merge") || strings.HasPrefix(entry.action, "pull") ||
			strings.HasPrefix(entry.action, "commit (merge)")
		if isMerge && !entry.at.Before(since.Truncate(time.Second)) && IsID(entry.from) && IsID(entry.to) {
			merges = append(merges, Move{From: entry.from, To: entry.to})
		}
	}
	return merges, err
}

// MadeFrom returns the branch that the current one was just made from or renamed from, which is
// "HEAD" for a detached one. It returns "" if this worktree has left the branch since, or the
// reflogs do not tell.
func (r *Repo) MadeFrom(branch string) (origin string, err error) {
	own, ownErr := readReflog(r.branchLog(branch))
	moves, err := readReflog(filepath.Join(r.GitDir, "logs", "HEAD"))
	if err = cmp.Or(ownErr, err); err != nil || len(own) == 0 {
		return "", err
	}

	for _, entry := range slices.Backward(own) {
		if names, isRename := strings.CutPrefix(entry.action, "Branch: renamed refs/heads/"); isRename {
			origin, _, _ = strings.Cut(names, " ")
			return origin, nil
		}
	}
	var cameFrom []string
	for _, entry := range moves {
		names, isSwitch := strings.CutPrefix(entry.action, "checkout: moving from ")
		if from, to, _ := strings.Cut(names, " to "); isSwitch && to == branch && !entry.at.Before(own[0].at) {
			cameFrom = append(cameFrom, from)
		}
	}
	start, isCreation := strings.CutPrefix(own[0].action, "branch: Created from ")
	switch {
	case !isCreation || len(cameFrom) != 1 || (start != "HEAD" && start != cameFrom[0]):
		return "", nil
	case IsID(cameFrom[0]):
		return "HEAD", nil
	}
	return cameFrom[0], nil
}

func (r *Repo) branchLog(branch string) string {
	return filepath.Join(r.CommonDir, "logs", "refs", "heads", filepath.FromSlash(branch))
}
