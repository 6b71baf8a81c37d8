package git

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/protocol"
)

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
