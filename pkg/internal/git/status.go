package git

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
)

// Status is the state of a working tree. Its lists are sorted by path.
type Status struct {
	// Branch is empty when HEAD is detached, and Commit when it is unborn.
	Branch, Commit string
	Operation      Operation
	Settings       Settings
	// IgnoresModes says that git takes no notice of the executable bit on the disk.
	IgnoresModes bool
	// LacksLinks says that git checks a link out as a plain file.
	LacksLinks bool
	// Entries are the paths with uncommitted changes. A submodule is among them only if
	// it is at another commit, whatever changes it has inside.
	Entries []Entry
	// Submodules are all that the index has, checked out or not.
	Submodules []string
	// Links are all the links that the index has.
	Links []string
	// Ignored are the files and folders that an ignore rule names, and nothing below those.
	Ignored []string
	// NotCheckedOut are the files that a sparse checkout leaves out.
	NotCheckedOut []string
	// Unseen is what could not be looked at, and so may hold further changes.
	Unseen []Unseen
}

// Entry is a path that differs between HEAD, the index and the working tree.
type Entry struct {
	Path        string
	Head, Index Object
	// Unstaged says that the working tree differs from the index.
	Unstaged bool
	// Hidden says that `git status` does not show that, because of an index flag or a filter.
	Hidden bool
	// Undecided says that Unstaged is not known: only running the file's conversion would tell.
	Undecided bool
	// Untracked says that the file exists and is neither in the index nor ignored.
	Untracked bool
	// Unmerged says that the index holds a conflict; Index is then absent.
	Unmerged bool
	// Nested marks a submodule or a repository inside this one.
	Nested bool
}

// PathsOf returns the paths of entries, in their order.
func PathsOf(entries []Entry) []string {
	return lists.Map(entries, func(e Entry) string { return e.Path })
}

// GitLists reports whether `git status` shows the entry.
func (e Entry) GitLists() bool { return !e.Hidden || e.Head != e.Index }

// IsRemoved reports whether the index lacks a file that HEAD has, so that a commit would delete it.
func (e Entry) IsRemoved() bool {
	return e.Head.ID != "" && e.Index.ID == "" && !e.Unmerged && !e.Nested
}

// Unseen is a file or a folder that a status does not cover.
type Unseen struct {
	// Path is "." if git does not say which it is.
	Path string
	// Why completes a sentence that starts with the path.
	Why string
}

const whyUnreadable = "cannot be read"

// untrackedEntry returns the entry of an untracked file or, if nested is set,
// of an untracked repository.
func untrackedEntry(path string, nested bool) Entry {
	return Entry{Path: path, Unstaged: true, Untracked: true, Nested: nested}
}

// Undecided lists the entries that are listed only because they may have changes.
func (s *Status) Undecided() (files []Unseen) {
	const why = "may or may not have edits, which only converting it as git does would tell"
	for _, e := range s.Entries {
		if e.Undecided {
			files = append(files, Unseen{Path: e.Path, Why: why})
		}
	}
	return files
}

// Find returns the entry for a path, and false if the path has no uncommitted change.
func (s *Status) Find(path string) (Entry, bool) {
	at, found := slices.BinarySearchFunc(s.Entries, Entry{Path: path}, byPath)
	if !found {
		return Entry{}, false
	}
	return s.Entries[at], true
}

func byPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }

// Operation is a merge, rebase, am, cherry-pick, revert or bisect that is under way.
type Operation struct {
	// Name is empty if there is none.
	Name string
	// Origin is the commit that giving a rebase up goes back to.
	Origin string
	// Autostash is the commit in which it has put the uncommitted changes aside, if any.
	Autostash string
}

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

// operation reads git's folder. It runs git only in a reftable repository, which keeps some of the files as refs.
func (r *Repo) operation(ctx context.Context) (Operation, error) {
	refs, err := r.reftableRefs(ctx, []string{"CHERRY_PICK_HEAD", "REVERT_HEAD", "MERGE_AUTOSTASH"})
	if err != nil {
		return Operation{}, err
	}
	name, err := r.operationName(refs)
	if name == "" {
		return Operation{}, err
	}

	firstID := func(files ...string) string {
		for _, file := range files {
			text, readErr := readIfPresent(filepath.Join(r.GitDir, file))
			err = errors.Join(err, readErr)
			if id := cmp.Or(refs[file], strings.TrimSpace(text)); IsID(id) {
				return id
			}
		}
		return ""
	}
	origin := firstID("rebase-merge/orig-head", "rebase-apply/orig-head")
	autostash := firstID("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
	return Operation{Name: name, Origin: origin, Autostash: autostash}, err
}

func (r *Repo) operationName(refs map[string]string) (string, error) {
	for _, row := range operationFiles {
		found, err := fsutil.Exists(filepath.Join(r.GitDir, row.file))
		if err != nil {
			return "", err
		}
		if found || refs[row.file] != "" {
			return row.operation, nil
		}
	}

	// Between the steps of a series of picks or reverts, only the list of steps is left.
	todo, err := readIfPresent(filepath.Join(r.GitDir, "sequencer", "todo"))
	switch {
	case todo == "":
		return "", err
	case strings.HasPrefix(todo, "revert"):
		return "revert", nil
	}
	return "cherry-pick", nil
}
