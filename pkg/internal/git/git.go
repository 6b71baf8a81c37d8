// Package git reads a repository through one interface with two engines: the
// system's git, and go-git where there is none.
//
// Reading takes no lock and writes nothing. Paths are slash-separated and
// relative to the workspace, which may be a folder below the repository's top.
// Every answer leaves out what lies outside the workspace, and every answer but
// those of Tracked and Tree leaves out the store.
//
// A [Repo] is where a repository lies, and reads the plain files in git's folder. A [Reader]
// is an engine, in system*.go or embedded*.go. A [View] holds both for the time of one call.
// A [Command] is one run of git.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Reader is what both engines do. Commit arguments are full hashes, and the
// empty one stands for the empty history of an unborn branch.
type Reader interface {
	// Status compares HEAD, the index and the working tree.
	Status(ctx context.Context) (*Status, error)
	// Settings returns git's configuration.
	Settings(ctx context.Context) (Settings, error)
	// Conversions returns the conversion of each of the paths that has one.
	Conversions(ctx context.Context, paths []string) (map[string]Conversion, error)
	// Tracked lists the paths of the index, sorted, the store's included.
	Tracked(ctx context.Context) ([]string, error)
	// Resolve expands a hexadecimal prefix, or fails with [ErrUnknownCommit].
	Resolve(ctx context.Context, hash string) (string, error)
	// Distance counts the commits that only from has (behind) and those that only to has (ahead).
	Distance(ctx context.Context, from, to string) (behind, ahead int, err error)
	// MergeBase returns a best common ancestor of two commits, or "" if they have none.
	MergeBase(ctx context.Context, a, b string) (string, error)
	// Branches lists the local branches and then the remote ones, each sorted by name.
	Branches(ctx context.Context) ([]Branch, error)
	// Commits lists up to [MaxCommits] of the commits that tip has and base
	// lacks, newest first. The tip may be [AllBranches].
	Commits(ctx context.Context, base, tip string) ([]Commit, error)
	// Diff compares the trees of two commits, sorted by path.
	Diff(ctx context.Context, from, to string) ([]Change, error)
	// Tree returns what a commit has at each of the paths. A path that the commit
	// lacks, or has as a folder, is left out.
	Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error)
	// Adding returns the last commit in the history of tip that added a file of tip's, or "" if that is not known.
	// The commit at which a shallow clone is cut off seems to add every file.
	Adding(ctx context.Context, tip, path string) (string, error)
	// Header returns what a commit says of itself, also where a shallow clone lacks its parents.
	Header(ctx context.Context, commit string) (Header, error)
	// Stashes lists the stashes, newest first.
	Stashes(ctx context.Context) ([]Stash, error)
	// Blobs reads blobs by id and passes them to each. A blob that is missing or
	// larger than limit bytes is left out.
	Blobs(ctx context.Context, ids []string, limit int64, each func(id string, data []byte)) error
	// CleanedIDs returns the blob ids that git would give files after their conversions.
	// It leaves out those that it cannot tell, which is all without the system's git.
	CleanedIDs(ctx context.Context, paths []string) map[string]string
}

// AllBranches stands for all local and remote branches, as the tip given to Commits.
const AllBranches = "--branches"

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
	// Parents is empty also where a shallow clone has cut them off.
	Parents []string
	// StoreOnly says that it changed files of the store and no others.
	StoreOnly bool
}

// IsMerge reports whether the commit has several parents.
func (c Commit) IsMerge() bool { return len(c.Parents) > 1 }

// Header is the part of a commit that tells when it was made, and on what.
type Header struct {
	Parents []string
	// Committed is in Unix seconds.
	Committed int64
	// IsAsSent says that `send --branch` made the commit, and that nobody has amended its files.
	IsAsSent bool
}

const (
	// NoEmail is the address in the commits of a sender who has no git identity, and in all up to release 0.2.0.
	NoEmail = "handoff@handoff.invalid"
	// TreeTrailer starts the line in which the commit of a sent branch names its own tree.
	TreeTrailer = "Handoff-Tree: "
)

// parseHeader reads the content of a commit object.
func parseHeader(commit string) (header Header) {
	fields, message, _ := strings.Cut(commit, "\n\n")
	var tree string
	for line := range strings.SplitSeq(fields, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			tree = value
		case "parent":
			header.Parents = append(header.Parents, value)
		case "committer":
			_, address, _ := strings.Cut(value, "<")
			email, when, _ := strings.Cut(address, "> ")
			header.IsAsSent = email == NoEmail || strings.Contains(message, "\n"+TreeTrailer+tree+"\n")
			_, _ = fmt.Sscan(when, &header.Committed) // a time that cannot be read stays zero
		}
	}
	return header
}

// Branch is a local branch, or a remote one such as origin/main.
type Branch struct{ Name, Tip string }

// Stash is an entry of the stash.
type Stash struct {
	ID string
	// Parents are, in this order, the commit that the stash was made on, a commit
	// of the index and, if they were stashed, a commit of the untracked files.
	Parents []string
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
func (r *Repo) Reader(engine string) Reader { return scope{Repo: r}.reader(engine) }

// Short abbreviates a hash for people.
func Short(hash string) string {
	const digits = 7
	return hash[:min(len(hash), digits)]
}

// Detached stands for a detached HEAD where a branch's name is expected, as it does in git.
const Detached = "HEAD"
