package git

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// embedded is the engine that needs no git. It uses go-git for objects, refs
// and the index, and works out the status itself, because go-git's own reports
// changes that git does not.
type embedded struct {
	*Repo
	mu      sync.Mutex // go-git's storage is not safe for concurrent use
	storage *filesystem.Storage
	config  settings
}

func newEmbedded(r *Repo) *embedded { return &embedded{Repo: r} }

// with runs one read against the open storage, and closes its packs afterwards.
func with[T any](e *embedded, read func() (T, error)) (result T, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err = e.open(); err == nil {
		result, err = read()
		_ = e.storage.Close()
	}
	if err != nil && !errors.Is(err, ErrUnknownCommit) {
		err = fmt.Errorf("the embedded git engine cannot read this repository (%w); install git, and leave HANDOFF_GIT unset", err)
	}
	return result, err
}

func (e *embedded) open() (err error) {
	if e.config, err = e.readSettings(); err != nil {
		return err
	}
	if format := e.config.text("extensions.objectformat"); format != "" && format != "sha1" {
		return fmt.Errorf("its objects are %s", format)
	}
	if refs := e.config.text("extensions.refstorage"); refs != "" && refs != "files" {
		return fmt.Errorf("its refs are kept as %s", refs)
	}
	files := dotgit.NewRepositoryFilesystem(osfs.New(e.GitDir), osfs.New(e.CommonDir))
	e.storage = filesystem.NewStorageWithOptions(files, cache.NewObjectLRUDefault(), filesystem.Options{
		KeepDescriptors: true,
		AlternatesFS:    osfs.New(filepath.VolumeName(e.CommonDir) + string(filepath.Separator)),
	})
	return nil
}

func (e *embedded) head() (branch, commit string, err error) {
	ref, err := e.storage.Reference(plumbing.HEAD)
	for depth := 0; err == nil && ref.Type() == plumbing.SymbolicReference; depth++ {
		if depth == 5 {
			return "", "", errors.New("HEAD is a loop of symbolic refs")
		}
		branch = strings.TrimPrefix(ref.Target().String(), "refs/heads/")
		if ref, err = e.storage.Reference(ref.Target()); errors.Is(err, plumbing.ErrReferenceNotFound) {
			return branch, "", nil
		}
	}
	if err != nil {
		return "", "", fmt.Errorf("HEAD: %w", err)
	}
	return branch, ref.Hash().String(), nil
}

func (e *embedded) Tracked(context.Context) ([]string, error) {
	return with(e, func() (paths []string, err error) {
		index, err := e.index()
		if err != nil {
			return nil, err
		}
		for _, entry := range index.Entries {
			if path, ok := strings.CutPrefix(entry.Name, e.Prefix); ok {
				paths = append(paths, path)
			}
		}
		return slices.Compact(paths), nil
	})
}

func (e *embedded) Resolve(_ context.Context, hash string) (string, error) {
	return with(e, func() (string, error) {
		candidates := []plumbing.Hash{plumbing.NewHash(hash)}
		if len(hash) != int(SHA1) {
			prefix, err := hex.DecodeString(hash[:len(hash)&^1])
			if err != nil || len(hash) > int(SHA1) {
				return "", ErrUnknownCommit
			}
			if candidates, err = e.storage.HashesWithPrefix(prefix); err != nil {
				return "", err
			}
		}
		var found []string
		for _, id := range candidates {
			_, err := e.storage.EncodedObject(plumbing.CommitObject, id)
			if err == nil && strings.HasPrefix(id.String(), hash) && !slices.Contains(found, id.String()) {
				found = append(found, id.String())
			} else if err != nil && !errors.Is(err, plumbing.ErrObjectNotFound) {
				return "", err
			}
		}
		if len(found) != 1 {
			return "", ErrUnknownCommit
		}
		return found[0], nil
	})
}

func (e *embedded) Diff(_ context.Context, from, to string) ([]Change, error) {
	return with(e, func() ([]Change, error) {
		changes, err := e.diffCommits(from, to)
		return e.localChanges(changes), err
	})
}

