package transfer

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/git"
	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// scratchPrefix starts the name of each temporary folder. It never changes, so
// that one release can remove what another has left.
const scratchPrefix = "handoff-dock-"

// scratchRepo is the user's repository with a temporary folder laid over its
// objects. Git sees the user's history, refs and configuration in it, but writes
// new objects only to that folder.
type scratchRepo struct {
	repo     *git.Repo
	format   git.Format
	settings git.Settings
	// shallowCommits are those at which the user's clone is cut off.
	shallowCommits []string
	// dir is the temporary folder. It is absolute, because git runs in another.
	dir string
	// unlock releases the lock that marks dir as in use. It is nil where the file system has no locks.
	unlock func()
	// progress, if not nil, is shown git's progress meters.
	progress io.Writer
}

// openScratchRepo makes a scratch repository over repo, which the caller must close. It also removes those
// that killed processes have left. For a plain folder, repo is nil, and an empty repository stands in.
func openScratchRepo(ctx context.Context, repo *git.Repo, progress io.Writer) (*scratchRepo, error) {
	if err := git.Probe(ctx); err != nil {
		// The probe's own remedy is cut off: it offers the embedded engine, which cannot send or receive.
		cause, _, _ := strings.Cut(err.Error(), ";")
		return nil, message.Environment(codes.GitMissing, "this needs a working git (%s)", cause).
			WithRemedy("install a current one and put it on PATH")
	}

	removeAbandonedFolders(ctx)
	temp, _ := filepath.Abs(os.TempDir())
	dir, err := os.MkdirTemp(temp, scratchPrefix)
	if err != nil {
		return nil, err
	}
	s := &scratchRepo{repo: repo, dir: dir, progress: progress}

	// If the folder cannot be locked, no other process can lock it to remove it either.
	s.unlock, _ = lockFolder(ctx, dir)

	if err := s.prepare(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// openMember makes a scratch repository over another repository. It lies in this one's folder, and goes with that.
func (s *scratchRepo) openMember(ctx context.Context, repo *git.Repo) (*scratchRepo, error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return nil, err
	}
	member := &scratchRepo{repo: repo, dir: dir, progress: s.progress}
	return member, member.prepare(ctx)
}

// prepare reads git's settings, and makes an empty object folder that has the user's as its alternate.
func (s *scratchRepo) prepare(ctx context.Context) (err error) {
	if s.repo == nil {
		top := s.path("empty")
		args := []string{"init", "--quiet", "--template=", "--object-format=sha1", top}
		if err := (git.Command{Dir: s.dir, Args: args}).Run(ctx); err != nil {
			return err
		}
		gitDir := filepath.Join(top, ".git")
		s.repo = &git.Repo{Top: top, GitDir: gitDir, CommonDir: gitDir}
	}
	if s.settings, err = s.repo.Reader(git.System).Settings(ctx); err != nil {
		return err
	}
	if s.shallowCommits, err = s.repo.ShallowCommits(); err != nil {
		return err
	}
	s.format = s.settings.Format()

	for _, name := range []string{"objects/pack", "objects/info", "tree"} {
		if err := os.MkdirAll(s.path(name), 0o700); err != nil {
			return err
		}
	}
	userObjects := filepath.Join(s.repo.CommonDir, "objects")
	return os.WriteFile(s.path("objects/info/alternates"), []byte(userObjects+"\n"), 0o600)
}

// close removes the temporary folder, with all the objects that were written to it.
func (s *scratchRepo) close() {
	if s.unlock != nil {
		s.unlock()
	}
	_ = os.RemoveAll(s.dir)
}

// path returns the path of a slash-separated name in the temporary folder.
func (s *scratchRepo) path(name string) string { return filepath.Join(s.dir, name) }

// lockFolder takes the lock of a temporary folder. It waits until ctx ends.
func lockFolder(ctx context.Context, dir string) (unlock func(), err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()

	return fsutil.Lock(ctx, root, "lock")
}

// removeAbandonedFolders removes the temporary folders of processes that were
// killed. A lock ends with its process, so those are the ones that can be locked.
func removeAbandonedFolders(ctx context.Context) {
	const (
		// minAge protects a folder that is so new that its owner may not have locked it yet.
		minAge = time.Minute
		// lockWait is how long to wait for a folder's lock before taking it to be in use.
		lockWait = 50 * time.Millisecond
	)
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), scratchPrefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < minAge {
			continue
		}

		dir := filepath.Join(os.TempDir(), entry.Name())
		waiting, cancel := context.WithTimeout(ctx, lockWait)
		if unlock, err := lockFolder(waiting, dir); err == nil {
			unlock()
			_ = os.RemoveAll(dir)
		}
		cancel()
	}
}

// userCommand returns a git command that runs in the user's repository, and does
// not see the scratch objects. It ignores `git replace`, so that the objects that
// are checked are the ones that travel.
func (s *scratchRepo) userCommand(args ...string) git.Command {
	return git.Command{Dir: s.repo.Top, Args: args, Env: []string{"GIT_NO_REPLACE_OBJECTS=1"}}
}

// command returns a git command that runs in the scratch repository.
func (s *scratchRepo) command(args ...string) git.Command {
	return withEnv(s.userCommand(args...), "GIT_OBJECT_DIRECTORY="+s.path("objects"))
}

