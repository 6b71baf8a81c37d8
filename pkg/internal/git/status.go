package git

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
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

// scope is the part of a repository that a [Reader] answers for. The engines work with git's paths,
// which start at the repository's top, and the scope turns those into the workspace's and back.
type scope struct {
	*Repo
	// mount is a member's folder and a slash. It is empty for the workspace's own repository.
	mount string
}

func (s scope) reader(engine string) Reader {
	if engine == Embedded {
		return embedded{scope: s}
	}
	return &system{scope: s}
}

// InStore reports whether a workspace path is the store or lies in it.
func InStore(path string) bool { return fsutil.Within(path, protocol.StoreDir) }

// covers reports whether a path from the top lies in the workspace, and is neither in the store
// nor a temporary file of another handoff process.
func (s scope) covers(fromTop string) bool {
	path, ok := strings.CutPrefix(fromTop, s.Prefix)
	return ok && !InStore(path) && !fsutil.InTemp(path)
}

// workspacePath turns a path from the top, which must lie in the workspace, into one of the workspace.
func (s scope) workspacePath(fromTop string) string {
	return s.mount + strings.TrimPrefix(fromTop, s.Prefix)
}

// fromTop is the reverse of [scope.workspacePath], for several paths.
func (s scope) fromTop(paths []string) []string {
	return lists.Map(paths, func(path string) string { return s.Prefix + strings.TrimPrefix(path, s.mount) })
}

// workspacePaths returns the paths that the scope covers as the workspace's, sorted and each once.
func (s scope) workspacePaths(fromTop []string) []string {
	return lists.SortedSet(lists.Map(lists.Filter(fromTop, s.covers), s.workspacePath))
}

// workspaceChanges returns the changes that the scope covers, with the workspace's paths.
func (s scope) workspaceChanges(all []Change) (changes []Change) {
	for _, change := range all {
		if s.covers(change.Path) {
			change.Path = s.workspacePath(change.Path)
			changes = append(changes, change)
		}
	}
	return changes
}

// newCommit describes a commit, given all that it changed in the whole repository.
func (s scope) newCommit(id, subject string, parents []string, all []Change) Commit {
	outsideStore := func(change Change) bool {
		path, ok := strings.CutPrefix(change.Path, s.Prefix)
		return !ok || !InStore(path)
	}
	storeOnly := len(all) > 0 && !slices.ContainsFunc(all, outsideStore)
	return Commit{ID: id, Subject: subject, Parents: parents, Changes: s.workspaceChanges(all), StoreOnly: storeOnly}
}

// pick answers [Reader.Tree], given files by their path from the top.
func (s scope) pick(files map[string]Object, paths []string) map[string]Object {
	found := map[string]Object{}
	for _, path := range s.fromTop(paths) {
		if file, ok := files[path]; ok {
			found[s.workspacePath(path)] = file
		}
	}
	return found
}

// trackedPaths answers [Reader.Tracked], given the entries of the index.
func (s scope) trackedPaths(items []indexEntry) []string {
	paths := make([]string, 0, len(items))
	for _, item := range items {
		if strings.HasPrefix(item.path, s.Prefix) {
			paths = append(paths, s.workspacePath(item.path))
		}
	}
	return slices.Compact(paths)
}

// conversions answers [Reader.Conversions], given an engine's attributes.
func (s scope) conversions(ctx context.Context, source attributeSource, paths []string) (map[string]Conversion, error) {
	all, err := source(ctx, s.fromTop(paths))
	found := map[string]Conversion{}
	for path, a := range all {
		if a.conversion() != "" {
			found[s.workspacePath(path)] = a.conversion()
		}
	}
	return found, err
}

// finish gives a status, which an engine has gathered with paths from the top and in no order,
// the form that [Status] promises.
func (s scope) finish(status *Status) {
	status.Entries = s.workspaceEntries(status.Entries)
	status.Submodules = s.workspacePaths(status.Submodules)
	status.Links = s.workspacePaths(status.Links)
	status.Ignored = s.workspacePaths(status.Ignored)
	status.NotCheckedOut = s.workspacePaths(status.NotCheckedOut)
	status.Unseen = s.workspaceUnseen(status.Unseen)
}

// workspaceEntries keeps the entries that the scope covers, sorted, and joins those of one path.
// They must come in this order: the change that git lists, the untracked file, the hidden edit.
func (s scope) workspaceEntries(all []Entry) []Entry {
	slices.SortStableFunc(all, byPath)

	entries := all[:0]
	for _, entry := range all {
		if !s.covers(entry.Path) {
			continue
		}
		entry.Path = s.workspacePath(entry.Path)
		if len(entries) == 0 || entries[len(entries)-1].Path != entry.Path {
			entries = append(entries, entry)
			continue
		}

		switch listed := &entries[len(entries)-1]; {
		case !entry.Hidden: // it was removed from the index, but not from the disk
			listed.Untracked = true
			listed.Unstaged = true
			listed.Nested = listed.Nested || entry.Nested
		case !listed.Unstaged: // git shows only the edit that was staged before the hidden one
			entry.Head = listed.Head
			*listed = entry
		}
	}
	return entries
}

// workspaceUnseen keeps the places that touch the workspace, sorted. One that lies in another is left out.
func (s scope) workspaceUnseen(all []Unseen) (outermost []Unseen) {
	var places []Unseen
	for _, place := range all {
		if place.Path == "." || strings.HasPrefix(s.Prefix, place.Path+"/") {
			places = append(places, Unseen{Path: path.Clean(s.mount), Why: place.Why})
		} else if s.covers(place.Path) {
			places = append(places, Unseen{Path: s.workspacePath(place.Path), Why: place.Why})
		}
	}

	slices.SortFunc(places, func(a, b Unseen) int { return strings.Compare(a.Path+"/", b.Path+"/") })
	for _, place := range places {
		if len(outermost) == 0 || !fsutil.Within(place.Path, outermost[len(outermost)-1].Path) {
			outermost = append(outermost, place)
		}
	}
	return outermost
}
