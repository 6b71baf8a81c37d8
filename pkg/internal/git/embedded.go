package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// maxSymbolicRefs is how many symbolic refs in a row are followed.
const maxSymbolicRefs = 5

// embedded is the engine that needs no git. It uses go-git to read objects and refs. It works
// out the status itself, because go-git's status reports changes that git does not.
type embedded struct{ scope }

// storage is a repository that is open for one read. It is not safe for concurrent use.
type storage struct {
	scope
	config  Settings
	refs    *dotgit.DotGit
	objects objectStore
}

// withStorage opens the repository, calls read, and closes the pack files that it used.
func withStorage[T any](e embedded, read func(*storage) (T, error)) (result T, err error) {
	s, err := e.open()
	if err == nil {
		result, err = read(s)
		for _, folder := range s.objects {
			_ = folder.Close()
		}
	}
	if err != nil && !errors.Is(err, ErrUnknownCommit) {
		return result, unreadable(err)
	}
	return result, err
}

// unreadable adds the remedy for any failure of this engine.
func unreadable(cause error) error {
	return fmt.Errorf("the embedded git engine cannot read this repository (%w); "+
		"install git, and leave HANDOFF_GIT unset", cause)
}

// open reads the configuration and opens the storage. It refuses the formats
// that go-git cannot read.
func (e embedded) open() (*storage, error) {
	config, err := readSettings(e.Repo)
	if err != nil {
		return nil, err
	}
	if config.Format() != SHA1 {
		return nil, errors.New("its objects are sha256")
	}
	if tree := config.value("core.worktree"); tree != "" && !isSameFolder(absolute(tree, e.GitDir), e.Top) {
		return nil, fmt.Errorf("its working tree is at %s", tree)
	}
	if refs := config.value("extensions.refstorage"); refs != "" && refs != "files" {
		return nil, fmt.Errorf("its refs are kept as %s", refs)
	}

	refs := dotgit.New(dotgit.NewRepositoryFilesystem(osfs.New(e.GitDir), osfs.New(e.CommonDir)))
	objects := openObjects(filepath.Join(e.CommonDir, "objects"))
	return &storage{scope: e.scope, config: config, refs: refs, objects: objects}, nil
}

func (e embedded) Settings(context.Context) (Settings, error) {
	config, err := readSettings(e.Repo)
	if err != nil {
		return nil, unreadable(err)
	}
	return config, nil
}

// head returns the current branch, which is empty if HEAD is detached, and the
// current commit, which is empty if the branch is unborn.
func (s *storage) head() (branch, commit string, err error) {
	name := plumbing.HEAD
	for range maxSymbolicRefs + 1 {
		ref, err := s.refs.Ref(name)
		switch {
		case errors.Is(err, plumbing.ErrReferenceNotFound) && name != plumbing.HEAD:
			return branch, "", nil
		case err != nil:
			return "", "", fmt.Errorf("HEAD: %w", err)
		case ref.Type() != plumbing.SymbolicReference:
			return branch, ref.Hash().String(), nil
		}
		name = ref.Target()
		branch = strings.TrimPrefix(name.String(), "refs/heads/")
	}
	return "", "", errors.New("HEAD is a loop of symbolic refs")
}

func (e embedded) Tracked(context.Context) ([]string, error) {
	return withStorage(e, func(*storage) ([]string, error) {
		items, err := e.readIndex(SHA1, everyEntry)
		return e.trackedPaths(items), err
	})
}

func (e embedded) CleanedIDs(context.Context, []string) map[string]string { return nil }

func (e embedded) Resolve(_ context.Context, hash string) (string, error) {
	return withStorage(e, func(s *storage) (string, error) {
		ids, err := s.objects.expand(hash)
		if err != nil {
			return "", err
		}

		var commits []string
		for _, id := range ids {
			if _, err := s.objects.find(plumbing.CommitObject, id); err == nil {
				commits = append(commits, id)
			} else if !isNotFound(err) {
				return "", err
			}
		}
		if len(commits) != 1 {
			return "", ErrUnknownCommit
		}
		return commits[0], nil
	})
}

func (e embedded) Stashes(context.Context) ([]Stash, error) {
	return withStorage(e, func(s *storage) (stashes []Stash, err error) {
		log, err := e.reflog(stashRef)
		for _, entry := range slices.Backward(log) {
			commit, err := s.commit(entry.to)
			if err != nil {
				return nil, fmt.Errorf("stash %s: %w", Short(entry.to), err)
			}
			stashes = append(stashes, Stash{ID: entry.to, Parents: parentsOf(commit)})
		}
		return stashes, err
	})
}

