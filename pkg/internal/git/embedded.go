package git

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// maxSymbolicRefs is how many symbolic refs in a row are followed.
const maxSymbolicRefs = 5

// embedded is the engine that needs no git. It uses go-git for objects and
// refs. It works out the status itself, because go-git's status reports
// changes that git does not.
type embedded struct {
	*Repo
	mu sync.Mutex // go-git's storage is not safe for concurrent use
	// storage and config may be used only inside [withStorage].
	storage *filesystem.Storage
	config  Settings
}

func newEmbedded(r *Repo) *embedded { return &embedded{Repo: r} }

// withStorage opens the repository, calls read, and closes the pack files that it
// used. Every method of [Reader] goes through it, and only one runs at a time.
func withStorage[T any](e *embedded, read func() (T, error)) (T, error) {
	e.mu.Lock()
	defer e.mu.Unlock()

	if err := e.open(); err != nil {
		var zero T
		return zero, unreadable(err)
	}

	result, err := read()
	_ = e.storage.Close()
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
func (e *embedded) open() error {
	config, err := e.readSettings()
	if err != nil {
		return err
	}
	if config.Format() != SHA1 {
		return errors.New("its objects are sha256")
	}
	if tree := config.value("core.worktree"); tree != "" && !e.isTop(tree) {
		return fmt.Errorf("its working tree is at %s", tree)
	}
	if refs := config.value("extensions.refstorage"); refs != "" && refs != "files" {
		return fmt.Errorf("its refs are kept as %s", refs)
	}

	files := dotgit.NewRepositoryFilesystem(osfs.New(e.GitDir), osfs.New(e.CommonDir))
	volumeRoot := filepath.VolumeName(e.CommonDir) + string(filepath.Separator)
	e.config = config
	e.storage = filesystem.NewStorageWithOptions(files, cache.NewObjectLRUDefault(), filesystem.Options{
		KeepDescriptors: true,
		AlternatesFS:    osfs.New(volumeRoot), // a shared clone borrows objects from anywhere
	})
	return nil
}

// isTop reports whether a path, which may start at git's folder, is known to lead to the working tree.
func (e *embedded) isTop(dir string) bool {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(e.GitDir, dir)
	}
	return isSameFolder(dir, e.Top)
}

func (e *embedded) Settings(context.Context) (Settings, error) {
	config, err := e.readSettings()
	if err != nil {
		return nil, unreadable(err)
	}
	return config, nil
}

// head returns the current branch, which is empty if HEAD is detached, and the
// current commit, which is empty if the branch is unborn.
func (e *embedded) head() (branch, commit string, err error) {
	ref, err := e.storage.Reference(plumbing.HEAD)
	if err != nil {
		return "", "", fmt.Errorf("HEAD: %w", err)
	}

	for followed := 0; ref.Type() == plumbing.SymbolicReference; followed++ {
		if followed == maxSymbolicRefs {
			return "", "", errors.New("HEAD is a loop of symbolic refs")
		}

		branch = strings.TrimPrefix(ref.Target().String(), "refs/heads/")
		ref, err = e.storage.Reference(ref.Target())
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return branch, "", nil
		}
		if err != nil {
			return "", "", fmt.Errorf("HEAD: %w", err)
		}
	}
	return branch, ref.Hash().String(), nil
}

func (e *embedded) Tracked(context.Context) ([]string, error) {
	return withStorage(e, func() ([]string, error) {
		items, err := e.readIndex(SHA1, everyEntry)
		return e.trackedPaths(items), err
	})
}

func (e *embedded) CleanedIDs(context.Context, []string) map[string]string { return nil }

func (e *embedded) Resolve(_ context.Context, hash string) (string, error) {
	return withStorage(e, func() (string, error) {
		candidates, err := e.candidateIDs(hash)
		if err != nil {
			return "", err
		}

		var commits []string
		for _, candidate := range candidates {
			_, err := e.storage.EncodedObject(plumbing.CommitObject, candidate)
			if errors.Is(err, plumbing.ErrObjectNotFound) {
				continue
			}
			if err != nil {
				return "", err
			}
			if id := candidate.String(); strings.HasPrefix(id, hash) && !slices.Contains(commits, id) {
				commits = append(commits, id)
			}
		}

		if len(commits) != 1 {
			return "", ErrUnknownCommit
		}
		return commits[0], nil
	})
}

// candidateIDs returns the ids that a hexadecimal prefix may stand for. They can
// repeat, name a missing object, or differ from the prefix in its last digit.
func (e *embedded) candidateIDs(hash string) ([]plumbing.Hash, error) {
	if len(hash) == int(SHA1) {
		return []plumbing.Hash{plumbing.NewHash(hash)}, nil
	}

	wholeBytes := hash[:len(hash)-len(hash)%2]
	prefix, err := hex.DecodeString(wholeBytes)
	if err != nil || len(hash) > int(SHA1) {
		return nil, ErrUnknownCommit
	}
	return e.storage.HashesWithPrefix(prefix)
}

func (e *embedded) StashBase(_ context.Context, id string) (string, error) {
	return withStorage(e, func() (string, error) {
		stash, err := e.readStash(id)
		if len(stash.Parents) == 0 {
			return "", cmp.Or(err, ErrUnknownCommit)
		}
		return stash.Parents[0], nil
	})
}

func (e *embedded) Stashes(context.Context) ([]Stash, error) {
	return withStorage(e, func() ([]Stash, error) {
		log, err := e.readStashLog()
		if err != nil {
			return nil, err
		}

		var stashes []Stash
		for _, entry := range log {
			stash, err := e.readStash(entry.to)
			if err != nil {
				return nil, err
			}
			stashes = append(stashes, stash)
		}
		slices.Reverse(stashes)
		return stashes, nil
	})
}

func (e *embedded) readStash(id string) (Stash, error) {
	header, err := e.readHeader(id)
	if err != nil {
		return Stash{}, fmt.Errorf("stash %s: %w", Short(id), err)
	}
	return Stash{ID: id, Parents: header.Parents}, nil
}

func (e *embedded) Header(_ context.Context, commit string) (Header, error) {
	return withStorage(e, func() (Header, error) { return e.readHeader(commit) })
}

func (e *embedded) readHeader(id string) (Header, error) {
	commit, err := object.GetCommit(e.storage, plumbing.NewHash(id))
	if err != nil {
		return Header{}, err
	}

	header := Header{CommitterEmail: commit.Committer.Email, Committed: commit.Committer.When.Unix()}
	for _, parent := range commit.ParentHashes {
		header.Parents = append(header.Parents, parent.String())
	}
	return header, nil
}

func (e *embedded) Blobs(_ context.Context, ids []string, limit int64, each func(string, []byte)) error {
	_, err := withStorage(e, func() (struct{}, error) {
		return struct{}{}, e.readBlobs(ids, limit, each)
	})
	return err
}

func (e *embedded) readBlobs(ids []string, limit int64, each func(string, []byte)) error {
	for _, id := range ids {
		blob, err := e.storage.EncodedObject(plumbing.BlobObject, plumbing.NewHash(id))
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			continue
		}
		if err != nil {
			return err
		}
		if blob.Size() > limit {
			continue
		}

		data, err := readContent(blob)
		if err != nil {
			return err
		}
		each(id, data)
	}
	return nil
}

func readContent(blob plumbing.EncodedObject) ([]byte, error) {
	content, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(content)
	return data, errors.Join(err, content.Close())
}
