package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// defaultTimeout bounds a local read unless HANDOFF_GIT_TIMEOUT sets another limit.
const defaultTimeout = 30 * time.Second

// redirectingVariables would point git at another repository, or change what its
// arguments mean. Git sets several of them for its hooks, so they may be inherited.
var redirectingVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
	"GIT_QUARANTINE_PATH", "GIT_IMPLICIT_WORK_TREE", "GIT_CONFIG",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Command is one run of the system's git. It is the only way that git is run:
// with no shell, in a fixed locale, and without the inherited variables that
// would point it at another repository.
type Command struct {
	// Dir is the repository to run in; git does not look above it.
	Dir  string
	Args []string
	// Env adds to the environment.
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
	// Stderr, if set, also gets what git says there, such as its progress.
	Stderr io.Writer
}

// ExitError is a run that git itself ended with a failure.
type ExitError struct {
	// Command is the subcommand, such as "status".
	Command string
	Code    int
	Stderr  string
}

func (e *ExitError) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s failed with status %d", e.Command, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Command, e.Stderr)
}

// Run runs the command until it ends or ctx does. If git itself fails, the error
// is an [*ExitError].
func (c Command) Run(ctx context.Context) error {
	args := c.Args
	if runtime.GOOS == "windows" { // where git otherwise passes over each path of more than 260 characters
		args = slices.Concat([]string{"-c", "core.longpaths=true"}, args)
	}

	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirectingVariables, name)
	})
	fixed := []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.Dir)}

	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(inherited, fixed, c.Env) // of two with one name, the later wins
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = &stderr
	if c.Stderr != nil {
		cmd.Stderr = io.MultiWriter(&stderr, c.Stderr)
	}
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.WaitDelay = time.Second // a child of git's may hold the pipes open

	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("git %s: %w", c.subcommand(), context.Cause(ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &ExitError{Command: c.subcommand(), Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	}
	return fmt.Errorf("run git: %w", err)
}

// WithLines returns the command with these lines as its standard input.
func (c Command) WithLines(lines []string) Command {
	if len(lines) > 0 {
		c.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	}
	return c
}

// Ask runs a command that says yes by succeeding, and no by the status 1. Any other end is an error.
func (c Command) Ask(ctx context.Context) (bool, error) {
	err := c.Run(ctx)
	if saysNo(err) {
		return false, nil
	}
	return err == nil, err
}

func saysNo(err error) bool {
	exit, ok := errors.AsType[*ExitError](err)
	return ok && exit.Code == 1
}

// Output runs the command and returns what it printed.
func (c Command) Output(ctx context.Context) (string, error) {
	var out output
	c.Stdout = &out
	err := c.Run(ctx)
	if err == nil && !out.isWhole {
		err = fmt.Errorf("the output of git %s was cut off, as it did not end with git", c.subcommand())
	}
	return out.String(), err
}

// output collects what a command prints, and notes whether that was read to its end.
type output struct {
	strings.Builder
	isWhole bool
}

func (o *output) ReadFrom(pipe io.Reader) (int64, error) {
	n, err := io.Copy(&o.Builder, pipe)
	o.isWhole = err == nil
	return n, err
}

// oldestRelease is the oldest git that has all the options with which a handoff is sent and received.
var oldestRelease = []int{2, 31}

// Probe fails if git cannot be run, does not answer in time, or is older than [oldestRelease].
func Probe(ctx context.Context) error {
	ctx, cancel := withReadTimeout(ctx)
	defer cancel()
	out, err := Command{Args: []string{"version"}}.Output(ctx)
	if err != nil {
		return err
	}

	var major, minor int
	_, err = fmt.Sscanf(out, "git version %d.%d", &major, &minor)
	if err == nil && slices.Compare([]int{major, minor}, oldestRelease) < 0 {
		return fmt.Errorf("this one is %d.%d, and %d.%d is the oldest that works",
			major, minor, oldestRelease[0], oldestRelease[1])
	}
	return nil
}

// subcommand returns the first argument after any "-c setting" pairs.
func (c Command) subcommand() string {
	args := c.Args
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// Timeout returns the time that HANDOFF_GIT_TIMEOUT sets, or else the usual one.
func Timeout(usual time.Duration) time.Duration {
	limit, err := time.ParseDuration(os.Getenv("HANDOFF_GIT_TIMEOUT"))
	if err != nil || limit <= 0 {
		return usual
	}
	return limit
}

// withReadTimeout bounds a local read, so that a git that hangs cannot hold up a handoff.
func withReadTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := Timeout(defaultTimeout)
	cause := fmt.Errorf("no answer in %s; raise HANDOFF_GIT_TIMEOUT (such as 2m) or set HANDOFF_GIT=embedded", limit)
	return context.WithTimeoutCause(ctx, limit, cause)
}

// Stream hands the command's output to read, and ends the command when read
// returns. It returns read's error. A failure of git reaches read in place of
// [io.EOF], so a caller that must know of one reads to the end.
func (c Command) Stream(ctx context.Context, read func(*bufio.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	// Git writes to the pipe itself. What [Command.Run] copies is cut off a second after git has ended.
	pipe, w, err := os.Pipe()
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = pipe.Close() })
	c.Stdout = w
	wait := sync.OnceValue(func() error { return c.Run(ctx) })
	go func() {
		_ = wait()
		_ = w.Close()
	}()

	err = read(bufio.NewReader(streamed{pipe: pipe, wait: wait}))
	cancel()
	_ = wait()
	return err
}

