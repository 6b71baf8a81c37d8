package git

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"
)

// Past is where HEAD was at some time, as far as its reflog tells.
type Past struct {
	// Commit is empty if HEAD has not moved since.
	Commit string
	// IsOtherBranch says that another branch was checked out than now, and that leaving it changed the commit.
	IsOtherBranch bool
}

// HeadLog holds the moves of a worktree's HEAD, oldest first.
type HeadLog struct{ entries []reflogEntry }

// HeadLog reads the reflog of HEAD.
func (r *Repo) HeadLog() (HeadLog, error) {
	entries, err := readReflog(filepath.Join(r.GitDir, "logs", "HEAD"))
	return HeadLog{entries: entries}, err
}

// At returns where HEAD was at a time. A move within that second counts as earlier.
func (l HeadLog) At(then time.Time) (past Past) {
	var first, last string
	hasMoved := false
	for _, entry := range l.entries {
		if !entry.at.After(then) {
			continue
		}
		if past.Commit == "" && strings.Trim(entry.from, "0") != "" && IsID(entry.from) {
			past.Commit = entry.from
		}
		if names, isSwitch := strings.CutPrefix(entry.action, "checkout: moving from "); isSwitch {
			var from string
			from, last, _ = strings.Cut(names, " to ")
			first = cmp.Or(first, from)
			hasMoved = hasMoved || entry.from != entry.to
		}
	}
	past.IsOtherBranch = hasMoved && first != last
	return past
}
