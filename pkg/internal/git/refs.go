package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file reads the refs that every write records. It runs git only in a reftable repository, as
// BenchmarkAgainstGitStatus needs.

// trunkNames are the usual names of a branch that tasks are merged into.
var trunkNames = []string{"main", "master", "trunk", "develop"}

// trunkRemotes are the remotes whose trunks count.
var trunkRemotes = []string{"origin", "upstream"}

// MaxTrunkTips is the most that [View.TrunkTips] returns.
const MaxTrunkTips = 15

// IsTrunk reports whether a branch has one of the usual names of those that tasks are merged into.
func IsTrunk(branch string) bool { return slices.Contains(trunkNames, branch) }

// TrunkTips returns, each once, the tips of the trunks that the current branch may be merged into, among
// them origin's default branch. A branch that is a trunk itself has only those of its remote copies.
func (v *View) TrunkTips(ctx context.Context) (tips []string, err error) {
	originHead, err := readIfPresent(filepath.Join(v.Repo.CommonDir, "refs", "remotes", "origin", "HEAD"))
	if err != nil {
		return nil, err
	}
	names := slices.Clone(trunkNames)
	if name, ok := strings.CutPrefix(strings.TrimSpace(originHead), "ref: refs/remotes/origin/"); ok {
		names = append(names, name)
	}
	if slices.Contains(names, v.State.Branch) {
		names = []string{v.State.Branch}
	}

	var refs []string
	for _, name := range names {
		if name != v.State.Branch {
			refs = append(refs, "refs/heads/"+name)
		}
		for _, remote := range trunkRemotes {
			refs = append(refs, "refs/remotes/"+remote+"/"+name)
		}
	}
	tips, err = v.Repo.readRefs(ctx, refs)
	slices.Sort(tips)
	return slices.Compact(tips), err
}

// readRefs returns the commits of those refs that exist and are not symbolic.
func (r *Repo) readRefs(ctx context.Context, refs []string) (ids []string, err error) {
	isNoID := func(text string) bool { return !IsID(text) }
	usesReftable, reftableErr := r.usesReftable()
	packed, err := readIfPresent(filepath.Join(r.CommonDir, "packed-refs"))
	if err := cmp.Or(reftableErr, err); err != nil {
		return nil, err
	}
	if usesReftable {
		ids, err = (&system{Repo: r}).answerLines(ctx, refs, "cat-file", "--batch-check=%(objectname)")
		return slices.DeleteFunc(ids, isNoID), err
	}

	for _, ref := range refs {
		file := filepath.Join(r.CommonDir, filepath.FromSlash(ref))
		id, err := readIfPresent(file)
		// A folder of that name holds other branches, such as develop/parser.
		if err != nil && !isFolder(file) {
			return nil, err
		}
		if before, _, isPacked := strings.Cut(packed, " "+ref+"\n"); isPacked && id == "" {
			id = before[strings.LastIndexByte(before, '\n')+1:]
		}
		ids = append(ids, strings.TrimSpace(id))
	}
	return slices.DeleteFunc(ids, isNoID), nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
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
		for _, stash := range stashes {
			marks = append(marks, StashMark{ID: stash.ID})
		}
		return marks, err
	}

	log, err := v.Repo.readStashLog()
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

// readStashLog returns the list of stashes, which is the reflog of refs/stash and has the oldest first.
func (r *Repo) readStashLog() ([]reflogEntry, error) {
	return readReflog(filepath.Join(r.CommonDir, "logs", "refs", "stash"))
}
