package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
)

// ErrNoRepository means that a folder is in no repository.
var ErrNoRepository = errors.New("not a git repository")

// Repo says where a workspace's repository is.
type Repo struct {
	// Top is the top of the working tree.
	Top string
	// Prefix is the workspace's path below Top: empty, or ending in a slash.
	Prefix string
	// GitDir is this worktree's own git folder; CommonDir is the one that all
	// worktrees share. They are equal in the main worktree.
	GitDir, CommonDir string
	// Worktree is an id for a linked worktree, and empty for the main one. It stays the same when
	// the worktree's folder moves. Git reuses the name of a removed worktree, so the id includes
	// the time at which the worktree was added.
	Worktree string
}

// Locate finds the repository of the clean, absolute folder dir from the files alone,
// so no inherited GIT_DIR can mislead it. A repository at home, as people keep
// for their dot files, counts only for home itself. It fails with
// [ErrNoRepository] if there is none.
func Locate(dir, home string) (*Repo, error) {
	repo, err := repoAt(dir)
	if above := filepath.Dir(dir); errors.Is(err, ErrNoRepository) && above != dir && above != home {
		if repo, err = Locate(above, home); err == nil {
			repo.Prefix += filepath.Base(dir) + "/"
		}
	}
	return repo, err
}

// repoAt returns the repository whose working tree starts exactly at top. It
// fails with [ErrNoRepository] if top has no .git.
func repoAt(top string) (*Repo, error) {
	dotGit := filepath.Join(top, ".git")
	info, err := os.Stat(dotGit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoRepository
	}
	if err != nil {
		return nil, err
	}

	// In a linked worktree or a submodule, .git is a file that names the folder.
	gitDir := dotGit
	if !info.IsDir() {
		gitDir, err = readPathFile(dotGit, "gitdir:")
		if err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return nil, fmt.Errorf("%s is not a usable repository: %w", dotGit, err)
	}

	link := filepath.Join(gitDir, "commondir")
	info, err = os.Stat(link)
	if errors.Is(err, fs.ErrNotExist) { // only a linked worktree has that file
		return &Repo{Top: top, GitDir: gitDir, CommonDir: gitDir}, nil
	}
	if err != nil {
		return nil, err
	}
	commonDir, err := readPathFile(link, "")
	if err != nil {
		return nil, err
	}
	worktree := filepath.Base(gitDir) + "-" + strconv.FormatInt(info.ModTime().UnixMilli(), 36)
	return &Repo{Top: top, GitDir: gitDir, CommonDir: commonDir, Worktree: worktree}, nil
}

// readPathFile reads one of git's files that holds a label, which may be empty,
// and then a path. A relative path is taken from the file's own folder.
func readPathFile(file, label string) (string, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	path, ok := strings.CutPrefix(string(data), label)
	if !ok {
		return "", fmt.Errorf("%s does not point to a repository", file)
	}
	return filepath.Clean(absolute(filepath.FromSlash(strings.TrimSpace(path)), filepath.Dir(file))), nil
}

// fullPath turns a path from the repository's top into one of the file system.
func (r *Repo) fullPath(fromTop string) string {
	return filepath.Join(r.Top, filepath.FromSlash(fromTop))
}

// IsLinked reports whether this is a worktree that was added to the repository.
func (r *Repo) IsLinked() bool { return r.GitDir != r.CommonDir }

// SameAs reports whether two worktrees are known to be of one repository.
func (r *Repo) SameAs(other *Repo) bool { return isSameFolder(r.CommonDir, other.CommonDir) }

func isSameFolder(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// Siblings lists the folders that this workspace has in the repository's other
// worktrees. They may no longer exist. Beside an error, it lists those that it could read.
func (r *Repo) Siblings() (dirs []string, err error) {
	var tops []string
	hasMainWorktree := filepath.Base(r.CommonDir) == ".git" // a bare repository has none
	if r.IsLinked() && hasMainWorktree {
		tops = append(tops, filepath.Dir(r.CommonDir))
	}

	worktrees := filepath.Join(r.CommonDir, "worktrees")
	linked, err := os.ReadDir(worktrees)
	if fsutil.IsMissing(err) {
		err = nil
	}
	for _, entry := range linked {
		dotGit, readErr := readPathFile(filepath.Join(worktrees, entry.Name(), "gitdir"), "")
		if readErr == nil {
			tops = append(tops, filepath.Dir(dotGit))
		} else if !fsutil.IsMissing(readErr) {
			err = errors.Join(err, readErr)
		}
	}

	for _, top := range tops {
		if top != r.Top {
			dirs = append(dirs, filepath.Join(top, filepath.FromSlash(r.Prefix)))
		}
	}
	return dirs, err
}

// ShallowCommits lists those at which a shallow clone is cut off. Any other clone has none.
func (r *Repo) ShallowCommits() ([]string, error) {
	listed, err := readIfPresent(filepath.Join(r.CommonDir, "shallow"))
	return slices.DeleteFunc(strings.Fields(listed), func(id string) bool { return !IsID(id) }), err
}

// readIfPresent returns a file's text, which is empty if there is no such file.
func readIfPresent(file string) (string, error) {
	data, err := os.ReadFile(file)
	if fsutil.IsMissing(err) {
		return "", nil
	}
	return string(data), err
}

// absolute returns a path as it is if it is absolute, and otherwise takes it from dir.
func absolute(path, dir string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ErrBare means that a folder is the top of a bare repository, whose files are all in its worktrees.
var ErrBare = errors.New("a bare repository")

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

	// tracked is shared by the copies of a view.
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

// markBare sets Err if the view is of the top of a bare repository that has worktrees: the folder
// that holds git's, or git's own. It asks the engine only where the disk looks like that.
func (v *View) markBare(ctx context.Context, root, engine string) {
	repo := v.Repo
	if errors.Is(v.Err, ErrNoRepository) {
		repo = &Repo{Top: root, GitDir: root, CommonDir: root}
	}
	mayHave := func(name string) bool {
		found, err := fsutil.Exists(filepath.Join(repo.GitDir, name))
		return found || err != nil
	}
	if repo == nil || repo.IsLinked() || !mayHave("worktrees") || !mayHave("HEAD") || mayHave("index") {
		return
	}

	reader := repo.Reader(engine)
	config, err := reader.Settings(ctx)
	if err != nil || !config.Enabled("core.bare", false) {
		return // a failure shows again when the status is read
	}
	v.Repo = repo
	v.Reader = reader
	worktrees, err := repo.Siblings()
	v.Err = errors.Join(err, fmt.Errorf("%s is %w; its files are in the worktrees %s",
		repo.Top, ErrBare, strings.Join(worktrees, ", ")))
}

// OpenMember is [OpenOwn] for a repository whose top is exactly at a path below root.
func OpenMember(root, path, engine string) *View {
	v := newView(path)
	v.Repo, v.Err = repoAt(filepath.Join(root, filepath.FromSlash(path)))
	if v.Err == nil {
		v.Reader = scope{Repo: v.Repo, mount: path + "/"}.reader(engine)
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
	folder := scope{Repo: v.Repo}
	if !v.IsOwn() {
		folder.mount = path + "/"
	}
	v.Reader = plainFolder{scope: folder, engine: folder.reader(engine)}
	return v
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
	header, err := v.Header(ctx, stash)
	if len(header.Parents) == 0 {
		return nil, cmp.Or(err, ErrUnknownCommit)
	}
	return v.Diff(ctx, header.Parents[0], stash)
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
