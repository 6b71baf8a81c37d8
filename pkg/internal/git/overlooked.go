package git

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
)

// overlooked finds, for both engines, what `git status` is silent on: clean submodules,
// files that a sparse checkout leaves out, and the edits that index flags or a one-way
// filter hide.
type overlooked struct {
	*fileCheck
	isSparse bool
	filters  []Conversion
	// missingFolders remembers the answers of isMissingFolder.
	missingFolders map[string]bool
}

func (r *Repo) newOverlooked(config settings) *overlooked {
	return &overlooked{
		fileCheck:      r.newFileCheck(config),
		isSparse:       config.enabled("core.sparsecheckout", false),
		filters:        config.oneWayFilters(),
		missingFolders: map[string]bool{".": false},
	}
}

// concerns reports whether an entry of the index needs looking at.
func (o *overlooked) concerns(item indexEntry) bool {
	return item.mode == Submodule || item.overlooked() || o.isFiltered(item)
}

func (o *overlooked) isFiltered(item indexEntry) bool {
	return len(o.filters) > 0 && slices.Contains(o.filters, o.attributes.conversionOf(item.path))
}

// addTo completes a status, given the entries of the index that [overlooked.concerns] accepts.
func (o *overlooked) addTo(status *Status, items []indexEntry) {
	status.IgnoresModes = !o.hasFileModes
	status.LacksLinks = !o.hasSymlinks

	var unlisted []Entry
	for _, item := range items {
		name, inside := o.repo.workspacePath(item.path)
		if inside && item.mode == Submodule {
			status.Submodules = append(status.Submodules, name)
			continue
		}
		at, listed := status.search(name)
		if !inside || (listed && status.Entries[at].Unstaged) || !o.isEdited(status, name, item) {
			continue
		}

		if listed {
			status.Entries[at].Unstaged = true
			status.Entries[at].Hidden = true
			continue
		}
		object := item.object()
		unlisted = append(unlisted, Entry{Path: name, Head: object, Index: object, Unstaged: true, Hidden: true})
	}

	status.Submodules = slices.Compact(status.Submodules)
	if len(unlisted) > 0 {
		status.Entries = append(status.Entries, unlisted...)
		slices.SortFunc(status.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	}
}

// isEdited reports whether a file differs from the index. It adds one that is not checked
// out, or cannot be looked at, to the status under its name in the workspace.
func (o *overlooked) isEdited(status *Status, name string, item indexEntry) bool {
	info, err := o.lstat(item.path)
	switch {
	case isMissing(err) && item.skipWorktree && o.isSparse:
		status.NotCheckedOut = append(status.NotCheckedOut, name)
		return false
	case isMissing(err):
		return true
	case err != nil:
		status.Unseen = append(status.Unseen, Unseen{Path: name, Why: whyUnreadable})
		return false
	case o.isFiltered(item):
		// `git add` gives the index the file's size and times, but not what the filter took out.
		return !o.sameContent(item, info)
	}
	return o.modified(item, info)
}

// lstat spares the call for a file whose folder is missing, as most are in a sparse checkout.
func (o *overlooked) lstat(name string) (fs.FileInfo, error) {
	if o.isMissingFolder(path.Dir(name)) {
		return nil, fs.ErrNotExist
	}
	return os.Lstat(o.repo.fullPath(name))
}

func (o *overlooked) isMissingFolder(dir string) bool {
	if missing, known := o.missingFolders[dir]; known {
		return missing
	}
	_, err := o.lstat(dir)
	o.missingFolders[dir] = isMissing(err)
	return o.missingFolders[dir]
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
