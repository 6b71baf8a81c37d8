package git

import (
	"cmp"
	"context"
	"slices"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

func (e embedded) Status(ctx context.Context) (*Status, error) {
	return withStorage(e, func(s *storage) (*Status, error) {
		branch, commit, err := s.head()
		if err != nil {
			return nil, err
		}
		headFiles, headErr := s.filesOf(commit)
		check, checkErr := newFileCheck(e.scope, s.config, s.attributesOf)
		items, indexErr := e.readIndex(SHA1, everyEntry)
		if err := cmp.Or(headErr, checkErr, indexErr); err != nil {
			return nil, err
		}

		scan := newScan(e.scope, s.config, items)
		if err := scan.run(ctx); err != nil {
			return nil, err
		}
		differences, err := check.compare(ctx, scan.trackedFiles(items))
		if err != nil {
			return nil, err
		}

		status := scan.found
		status.Branch = branch
		status.Commit = commit
		status.Entries = append(changedEntries(items, differences, headFiles), status.Entries...)
		if err := check.addOverlooked(ctx, status, items); err != nil {
			return nil, err
		}
		e.finish(status)
		status.Operation, err = e.operation(ctx)
		return status, err
	})
}

// changedEntries returns an entry for each path of HEAD or the index that `git status`
// would list. It removes the index's paths from headFiles as it goes.
func changedEntries(items []indexEntry, differences map[string]difference, headFiles map[string]Object) []Entry {
	var entries []Entry
	for i, item := range items {
		if i > 0 && items[i-1].path == item.path {
			continue // a later side of a conflict
		}

		entry := Entry{Path: item.path, Head: headFiles[item.path], Index: item.object()}
		entry.Nested = entry.Head.Mode == Submodule || entry.Index.Mode == Submodule
		delete(headFiles, item.path)

		switch {
		case item.unmerged:
			entry.Index = Object{}
			entry.Unmerged = true
			entry.Unstaged = true
		case item.intentToAdd:
			entry.Index = Object{}
			entry.Untracked = true
			entry.Unstaged = true
		default:
			entry.Unstaged = differences[item.path] != unchanged
			entry.Undecided = differences[item.path] == undecided
		}
		if entry.Unstaged || entry.Head != entry.Index {
			entries = append(entries, entry)
		}
	}

	// What is left of HEAD was removed from the index.
	for name, object := range headFiles {
		entries = append(entries, Entry{Path: name, Head: object, Nested: object.Mode == Submodule})
	}
	return entries
}

// trackedFiles returns what the scan has found for those entries that git looks at and that may differ.
func (s *treeScan) trackedFiles(items []indexEntry) (files []trackedFile) {
	for _, item := range items {
		file := s.trackedOnDisk[s.key(item.path)]
		isUnseen := func(u Unseen) bool { return fsutil.Within(item.path, u.Path) }
		switch {
		case item.overlooked(), file == nil && slices.ContainsFunc(s.found.Unseen, isUnseen):
		case file == nil, item.mode == Submodule && (!file.IsDir() || s.isAtOtherCommit(item)):
			files = append(files, trackedFile{indexEntry: item})
		case item.mode != Submodule:
			if info, err := file.Info(); err == nil || fsutil.IsMissing(err) {
				files = append(files, trackedFile{indexEntry: item, info: info})
			} else {
				s.found.Unseen = append(s.found.Unseen, Unseen{Path: item.path, Why: whyUnreadable})
			}
		}
	}
	return files
}

// isAtOtherCommit reports whether a submodule's HEAD is not the index's commit. It is
// false for one that is not checked out, and for one that cannot be read, which shows
// when that is asked for its own status.
func (s *treeScan) isAtOtherCommit(item indexEntry) bool {
	repo, err := repoAt(s.fullPath(item.path))
	if err != nil {
		return false
	}
	commit, err := withStorage(embedded{scope{Repo: repo}}, func(submodule *storage) (string, error) {
		_, commit, err := submodule.head()
		return commit, err
	})
	return err == nil && commit != item.object().ID
}