// streamed is a command's output, at whose end stands any failure of the command.
type streamed struct {
	pipe *os.File
	wait func() error
}

func (s streamed) Read(p []byte) (int, error) {
	n, err := s.pipe.Read(p)
	if err != nil {
		err = cmp.Or(s.wait(), err)
	}
	return n, err
}

// Objects runs git, in the command's folder and environment, and calls visit with the index and the content of each
// named object in turn, until that fails. The content is nil if the object is missing or past limit bytes.
func (c Command) Objects(ctx context.Context, names []string, limit int64, visit func(i int, data []byte) error) error {
	if len(names) == 0 {
		return nil
	}

	c.Args = []string{"cat-file", "--batch"}
	return c.WithLines(names).Stream(ctx, func(r *bufio.Reader) error {
		for i := range names {
			data, err := readObject(r, limit)
			if err != nil {
				return err
			}
			if err := visit(i, data); err != nil {
				return err
			}
		}
		_, err := io.Copy(io.Discard, r) // git's exit status arrives at the end of its output
		return err
	})
}

// readObject reads one answer of `git cat-file --batch`.
func readObject(r *bufio.Reader, limit int64) ([]byte, error) {
	header, err := r.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return nil, err
	}
	var id, kind string
	var size int64
	if _, err := fmt.Sscanf(header, "%s %s %d\n", &id, &kind, &size); err != nil {
		return nil, unexpectedOutput("cat-file", header)
	}

	sizeWithNewline := size + 1
	if size > limit {
		_, err := io.CopyN(io.Discard, r, sizeWithNewline)
		return nil, err
	}
	data := make([]byte, sizeWithNewline)
	_, err = io.ReadFull(r, data)
	return data[:size], err
}

// Resolve runs git, in the command's folder and environment, to expand the
// hexadecimal prefix of a commit. It fails with [ErrUnknownCommit] if there is none.
func (c Command) Resolve(ctx context.Context, hash string) (string, error) {
	c.Args = []string{"rev-parse", "--quiet", "--verify", "--end-of-options", hash + "^{commit}"}
	out, err := c.Output(ctx)
	if err != nil && !saysNo(err) {
		return "", err
	}

	// Git prefers a branch or tag that is named like the hash, and then prints another commit.
	if err != nil || !strings.HasPrefix(out, hash) {
		return "", ErrUnknownCommit
	}
	return strings.TrimSpace(out), nil
}

// splitRecords splits output that was asked for with -z.
func splitRecords(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}

func unexpectedOutput(command, output string) error {
	return fmt.Errorf("git %s printed something unexpected: %.80q", command, output)
}
