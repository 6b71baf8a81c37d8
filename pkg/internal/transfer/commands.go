package transfer

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/handoff/handoff/pkg/internal/git"
)

// userCommand returns a git command that runs in the user's repository, and does
// not see the scratch objects. It ignores `git replace`, so that the objects that
// are checked are the ones that travel.
func (s *scratchRepo) userCommand(args ...string) git.Command {
	return git.Command{Dir: s.repo.Top, Args: args, Env: []string{"GIT_NO_REPLACE_OBJECTS=1"}}
}

// command returns a git command that runs in the scratch repository.
func (s *scratchRepo) command(args ...string) git.Command {
	cmd := s.userCommand(args...)
	cmd.Env = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+s.path("objects"))
	return cmd
}

// withProgress makes a command show its progress meters, or keeps it quiet if
// nobody is watching. The command must know --progress and --quiet, and its
// arguments must not have "--" yet.
func (s *scratchRepo) withProgress(cmd git.Command) git.Command {
	if s.progress == nil {
		cmd.Args = append(cmd.Args, "--quiet")
		return cmd
	}
	cmd.Args = append(cmd.Args, "--progress")
	cmd.Stderr = s.progress
	return cmd
}

// withInput gives a command the lines as its standard input.
func withInput(cmd git.Command, lines []string) git.Command {
	if len(lines) > 0 {
		cmd.Stdin = strings.NewReader(strings.Join(lines, "\n") + "\n")
	}
	return cmd
}

// withConfig gives a command settings, each as "name=value", that override the user's.
func withConfig(cmd git.Command, settings ...string) git.Command {
	var args []string
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	cmd.Args = append(args, cmd.Args...)
	return cmd
}

// withObjectLimit makes a command fail on an object past maxObjectBytes, however
// that was packed. It limits the size of git's allocations, and turns off the
// streaming of big files, which would get around that limit.
func withObjectLimit(cmd git.Command) git.Command {
	cmd.Env = append(cmd.Env, "GIT_ALLOC_LIMIT="+strconv.Itoa(maxObjectBytes+1))
	return withConfig(cmd, "core.bigFileThreshold=4000m")
}

// outputFields runs a command, and splits its output at white space.
func outputFields(ctx context.Context, cmd git.Command) ([]string, error) {
	out, err := cmd.Output(ctx)
	return strings.Fields(out), err
}

// answer runs a command that says yes by succeeding, and no by the status 1. Any other end is an error.
func answer(ctx context.Context, cmd git.Command) (bool, error) {
	err := cmd.Run(ctx)
	if exit, ok := errors.AsType[*git.ExitError](err); ok && exit.Code == 1 {
		return false, nil
	}
	return err == nil, err
}
