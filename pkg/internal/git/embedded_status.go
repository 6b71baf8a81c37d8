package git

import (
	"context"
	"errors"
	"io/fs"
	"slices"
)

func (e *embedded) Status(ctx context.Context) (*Status, error) {
	return withStorage(e, func() (*Status, error) {
		branch, commit, err := e.head()
		if err != nil {
			return nil, err
		}
		headFiles, err := e.filesOf(commit)
		if err != nil {
			return nil, err
		}

		hidden := e.newOverlooked(e.config)
		items, err := e.readIndex(everyEntry)
		if err != nil {
			return nil, err
		}
		scan := e.newScan(e.config, items)
		if err := scan.run(ctx); err != nil {
			return nil, err
		}

		changed := scan.changedEntries(hidden.fileCheck, items, headFiles)
		status := e.newStatus(branch, commit, append(changed, scan.untracked...))
		hidden.addTo(status, slices.DeleteFunc(items, func(item indexEntry) bool { return !hidden.concerns(item) }))
		e.addUnseen(status, scan.unseen)
		status.Operation = e.operation(nil)
		return status, nil
	})
}

// changedEntries returns an entry for each path of HEAD or the index that `git status`
// would list. It removes the index's paths from headFiles as it goes.
func (s *treeScan) changedEntries(check *fileCheck, items []indexEntry, headFiles map[string]Object) []Entry {
	var entries []Entry
	for i, item := range items {
		laterSideOfConflict := i > 0 && items[i-1].path == item.path
		if laterSideOfConflict || !s.repo.inWorkspace(item.path) {
			continue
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
		case !item.overlooked():
			entry.Unstaged = s.modified(check, item)
		}
		if entry.Unstaged || entry.Head != entry.Index {
			entries = append(entries, entry)
		}
	}

	// What is left of HEAD was removed from the index, or lies outside the workspace.
	for name, object := range headFiles {
		entries = append(entries, Entry{Path: name, Head: object, Nested: object.Mode == Submodule})
	}
	return entries
}

// modified reports whether what the scan found at an entry's path is known to differ from it.
func (s *treeScan) modified(check *fileCheck, item indexEntry) bool {
	file := s.find(item.path)
	if file == nil {
		return !slices.ContainsFunc(s.unseen, func(u Unseen) bool { return Within(item.path, u.Path) })
	}
	if item.mode == Submodule {
		return !file.IsDir() || s.isAtOtherCommit(item)
	}

	info, err := file.Info()
	if errors.Is(err, fs.ErrPermission) {
		s.unseen = append(s.unseen, Unseen{Path: item.path, Why: whyUnreadable})
		return false
	}
	return err != nil || check.modified(item, info)
}

// isAtOtherCommit reports whether a submodule's HEAD is not the index's commit. It is
// false for one that is not checked out, and for one that cannot be read, which shows
// when that is asked for its own status.
func (s *treeScan) isAtOtherCommit(item indexEntry) bool {
	repo, err := repoAt(s.repo.fullPath(item.path))
	if err != nil {
		return false
	}
	submodule := newEmbedded(repo)
	commit, err := withStorage(submodule, func() (string, error) {
		_, commit, err := submodule.head()
		return commit, err
	})
	return err == nil && commit != item.object().ID
}
