package testenv

import (
	"context"
	"fmt"
	"io"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// Shell runs POSIX shell scripts in the same way on every system. It is built in, as are
// its [fileCommands], so Windows needs no shell. Any other program comes from PATH.
type Shell struct {
	Dir string
	Env []string
	// Args are the script's $1, $2 and so on.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run runs a script, and stops at the first command that fails.
func (s Shell) Run(ctx context.Context, script string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	runner, err := interp.New(
		interp.Dir(s.Dir),
		interp.Env(expand.ListEnviron(s.Env...)),
		interp.Params(append([]string{"-e", "--"}, s.Args...)...),
		interp.StdIO(s.Stdin, s.Stdout, s.Stderr),
		interp.ExecHandlers(withFileCommands),
	)
	if err != nil {
		return err
	}
	return runner.Run(ctx, file)
}

func withFileCommands(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, words []string) error {
		run := fileCommands[words[0]]
		if run == nil {
			return next(ctx, words)
		}
		if err := run(newCommandLine(interp.HandlerCtx(ctx), words[1:])); err != nil {
			return fmt.Errorf("%s: %w", strings.Join(words, " "), err)
		}
		return nil
	}
}
