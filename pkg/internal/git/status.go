package git

import (
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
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
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.Path
	}
	return paths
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
	i, ok := s.search(path)
	if !ok {
		return Entry{}, false
	}
	return s.Entries[i], true
}

func (s *Status) search(path string) (at int, found bool) {
	return slices.BinarySearchFunc(s.Entries, path, func(e Entry, target string) int {
		return strings.Compare(e.Path, target)
	})
}

// newStatus makes a status from entries whose paths start at the repository's
// top. It keeps those of the workspace, sorted, one for each path.
//
// A file that was removed from the index but not from the disk arrives twice:
// as a staged deletion, which must come first, and as an untracked file.
func (r *Repo) newStatus(branch, commit string, entries []Entry, ignored []string) *Status {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })

	status := &Status{Branch: branch, Commit: commit, Entries: entries[:0]}
	var previous *Entry
	for _, entry := range entries {
		path, ok := r.workspacePath(entry.Path)
		if !ok {
			continue
		}
		if previous != nil && previous.Path == path {
			previous.Untracked = true
			previous.Unstaged = true
			previous.Nested = previous.Nested || entry.Nested
			continue
		}

		entry.Path = path
		status.Entries = append(status.Entries, entry)
		previous = &status.Entries[len(status.Entries)-1]
	}

	for _, name := range ignored {
		if path, ok := r.workspacePath(name); ok {
			status.Ignored = append(status.Ignored, path)
		}
	}
	slices.Sort(status.Ignored)
	return status
}

// addUnseen adds places whose paths start at the repository's top, as far as they
// touch the workspace. One that lies in another is left out.
func (r *Repo) addUnseen(status *Status, places []Unseen) {
	for _, place := range places {
		if place.Path == "." || strings.HasPrefix(r.Prefix, place.Path+"/") {
			status.Unseen = append(status.Unseen, Unseen{Path: ".", Why: place.Why})
			continue
		}
		if path, inside := r.workspacePath(place.Path); inside {
			status.Unseen = append(status.Unseen, Unseen{Path: path, Why: place.Why})
		}
	}

	slices.SortFunc(status.Unseen, func(a, b Unseen) int { return strings.Compare(a.Path+"/", b.Path+"/") })
	var outermost []Unseen
	for _, place := range status.Unseen {
		if len(outermost) == 0 || !fsutil.Within(place.Path, outermost[len(outermost)-1].Path) {
			outermost = append(outermost, place)
		}
	}
	status.Unseen = outermost
}
