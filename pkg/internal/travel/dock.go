package travel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
)

const dockPrefix = "handoff-dock-"

// Dock is a repository with a temporary folder laid over its objects. Git sees
// the user's history and configuration there, and writes only to that folder.
type Dock struct {
	ctx    context.Context
	repo   *git.Repo
	format git.Format
	dir    string
	// progress, if not nil, is shown git's progress meters.
	progress io.Writer
}

// Open makes a dock. The caller closes it.
func Open(ctx context.Context, repo *git.Repo, progress io.Writer) (*Dock, error) {
	d := &Dock{ctx: ctx, repo: repo, format: repo.Format(""), progress: progress}
	if err := d.direct("version").Run(ctx); err != nil {
		return nil, refuse(NoGit, "sending and receiving need git (%v); install it and put it on PATH", err)
	}
	sweepDocks()
	var err error
	if d.dir, err = os.MkdirTemp("", dockPrefix); err != nil {
		return nil, err
	}
	err = errors.Join(os.MkdirAll(d.path("objects/pack"), 0o700), os.MkdirAll(d.path("objects/info"), 0o700),
		os.WriteFile(d.path("objects/info/alternates"), []byte(filepath.Join(repo.CommonDir, "objects")+"\n"), 0o600))
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// sweepDocks removes what killed processes left, once it cannot be in use.
func sweepDocks() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), dockPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}

// Close removes the folder.
func (d *Dock) Close() { _ = os.RemoveAll(d.dir) }

func (d *Dock) path(name string) string {
	path, _ := filepath.Abs(filepath.Join(d.dir, filepath.FromSlash(name)))
	return path
}

// direct is a command in the repository itself. Replacements are off, so what
// is checked is what travels.
func (d *Dock) direct(args ...string) git.Command {
	return git.Command{Dir: d.repo.Top, Args: args, Env: []string{"GIT_NO_REPLACE_OBJECTS=1"}}
}

// git is a command in the dock, with the lines as its input.
func (d *Dock) git(input []string, args ...string) git.Command {
	cmd := d.direct(args...)
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+d.path("objects"))
	if len(input) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(input, "\n") + "\n")
	}
	return cmd
}

// words runs a command and splits its output at white space.
func (d *Dock) words(cmd git.Command) ([]string, error) {
	out, err := cmd.Output(d.ctx)
	return strings.Fields(out), err
}

// metered gives a command that has these two flags the right one.
func (d *Dock) metered(cmd git.Command) git.Command {
	flag := "--quiet"
	if cmd.Stderr = d.progress; d.progress != nil {
		flag = "--progress"
	}
	cmd.Args = append(cmd.Args, flag)
	return cmd
}

// stream hands a command's output to read, and ends the command if read fails.
func (d *Dock) stream(cmd git.Command, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(d.ctx)
	defer cancel()
	r, w := io.Pipe()
	cmd.Stdout = w
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.CloseWithError(cmd.Run(ctx))
	}()
	err := read(bufio.NewReader(r))
	cancel()
	_ = r.Close()
	<-done
	return err
}

// objects reads objects in turn. One that is missing or past limit bytes is nil.
func (d *Dock) objects(names []string, limit int64, each func(i int, data []byte) error) error {
	return d.stream(d.git(names, "cat-file", "--batch"), func(r *bufio.Reader) error {
		for i := range names {
			data, err := readObject(r, limit)
			if err == nil {
				err = each(i, data)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func readObject(r *bufio.Reader, limit int64) ([]byte, error) {
	line, err := r.ReadString('\n')
	if err != nil || strings.HasSuffix(line, " missing\n") {
		return nil, err
	}
	size, err := strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git cat-file answered %q", line)
	}
	if size > limit {
		_, err := io.CopyN(io.Discard, r, size+1)
		return nil, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(r, data)
	return data[:size], err
}

// commits reports which of the object ids are commits that the dock has.
func (d *Dock) commits(ids []string) (map[string]bool, error) {
	cmd := d.git(ids, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1")
	words, err := d.words(cmd)
	found := map[string]bool{}
	for i := 0; i+1 < len(words); i += 2 {
		found[words[i]] = words[i+1] == "commit"
	}
	return found, err
}

// Resolve expands a hexadecimal prefix of a commit. It returns "" if there is none.
func (d *Dock) Resolve(hash string) (string, error) {
	out, err := d.git(nil, "rev-parse", "--verify", "--quiet", "--end-of-options", hash+"^{commit}").Output(d.ctx)
	if exitCode(err) == 1 || (err == nil && !strings.HasPrefix(out, hash)) { // a branch may be named like a hash
		return "", nil
	}
	return strings.TrimSpace(out), err
}

func exitCode(err error) int {
	if exit := new(git.ExitError); errors.As(err, &exit) {
		return exit.Code
	}
	return 0
}

// pack runs pack-objects into a file of the dock, behind a header.
func (d *Dock) pack(name, header string, input []string, args ...string) error {
	f, err := os.Create(d.path(name))
	if err != nil {
		return err
	}
	cmd := d.metered(d.git(input, append([]string{"pack-objects", "--stdout", "--delta-base-offset"}, args...)...))
	cmd.Stdout = f
	if _, err = f.WriteString(header); err == nil {
		err = cmd.Run(d.ctx)
	}
	return errors.Join(err, f.Close())
}

// wary stops git from holding an object past the limit, however it was packed.
func wary(cmd git.Command) git.Command {
	cmd.Args = append([]string{"-c", "core.bigFileThreshold=4000m"}, cmd.Args...)
	cmd.Env = append(cmd.Env, "GIT_ALLOC_LIMIT="+strconv.Itoa(maxObjectBytes+1))
	return cmd
}
