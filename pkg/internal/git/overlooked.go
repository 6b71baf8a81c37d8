package git

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// overlooked finds, for both engines, what `git status` is silent on: clean submodules and links,
// files that a sparse checkout leaves out, and the edits that index flags or a one-way
// filter hide.
type overlooked struct {
	*fileCheck
	isSparse bool
	filters  []Conversion
	// missingFolders remembers the answers of isMissingFolder.
	missingFolders map[string]bool

	// found holds what [overlooked.find] has found. Its entries are the hidden edits.
	found Status
}

func newOverlooked(check *fileCheck) *overlooked {
	return &overlooked{
		fileCheck:      check,
		isSparse:       check.config.Enabled("core.sparsecheckout", false),
		filters:        check.config.oneWayFilters(),
		missingFolders: map[string]bool{".": false},
	}
}

// concerns reports whether an entry of the index may need looking at.
func (o *overlooked) concerns(item indexEntry) bool {
	return item.mode == Submodule || item.mode == Symlink || item.overlooked() || len(o.filters) > 0
}

// find looks at the entries of the index that [overlooked.concerns] accepts.
func (o *overlooked) find(ctx context.Context, items []indexEntry) error {
	filtered, err := o.oneWayFiltered(ctx, items)
	if err != nil {
		return err
	}

	var flagged []trackedFile
	for _, item := range items {
		name, inside := o.repo.workspacePath(item.path)
		a, isFiltered := filtered[item.path]
		switch {
		case !inside:
			continue
		case item.mode == Submodule:
			o.found.Submodules = append(o.found.Submodules, name)
			continue
		case item.mode == Symlink:
			o.found.Links = append(o.found.Links, name)
		}
		if !item.overlooked() && !isFiltered {
			continue
		}

		info, err := o.lstat(item.path)
		file := trackedFile{indexEntry: item, info: info}
		switch {
		case fsutil.IsMissing(err) && item.skipWorktree && o.isSparse:
			o.found.NotCheckedOut = append(o.found.NotCheckedOut, name)
		case fsutil.IsMissing(err):
			o.addEdit(item, changed)
		case err != nil:
			o.found.Unseen = append(o.found.Unseen, Unseen{Path: name, Why: whyUnreadable})
		case !isFiltered:
			flagged = append(flagged, file)
		// `git add` gives the index the file's size and times, but not what the filter took out.
		case !o.sameContent(file, a):
			o.addEdit(item, changed)
		}
	}

	differences, err := o.compare(ctx, flagged)
	for _, file := range flagged {
		if differences[file.path] != unchanged {
			o.addEdit(file.indexEntry, differences[file.path])
		}
	}
	return err
}

// oneWayFiltered returns, by path, the attributes of the entries that are under a one-way filter.
func (o *overlooked) oneWayFiltered(ctx context.Context, items []indexEntry) (map[string]attributes, error) {
	if len(o.filters) == 0 {
		return nil, nil
	}
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = item.path
	}
	all, err := o.attributesOf(ctx, paths)

	filtered := map[string]attributes{}
	for i, a := range all {
		if slices.Contains(o.filters, a.conversion()) {
			filtered[paths[i]] = a
		}
	}
	return filtered, err
}

func (o *overlooked) addEdit(item indexEntry, d difference) {
	o.found.Entries = append(o.found.Entries, Entry{
		Path:      strings.TrimPrefix(item.path, o.repo.Prefix),
		Head:      item.object(),
		Index:     item.object(),
		Unstaged:  true,
		Hidden:    true,
		Undecided: d == undecided,
	})
}

// addTo completes a status with what was found.
func (o *overlooked) addTo(status *Status) {
	status.Settings = o.config
	status.IgnoresModes = !o.hasFileModes
	status.LacksLinks = !o.hasSymlinks
	status.Submodules = slices.Compact(o.found.Submodules)
	status.Links = slices.Compact(o.found.Links)
	status.NotCheckedOut = o.found.NotCheckedOut
	status.Unseen = append(status.Unseen, o.found.Unseen...)

	var unlisted []Entry
	for _, edit := range o.found.Entries {
		at, listed := status.search(edit.Path)
		if !listed {
			unlisted = append(unlisted, edit)
		} else if !status.Entries[at].Unstaged {
			edit.Head = status.Entries[at].Head
			status.Entries[at] = edit
		}
	}
	if len(unlisted) > 0 {
		status.Entries = append(status.Entries, unlisted...)
		slices.SortFunc(status.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	}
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
	o.missingFolders[dir] = fsutil.IsMissing(err)
	return o.missingFolders[dir]
}
