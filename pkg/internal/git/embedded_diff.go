package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

func (e *embedded) Diff(_ context.Context, from, to string) ([]Change, error) {
	return withStorage(e, func() ([]Change, error) {
		changes, err := e.diffCommits(from, to)
		if err != nil {
			return nil, err
		}
		return e.workspaceChanges(changes), nil
	})
}

func (e *embedded) Tree(_ context.Context, commit string, paths []string) (map[string]Object, error) {
	return withStorage(e, func() (map[string]Object, error) {
		files, err := e.filesOf(commit)
		if err != nil {
			return nil, err
		}

		found := map[string]Object{}
		for _, path := range paths {
			if file, ok := files[e.Prefix+path]; ok {
				found[path] = file
			}
		}
		return found, nil
	})
}

// filesOf returns all of a commit's files, by their path from the repository's top.
func (e *embedded) filesOf(commit string) (map[string]Object, error) {
	changes, err := e.diffCommits("", commit)
	if err != nil {
		return nil, err
	}

	files := make(map[string]Object, len(changes))
	for _, change := range changes {
		files[change.Path] = change.To
	}
	return files, nil
}

// diffCommits compares two commits across the whole repository, sorted by path.
func (e *embedded) diffCommits(from, to string) ([]Change, error) {
	fromTree, err := e.treeOf(from)
	if err != nil {
		return nil, err
	}
	toTree, err := e.treeOf(to)
	if err != nil {
		return nil, err
	}

	changes, err := e.appendTreeChanges(nil, "", fromTree, toTree)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// treeOf returns the id of a commit's tree, or the zero hash for the empty commit.
func (e *embedded) treeOf(id string) (plumbing.Hash, error) {
	if id == "" {
		return plumbing.ZeroHash, nil
	}
	commit, err := object.GetCommit(e.storage, plumbing.NewHash(id))
	if err != nil {
		return plumbing.ZeroHash, fmt.Errorf("commit %s: %w", Short(id), err)
	}
	return commit.TreeHash, nil
}

// treeEntry is what a tree has under one name: a file, a subtree or, as the zero
// value, nothing.
type treeEntry struct {
	file    Object
	subtree plumbing.Hash
}

// appendTreeChanges appends, in no order, the differences between two trees of the
// folder dir, which is empty or ends in a slash. The zero hash is an empty tree.
func (e *embedded) appendTreeChanges(changes []Change, dir string, from, to plumbing.Hash) ([]Change, error) {
	if from == to {
		return changes, nil
	}
	before, err := e.readTree(from)
	if err != nil {
		return nil, err
	}
	after, err := e.readTree(to)
	if err != nil {
		return nil, err
	}

	// A deleted name gets an empty entry, so that one loop meets every name.
	for name := range before {
		if _, kept := after[name]; !kept {
			after[name] = treeEntry{}
		}
	}

	for name, now := range after {
		old := before[name]
		if old.file != now.file {
			changes = append(changes, Change{Path: dir + name, From: old.file, To: now.file})
		}
		changes, err = e.appendTreeChanges(changes, dir+name+"/", old.subtree, now.subtree)
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// readTree returns a tree's entries by name, in a map that the caller may change.
func (e *embedded) readTree(id plumbing.Hash) (map[string]treeEntry, error) {
	if id.IsZero() || id.String() == SHA1.emptyTree() {
		return map[string]treeEntry{}, nil
	}
	tree, err := object.GetTree(e.storage, id)
	if err != nil {
		return nil, fmt.Errorf("tree %s: %w", Short(id.String()), err)
	}

	entries := make(map[string]treeEntry, len(tree.Entries))
	for _, stored := range tree.Entries {
		entry := entries[stored.Name]
		if stored.Mode == filemode.Dir {
			entry.subtree = stored.Hash
		} else {
			entry.file = objectOf(stored.Mode, stored.Hash)
		}
		entries[stored.Name] = entry
	}
	return entries, nil
}

// objectOf converts from go-git's types. As git does, it takes the mode that old
// repositories gave to group-writable files for a regular one.
func objectOf(mode filemode.FileMode, id plumbing.Hash) Object {
	if mode == filemode.Deprecated {
		mode = filemode.Regular
	}
	return Object{Mode: Mode(mode), ID: id.String()}
}