// withEnv gives a command more variables, each as "NAME=value".
func withEnv(cmd git.Command, variables ...string) git.Command {
	cmd.Env = append(cmd.Env, variables...)
	return cmd
}

// withConfig gives a command settings, each as "name=value", that override the user's.
func withConfig(cmd git.Command, settings ...string) git.Command {
	for _, setting := range settings {
		cmd.Args = append([]string{"-c", setting}, cmd.Args...)
	}
	return cmd
}

// withObjectLimit makes a command fail on an object past maxObjectBytes, however
// that was packed. It limits the size of git's allocations, and turns off the
// streaming of big files, which would get around that limit.
func withObjectLimit(cmd git.Command) git.Command {
	return withConfig(withEnv(cmd, "GIT_ALLOC_LIMIT="+strconv.Itoa(maxObjectBytes+1)), "core.bigFileThreshold=4000m")
}

// outputFields runs a command, and splits its output at white space.
func outputFields(ctx context.Context, cmd git.Command) ([]string, error) {
	out, err := cmd.Output(ctx)
	return strings.Fields(out), err
}

// isGitExit reports whether git ran and ended with a failure. It is false if git
// could not be started, or the call was cancelled.
func isGitExit(err error) bool { return errors.As(err, new(*git.ExitError)) }

// gitMessage returns the last lines that a failed git printed, without its
// progress meters and hints. All lines but the first are indented.
func gitMessage(err error) string {
	const maxLines = 10
	exit, ok := errors.AsType[*git.ExitError](err)
	if !ok || exit.Stderr == "" {
		return err.Error()
	}

	var lines []string
	for line := range strings.Lines(exit.Stderr) {
		line = strings.TrimSpace(line)
		isMeter := strings.Contains(line, "\r") || strings.HasSuffix(line, ", done.") ||
			strings.HasPrefix(line, "Total ") || strings.HasPrefix(line, "Delta compression ")
		if line != "" && !isMeter && !strings.HasPrefix(line, "hint:") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(len(lines)-maxLines, 0):], "\n  ")
}

// resolveCommit expands the hexadecimal prefix of a commit's id. It fails with the code
// [codes.BaseMissing] if there is no such commit.
func (s *scratchRepo) resolveCommit(ctx context.Context, prefix string) (string, error) {
	id, err := s.command().Resolve(ctx, prefix)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", message.NotFound(codes.BaseMissing,
			"this clone no longer has commit %s, which the work builds on", git.Short(prefix)).
			WithRemedy("fetch it, or write a new handoff")
	}
	return id, err
}

// presentCommits reports which of the object ids are commits that the scratch repository has.
func (s *scratchRepo) presentCommits(ctx context.Context, ids []string) (map[string]bool, error) {
	// Unlike cat-file, rev-list can be kept from fetching each missing object in a partial clone.
	cmd := s.command("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
	found, err := outputFields(ctx, cmd.WithLines(ids))
	return lists.Set(found), err
}

// readObjects is [git.Command.Objects] for objects that fit in memory together.
func (s *scratchRepo) readObjects(ctx context.Context, names []string, limit int64) ([][]byte, error) {
	contents := make([][]byte, len(names))
	return contents, s.command().Objects(ctx, names, limit, func(i int, data []byte) error {
		contents[i] = data
		return nil
	})
}

// writeObject stores data as a loose object of a kind such as "blob", and returns
// its id. It does not run git, so none of the user's filters can change the bytes.
func (s *scratchRepo) writeObject(kind string, data []byte) (string, error) {
	// The object is compressed later, when it is packed. Writing to memory cannot fail.
	var loose bytes.Buffer
	z, _ := zlib.NewWriterLevel(&loose, zlib.NoCompression)
	fmt.Fprintf(z, "%s %d\x00%s", kind, len(data), data)
	_ = z.Close()

	id := s.format.ObjectID(kind, data)
	path := s.path("objects/" + id[:2] + "/" + id[2:])
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return id, os.WriteFile(path, loose.Bytes(), 0o600)
}

// writePack creates a file in the temporary folder, which holds header and then a pack. The input and the
// flags tell `git pack-objects` what to pack.
func (s *scratchRepo) writePack(ctx context.Context, name, header string, input []string, flags ...string) error {
	file, err := os.Create(s.path(name))
	if err != nil {
		return err
	}
	if _, err := file.WriteString(header); err != nil {
		return errors.Join(err, file.Close())
	}

	cmd := s.command("pack-objects", "--stdout", "--delta-base-offset", "--quiet").WithLines(input)
	cmd.Args = append(cmd.Args, flags...)
	cmd.Stdout = file
	if s.progress != nil {
		// The meters of quick local work would look like a transfer.
		cmd.Args = append(cmd.Args, "--progress")
		start := time.Now()
		cmd.Stderr = writerFunc(func(p []byte) {
			if time.Since(start) >= time.Second {
				_, _ = s.progress.Write(p)
			}
		})
	}
	return errors.Join(cmd.Run(ctx), file.Close())
}

// writerFunc is a writer that never fails.
type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

// keepPack adds a pack in the temporary folder, if there is one of that name, to the user's objects.
func (s *scratchRepo) keepPack(ctx context.Context, name string) error {
	pack, err := os.Open(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer pack.Close()

	cmd := s.userCommand("index-pack", "--stdin")
	cmd.Stdin = pack
	return cmd.Run(ctx)
}
