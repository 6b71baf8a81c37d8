package travel

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/handoff/handoff/pkg/internal/git"
)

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

// objects reads objects in turn. One that is missing or past limit bytes is nil.
func (d *Dock) objects(names []string, limit int64, each func(i int, data []byte) error) error {
	return d.git(names, "cat-file", "--batch").Stream(d.ctx, func(r *bufio.Reader) error {
		for i := range names {
			_, data, err := git.ReadObject(r, limit)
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

// commits reports which of the object ids are commits that the dock has. Unlike
// cat-file, rev-list can be kept from fetching each in a partial clone.
func (d *Dock) commits(ids []string) (map[string]bool, error) {
	present, err := d.words(d.git(ids, "rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin"))
	found := map[string]bool{}
	for _, id := range present {
		found[id] = true
	}
	return found, err
}

// Resolve expands a hexadecimal prefix of a commit. It returns "" if there is none.
func (d *Dock) Resolve(hash string) (string, error) {
	id, err := d.git(nil).Resolve(d.ctx, hash)
	if errors.Is(err, git.ErrUnknownCommit) {
		return "", nil
	}
	return id, err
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
	if cmd.Stdout = f; d.progress != nil {
		cmd.Stderr = lateWriter{d.progress, time.Now().Add(time.Second)}
	}
	if _, err = f.WriteString(header); err == nil {
		err = cmd.Run(d.ctx)
	}
	return errors.Join(err, f.Close())
}

// lateWriter keeps the meters of quick local work from looking like a transfer.
type lateWriter struct {
	w    io.Writer
	from time.Time
}

func (l lateWriter) Write(p []byte) (int, error) {
	if time.Now().Before(l.from) {
		return len(p), nil
	}
	return l.w.Write(p)
}

// wary stops git from holding an object past the limit, however it was packed.
func wary(cmd git.Command) git.Command {
	cmd.Args = append([]string{"-c", "core.bigFileThreshold=4000m"}, cmd.Args...)
	cmd.Env = append(cmd.Env, "GIT_ALLOC_LIMIT="+strconv.Itoa(maxObjectBytes+1))
	return cmd
}
