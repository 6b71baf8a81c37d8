package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/message"
)

// View is one repository of a workspace as one call sees it: the workspace's own, or a
// member. All its paths, those of its reader too, are relative to the workspace.
type View struct {
	// Path is a member's folder, and "." for the workspace's own repository.
	Path string
	// Repo and Reader are nil if there is no repository that can be opened.
	Repo *Repo
	Reader
	// IsIgnored says that it is a member in a folder that git ignores.
	IsIgnored bool

	// State is the status once Load has run, unless Err says why there is none.
	State *Status
	Err   error

	tracked *trackedPaths
}

type trackedPaths struct {
	once  sync.Once
	paths []string
	err   error
}

func newView(path string) *View { return &View{Path: path, tracked: &trackedPaths{}} }

// OpenOwn returns the view of the repository that the workspace at root lies in. If there is
// none, Err is [ErrNoRepository], and at the top of a bare one it is [ErrBare]. It seldom runs git.
func OpenOwn(ctx context.Context, root, home, engine string) *View {
	v := newView(".")
	v.Repo, v.Err = Locate(root, home)
	if v.Err == nil {
		v.Reader = v.Repo.Reader(engine)
	}
	v.markBare(ctx, root, engine)
	return v
}

// OpenMember is [OpenOwn] for a repository whose top is exactly at a path below root.
func OpenMember(root, path, engine string) *View {
	v := newView(path)
	v.Repo, v.Err = repoAt(filepath.Join(root, filepath.FromSlash(path)))
	if v.Err == nil {
		v.Reader = mounted{Reader: v.Repo.Reader(engine), prefix: path + "/"}
	}
	return v
}

// OpenFolder returns a view of a folder that is no repository, at a path below root or
// at ".". It has no commit, and all its files are untracked.
func OpenFolder(root, path, engine string) *View {
	top := filepath.Join(root, filepath.FromSlash(path))
	gitDir := filepath.Join(top, ".git") // in which every read then finds nothing
	v := newView(path)
	v.Repo = &Repo{Top: top, GitDir: gitDir, CommonDir: gitDir}
	v.Reader = plainFolder{Repo: v.Repo, engine: v.Repo.Reader(engine)}
	if path != "." {
		v.Reader = mounted{Reader: v.Reader, prefix: path + "/"}
	}
	return v
}

// Fresh returns a view of the same repository whose status is yet to be loaded. Both share
// what [View.Tracked] reads.
func (v *View) Fresh() *View {
	return &View{Path: v.Path, Repo: v.Repo, Reader: v.Reader, Err: v.Err, tracked: v.tracked}
}

// Load reads the status, if there is a repository.
func (v *View) Load(ctx context.Context) {
	if v.Err == nil {
		v.State, v.Err = v.Status(ctx)
	}
}

// IsOwn reports whether this is the workspace's own repository, or its plain folder.
func (v *View) IsOwn() bool { return v.Path == "." }

// Folder returns a member's path, and "" for the workspace's own repository.
func (v *View) Folder() string {
	if v.IsOwn() {
		return ""
	}
	return v.Path
}

// Tracked lists the paths of the index, sorted. Only the first call reads them.
func (v *View) Tracked(ctx context.Context) ([]string, error) {
	if v.Reader == nil {
		return nil, v.Err
	}
	v.tracked.once.Do(func() { v.tracked.paths, v.tracked.err = v.Reader.Tracked(ctx) })
	return v.tracked.paths, v.tracked.err
}

// Lacks reports whether git says that it has no such commit.
func (v *View) Lacks(ctx context.Context, commit string) bool {
	_, err := v.Resolve(ctx, commit)
	return errors.Is(err, ErrUnknownCommit)
}

// StashedChanges returns what a stash holds of the working tree.
func (v *View) StashedChanges(ctx context.Context, stash string) ([]Change, error) {
	base, err := v.StashBase(ctx, stash)
	if err != nil {
		return nil, err
	}
	return v.Diff(ctx, base, stash)
}

// Format returns the object format, which is SHA-1 if the status could not be read.
func (v *View) Format() Format {
	if v.State == nil {
		return SHA1
	}
	return v.State.Settings.Format()
}

// Local turns a path of the workspace into the one that git takes in the view's folder.
func (v *View) Local(path string) string { return strings.TrimPrefix(path, v.Path+"/") }

// Suggest returns, as code in a message, a git command for the repository. It is to be run from the workspace's top.
func (v *View) Suggest(format string, args ...any) string {
	program := "git "
	if !v.IsOwn() {
		program += "-C " + message.Arg(v.Path) + " "
	}
	return "`" + program + fmt.Sprintf(format, args...) + "`"
}

// mounted gives a member's reader the paths of the workspace.
type mounted struct {
	Reader
	// prefix is the member's folder and a slash.
	prefix string
}

func (m mounted) Status(ctx context.Context) (*Status, error) {
	status, err := m.Reader.Status(ctx)
	if err != nil {
		return nil, err
	}
	for i := range status.Entries {
		status.Entries[i].Path = m.prefix + status.Entries[i].Path
	}
	for i, place := range status.Unseen {
		status.Unseen[i].Path = strings.TrimSuffix(m.prefix+place.Path, "/.")
	}
	m.mountPaths(status.Submodules)
	m.mountPaths(status.Links)
	m.mountPaths(status.Ignored)
	m.mountPaths(status.NotCheckedOut)
	return status, nil
}

func (m mounted) Tracked(ctx context.Context) ([]string, error) {
	paths, err := m.Reader.Tracked(ctx)
	m.mountPaths(paths)
	return paths, err
}

func (m mounted) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	commits, err := m.Reader.Commits(ctx, base, tip)
	for _, commit := range commits {
		m.mountChanges(commit.Changes)
	}
	return commits, err
}

func (m mounted) Diff(ctx context.Context, from, to string) ([]Change, error) {
	changes, err := m.Reader.Diff(ctx, from, to)
	m.mountChanges(changes)
	return changes, err
}

func (m mounted) Tree(ctx context.Context, commit string, paths []string) (map[string]Object, error) {
	objects, err := m.Reader.Tree(ctx, commit, m.unmounted(paths))
	return mountKeys(m.prefix, objects), err
}

func (m mounted) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	conversions, err := m.Reader.Conversions(ctx, m.unmounted(paths))
	return mountKeys(m.prefix, conversions), err
}

func (m mounted) CleanedIDs(ctx context.Context, paths []string) map[string]string {
	return mountKeys(m.prefix, m.Reader.CleanedIDs(ctx, m.unmounted(paths)))
}

func (m mounted) mountPaths(paths []string) {
	for i := range paths {
		paths[i] = m.prefix + paths[i]
	}
}

func (m mounted) mountChanges(changes []Change) {
	for i := range changes {
		changes[i].Path = m.prefix + changes[i].Path
	}
}

func (m mounted) unmounted(paths []string) []string {
	local := make([]string, len(paths))
	for i, path := range paths {
		local[i] = strings.TrimPrefix(path, m.prefix)
	}
	return local
}

func mountKeys[T any](prefix string, byPath map[string]T) map[string]T {
	result := make(map[string]T, len(byPath))
	for path, value := range byPath {
		result[prefix+path] = value
	}
	return result
}