func (e *embedded) Tree(_ context.Context, commit string, paths []string) (map[string]Object, error) {
	return with(e, func() (map[string]Object, error) {
		all, err := e.flatten(commit)
		found := map[string]Object{}
		for _, path := range paths {
			if o, ok := all[e.Prefix+path]; ok {
				found[path] = o
			}
		}
		return found, err
	})
}

// flatten returns a commit's files by their path from the top.
func (e *embedded) flatten(commit string) (map[string]Object, error) {
	changes, err := e.diffCommits("", commit)
	files := make(map[string]Object, len(changes))
	for _, c := range changes {
		files[c.Path] = c.To
	}
	return files, err
}

func (e *embedded) diffCommits(from, to string) ([]Change, error) {
	var trees [2]plumbing.Hash
	for i, id := range []string{from, to} {
		if id != "" {
			commit, err := object.GetCommit(e.storage, plumbing.NewHash(id))
			if err != nil {
				return nil, fmt.Errorf("commit %s: %w", Short(id), err)
			}
			trees[i] = commit.TreeHash
		}
	}
	changes, err := e.diffTrees(nil, "", trees)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// diffTrees appends the differences between two trees; a zero hash is empty.
func (e *embedded) diffTrees(changes []Change, dir string, trees [2]plumbing.Hash) ([]Change, error) {
	if trees[0] == trees[1] {
		return changes, nil
	}
	type sides struct {
		files [2]Object
		trees [2]plumbing.Hash
	}
	names := map[string]sides{}
	for side, id := range trees {
		if id.IsZero() || id.String() == SHA1.emptyTree() {
			continue
		}
		tree, err := object.GetTree(e.storage, id)
		if err != nil {
			return nil, fmt.Errorf("tree %s: %w", Short(id.String()), err)
		}
		for _, entry := range tree.Entries {
			s := names[entry.Name]
			if entry.Mode == filemode.Dir {
				s.trees[side] = entry.Hash
			} else {
				s.files[side] = objectOf(entry.Mode, entry.Hash)
			}
			names[entry.Name] = s
		}
	}
	var err error
	for name, s := range names {
		if s.files[0] != s.files[1] {
			changes = append(changes, Change{dir + name, s.files[0], s.files[1]})
		}
		if changes, err = e.diffTrees(changes, dir+name+"/", s.trees); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func objectOf(mode filemode.FileMode, id plumbing.Hash) Object {
	if mode == filemode.Deprecated {
		mode = filemode.Regular
	}
	return Object{Mode(mode), id.String()}
}

func (e *embedded) Stashes(context.Context) ([]Stash, error) {
	return with(e, func() (stashes []Stash, err error) {
		log, err := os.ReadFile(filepath.Join(e.CommonDir, "logs", "refs", "stash"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.Lines(string(log)) {
			f := strings.Fields(line)
			if len(f) < 2 {
				continue
			}
			commit, err := object.GetCommit(e.storage, plumbing.NewHash(f[1]))
			if err != nil {
				return nil, fmt.Errorf("stash %s: %w", Short(f[1]), err)
			}
			stash := Stash{ID: f[1]}
			for _, parent := range commit.ParentHashes {
				stash.Parents = append(stash.Parents, parent.String())
			}
			stashes = append(stashes, stash)
		}
		slices.Reverse(stashes)
		return stashes, nil
	})
}

func (e *embedded) Blobs(_ context.Context, ids []string, limit int64, each func(string, []byte)) error {
	_, err := with(e, func() (done struct{}, err error) {
		for _, id := range ids {
			blob, err := e.storage.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id))
			if errors.Is(err, plumbing.ErrObjectNotFound) || (err == nil && blob.Size() > limit) {
				continue
			} else if err != nil {
				return done, err
			}
			content, err := blob.Reader()
			if err != nil {
				return done, err
			}
			data, err := io.ReadAll(content)
			if err = errors.Join(err, content.Close()); err != nil {
				return done, err
			}
			each(id, data)
		}
		return done, nil
	})
	return err
}
