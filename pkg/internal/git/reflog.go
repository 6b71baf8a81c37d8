package git

import (
	"os"
	"path/filepath"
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

// readReflog returns the entries of a reflog's file, oldest first. A reftable repository has no such file.
func readReflog(file string) (entries []reflogEntry, err error) {
	log, err := os.ReadFile(file)
	for line := range strings.Lines(string(log)) {
		header, action, _ := strings.Cut(line, "\t")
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
// reflog has them. It is nil if there is no reflog.
func (r *Repo) MadeHere() map[string]bool {
	entries, err := readReflog(filepath.Join(r.GitDir, "logs", "HEAD"))
	if err != nil {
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
func (r *Repo) MergesInto(branch string, since time.Time) (merges []Move) {
	entries, _ := readReflog(filepath.Join(r.CommonDir, "logs", "refs", "heads", filepath.FromSlash(branch)))
	for _, entry := range entries {
		isMerge := strings.HasPrefix(entry.action, "merge") || strings.HasPrefix(entry.action, "pull") ||
			strings.HasPrefix(entry.action, "commit (merge)")
		if isMerge && !entry.at.Before(since.Truncate(time.Second)) && IsID(entry.from) && IsID(entry.to) {
			merges = append(merges, Move{From: entry.from, To: entry.to})
		}
	}
	return merges
}
