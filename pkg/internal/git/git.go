// Package git reads a repository through one interface with two engines: the
// system's git, and go-git where there is none.
//
// Reading takes no lock and writes nothing. Paths are slash-separated and
// relative to the workspace, which may be a folder below the repository's top.
// Every answer leaves out what lies outside the workspace, and every answer but
// those of Tracked and Tree leaves out the store.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Reader is what both engines do. Commit arguments are full hashes, and the
// empty one stands for the empty history of an unborn branch.
type Reader interface {
	// Status compares HEAD, the index and the working tree.
	Status(ctx context.Context) (*Status, error)
	// Tracked lists the paths of the index, sorted, the store's included.
	Tracked(ctx context.Context) ([]string, error)
	// Resolve expands a hexadecimal prefix, or fails with [ErrUnknownCommit].
	Resolve(ctx context.Context, hash string) (string, error)
	// Distance counts the commits that only from has (behind) and those that only to has (ahead).
	Distance(ctx context.Context, from, to string) (behind, ahead int, err error)
	// Commits lists up to [MaxCommits] of the commits that tip has and base
	// lacks, newest first. The tip may be [Branches].
	Commits(ctx context.Context, base, tip string) ([]Commit, error)
	// Diff compares the trees of two commits, sorted by path.
	Diff(ctx context.Context, from, to string) ([]Change, error)
	// Tree returns what a commit has at each of the paths. A path that the commit
	// lacks, or has as a folder, is left out.
	Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error)
	// Stashes lists the stashes, newest first.
	Stashes(ctx context.Context) ([]Stash, error)
	// Blobs reads blobs by id and passes them to each. A blob that is missing or
	// larger than limit bytes is left out.
	Blobs(ctx context.Context, ids []string, limit int64, each func(id string, data []byte)) error
}

// Branches stands for all local and remote branches, as the tip given to Commits.
const Branches = "--branches"

// MaxCommits bounds the history that one call of Commits reads.
const MaxCommits = 500

// ErrUnknownCommit means that the repository lacks a commit.
var ErrUnknownCommit = errors.New("no such commit")

// Mode is a tree entry's mode.
type Mode uint32

// The modes of git's trees.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Submodule  Mode = 0o160000
)

// Object is one version of a path. The zero value means that it is absent.
type Object struct {
	Mode Mode   `json:"mode"`
	ID   string `json:"id"`
}

// Change is a path that differs between two trees.
type Change struct {
	Path     string
	From, To Object
}

// Commit is a commit and, unless it is a merge, what it changed.
type Commit struct {
	ID, Subject string
	Changes     []Change
	// StoreOnly says that it changed files of the store and no others.
	StoreOnly bool
}

// Stash is an entry of the stash.
type Stash struct {
	ID string
	// Parents are, in this order, the commit that the stash was made on, a commit
	// of the index and, if they were stashed, a commit of the untracked files.
	Parents []string
}

// Status is the state of a working tree.
type Status struct {
	// Branch is empty when HEAD is detached, and Commit when it is unborn.
	Branch, Commit string
	// Entries are the paths with uncommitted changes, sorted.
	Entries []Entry
}

// Entry is a path that differs between HEAD, the index and the working tree.
type Entry struct {
	Path        string
	Head, Index Object
	// Unstaged says that the working tree differs from the index.
	Unstaged bool
	// Untracked says that the file exists and is neither in the index nor ignored.
	Untracked bool
	// Unmerged says that the index holds a conflict; Index is then absent.
	Unmerged bool
	// Nested marks a submodule or a repository inside this one.
	Nested bool
}

// untrackedEntry returns the entry of an untracked file or, if nested is set,
// of an untracked repository.
func untrackedEntry(path string, nested bool) Entry {
	return Entry{Path: path, Unstaged: true, Untracked: true, Nested: nested}
}

// Find returns the entry for a path, and false if the path has no uncommitted change.
func (s *Status) Find(path string) (Entry, bool) {
	i, ok := slices.BinarySearchFunc(s.Entries, path, func(e Entry, target string) int {
		return strings.Compare(e.Path, target)
	})
	if !ok {
		return Entry{}, false
	}
	return s.Entries[i], true
}

// newStatus makes a status from entries whose paths start at the repository's
// top. It keeps those of the workspace, sorted, one for each path.
//
// A file that was removed from the index but not from the disk arrives twice:
// as a staged deletion, which must come first, and as an untracked file.
func (r *Repo) newStatus(branch, commit string, entries []Entry) *Status {
	slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })

	status := &Status{Branch: branch, Commit: commit}
	var previous *Entry
	for _, entry := range entries {
		path, ok := r.workspacePath(entry.Path)
		if !ok {
			continue
		}
		if previous != nil && previous.Path == path {
			previous.Untracked = true
			previous.Unstaged = true
			previous.Nested = previous.Nested || entry.Nested
			continue
		}

		entry.Path = path
		status.Entries = append(status.Entries, entry)
		previous = &status.Entries[len(status.Entries)-1]
	}
	return status
}

// The engines, by the names that HANDOFF_GIT takes.
const (
	System   = "system"
	Embedded = "embedded"
)

// Engine names the engine to use: the one that HANDOFF_GIT asks for, else the
// system's git if it is on PATH.
func Engine() (string, error) {
	switch name := os.Getenv("HANDOFF_GIT"); name {
	case System, Embedded:
		return name, nil
	case "":
		if _, err := exec.LookPath("git"); err == nil {
			return System, nil
		}
		return Embedded, nil
	default:
		return "", fmt.Errorf("HANDOFF_GIT is %q; set it to %s or %s, or unset it", name, System, Embedded)
	}
}

// Reader returns the named engine for this repository.
func (r *Repo) Reader(engine string) Reader {
	if engine == Embedded {
		return newEmbedded(r)
	}
	return &system{Repo: r}
}

// Short abbreviates a hash for people.
func Short(hash string) string {
	const digits = 7
	return hash[:min(len(hash), digits)]
}