func (e embedded) Adding(ctx context.Context, tip, path string) (string, error) {
	shallow, err := e.ShallowCommits()
	for next := []string{tip}; len(next) > 0 && err == nil; {
		var objects map[string]Object
		if objects, err = e.Tree(ctx, next[0], []string{path}); objects[path].ID == "" {
			next = next[1:]
			continue
		}
		if tip = next[0]; slices.Contains(shallow, tip) {
			break
		}
		var header Header
		header, err = e.Header(ctx, tip)
		next = header.Parents
	}
	return tip, err
}

func (e embedded) Header(_ context.Context, id string) (Header, error) {
	return withStorage(e, func(s *storage) (Header, error) {
		data, err := s.objects.read(plumbing.CommitObject, id, math.MaxInt64)
		return parseHeader(string(data)), err
	})
}

func (s *storage) commit(id string) (*object.Commit, error) {
	commit := &object.Commit{}
	return commit, s.objects.decode(id, commit)
}

func parentsOf(commit *object.Commit) (ids []string) {
	return lists.Map(commit.ParentHashes, plumbing.Hash.String)
}

func (e embedded) Blobs(_ context.Context, ids []string, limit int64, each func(string, []byte)) error {
	_, err := withStorage(e, func(s *storage) (none struct{}, err error) {
		for _, id := range ids {
			if data, err := s.objects.read(plumbing.BlobObject, id, limit); err != nil && !isNotFound(err) {
				return none, err
			} else if data != nil {
				each(id, data)
			}
		}
		return none, nil
	})
	return err
}

func (e embedded) Diff(_ context.Context, from, to string) ([]Change, error) {
	changes, err := withStorage(e, func(s *storage) ([]Change, error) { return s.diffCommits(from, to) })
	return e.workspaceChanges(changes), err
}

func (e embedded) Tree(_ context.Context, commit string, paths []string) (map[string]Object, error) {
	files, err := withStorage(e, func(s *storage) (map[string]Object, error) { return s.filesOf(commit) })
	return e.pick(files, paths), err
}

// filesOf returns all of a commit's files, by their path from the repository's top.
func (s *storage) filesOf(commit string) (map[string]Object, error) {
	changes, err := s.diffCommits("", commit)
	files := make(map[string]Object, len(changes))
	for _, change := range changes {
		files[change.Path] = change.To
	}
	return files, err
}

// diffCommits compares two commits across the whole repository, sorted by path. go-git's own diff
// takes a tree that it cannot read for the end of the folder, and so would report false changes.
func (s *storage) diffCommits(from, to string) ([]Change, error) {
	trees := map[string]string{}
	for _, id := range []string{from, to} {
		if id == "" {
			continue
		}
		commit, err := s.commit(id)
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", Short(id), err)
		}
		trees[id] = commit.TreeHash.String()
	}
	return s.appendTreeChanges(nil, "", trees[from], trees[to])
}

// appendTreeChanges appends the differences between two trees of the folder dir, which is empty
// or ends in a slash.
func (s *storage) appendTreeChanges(changes []Change, dir, from, to string) ([]Change, error) {
	if from == to {
		return changes, nil
	}
	before, beforeErr := s.readTree(from)
	after, afterErr := s.readTree(to)
	err := cmp.Or(beforeErr, afterErr)
	if err != nil {
		return nil, err
	}

	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if strings.HasSuffix(name, "/") {
			if changes, err = s.appendTreeChanges(changes, dir+name, before[name].ID, after[name].ID); err != nil {
				return nil, err
			}
		} else if before[name] != after[name] {
			changes = append(changes, Change{Path: dir + name, From: before[name], To: after[name]})
		}
	}
	return changes, nil
}

// readTree returns a tree's entries by name, where that of a subtree ends in a slash. The id may be empty.
func (s *storage) readTree(id string) (map[string]Object, error) {
	entries := map[string]Object{}
	if id == "" || id == SHA1.emptyTree() {
		return entries, nil
	}
	var tree object.Tree
	if err := s.objects.decode(id, &tree); err != nil {
		return nil, fmt.Errorf("tree %s: %w", Short(id), err)
	}

	for _, entry := range tree.Entries {
		if entry.Mode == filemode.Dir {
			entry.Name += "/"
		}
		entries[entry.Name] = Object{Mode: Mode(entry.Mode), ID: entry.Hash.String()}
	}
	return entries, nil
}
