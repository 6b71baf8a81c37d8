package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// reflogEntry is one move of a ref.
type reflogEntry struct {
	from, to string
	at       time.Time
	// action is git's word on it, such as "commit: Fix the parser".
	action string
}

// stashRef is the ref whose reflog is the list of stashes.
const stashRef = "refs/stash"

// reflog returns the moves of a ref, oldest first. It has none in a reftable repository.
func (r *Repo) reflog(ref string) (entries []reflogEntry, err error) {
	dir := r.CommonDir
	if ref == "HEAD" {
		dir = r.GitDir
	}
	log, err := readIfPresent(filepath.Join(dir, "logs", filepath.FromSlash(ref)))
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
	log, err := r.HeadLog()
	if err != nil || len(log) == 0 {
		return nil
	}

	made := map[string]bool{}
	for _, entry := range log {
		if strings.HasPrefix(entry.action, "commit") {
			made[entry.to] = true
		}
	}
	return made
}

// CommittedOn lists the commits that `git commit` made on a branch, oldest first. Once the branch is deleted, only
// this worktree's reflog tells.
func (r *Repo) CommittedOn(branch string) (commits []string, err error) {
	entries, err := r.reflog("refs/heads/" + branch)
	isOnIt := len(entries) > 0
	if !isOnIt && err == nil {
		entries, err = r.HeadLog()
	}
	for _, entry := range entries {
		if names, isSwitch := strings.CutPrefix(entry.action, "checkout: moving from "); isSwitch {
			isOnIt = strings.HasSuffix(names, " to "+branch)
		}
		if isOnIt && strings.HasPrefix(entry.action, "commit") && IsID(entry.to) {
			commits = append(commits, entry.to)
		}
	}
	return commits, err
}

// Move is a ref going from one commit to another.
type Move struct{ From, To string }

// MergesInto lists, oldest first, the merges and pulls into a branch that its reflog has since a time.
func (r *Repo) MergesInto(branch string, since time.Time) (merges []Move, err error) {
	entries, err := r.reflog("refs/heads/" + branch)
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
	own, ownErr := r.reflog("refs/heads/" + branch)
	moves, err := r.HeadLog()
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

// Past is where HEAD was at some time, as far as its reflog tells.
type Past struct {
	// Commit is empty if HEAD has not moved since.
	Commit string
	// IsOtherBranch says that another branch was checked out than now, and that leaving it changed the commit.
	IsOtherBranch bool
}

// HeadLog holds the moves of a worktree's HEAD, oldest first.
type HeadLog []reflogEntry

// HeadLog reads the reflog of HEAD.
func (r *Repo) HeadLog() (HeadLog, error) { return r.reflog("HEAD") }

// At returns where HEAD was at a time. A move within that second counts as earlier.
func (l HeadLog) At(then time.Time) (past Past) {
	var first, last string
	hasMoved := false
	for _, entry := range l {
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

// Left reports whether the last switch between two times led to another branch, as far as whole seconds tell.
func (l HeadLog) Left(branch string, from, to time.Time) (hasLeft bool) {
	for _, entry := range l {
		isBetween := !entry.at.Before(from.Truncate(time.Second)) && entry.at.Before(to.Truncate(time.Second))
		if isBetween && strings.HasPrefix(entry.action, "checkout: moving from ") {
			hasLeft = !strings.HasSuffix(entry.action, " to "+branch)
		}
	}
	return hasLeft
}

// StashMark identifies a stash, wherever it is in the list. Its JSON is a stored format.
type StashMark struct {
	ID string `json:"id"`
	// OfOtherBranch says that git's label shows it to be made on another branch than the current one.
	OfOtherBranch bool `json:"of_other_branch,omitempty"`
}

// StashMarks lists the stashes, newest first.
func (v *View) StashMarks(ctx context.Context) (marks []StashMark, err error) {
	usesReftable, err := v.Repo.usesReftable()
	if err != nil {
		return nil, err
	}
	if usesReftable {
		stashes, err := v.Stashes(ctx)
		return lists.Map(stashes, func(stash Stash) StashMark { return StashMark{ID: stash.ID} }), err
	}

	log, err := v.Repo.reflog(stashRef)
	for _, entry := range slices.Backward(log) {
		label, _, _ := strings.Cut(entry.action, ": ")
		branch, isLabelled := strings.CutPrefix(strings.Replace(label, "WIP on ", "On ", 1), "On ")
		isOther := isLabelled && branch != cmp.Or(v.State.Branch, "(no branch)")
		if IsID(entry.to) {
			marks = append(marks, StashMark{ID: entry.to, OfOtherBranch: isOther})
		}
	}
	return marks, err
}
