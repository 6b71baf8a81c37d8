package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
)

// ErrNoCLI is [Client.Launcher]'s answer for a client that cannot be started with a prompt.
var ErrNoCLI = errors.New("has no command that starts a conversation with a prompt")

// Launch says how a client's CLI takes the first prompt of an interactive conversation, in which
// it asks before it acts as its user has set it up to.
type Launch struct {
	// Args go before the prompt.
	Args []string
	// OnStdin says that the prompt is its input, and no argument.
	OnStdin bool
	// None says that it has no such way.
	None bool
}

// CanLaunch reports whether the client can be started with a prompt.
func (c Client) CanLaunch() bool { return c.Command != "" && !c.Launch.None }

// Launcher starts a client's CLI.
type Launcher struct {
	// argv is the program and the arguments that go before the prompt.
	argv []string
	// env has the variables that are added to this process's.
	env     []string
	onStdin bool
}

// Launcher finds the client's CLI on PATH.
func (c Client) Launcher() (Launcher, error) {
	if !c.CanLaunch() {
		return Launcher{}, fmt.Errorf("%s %w", c.Title, ErrNoCLI)
	}
	path, err := exec.LookPath(c.Command)
	if err != nil {
		return Launcher{}, err
	}

	l := Launcher{argv: []string{path}}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".cmd" || ext == ".bat" {
		l, err = behindShim(path)
	}
	l.argv = append(l.argv, c.Launch.Args...)
	l.onStdin = c.Launch.OnStdin
	return l, err
}

// behindShim returns the command that a batch file of npm or of VS Code runs. Windows
// hands a batch file's arguments to cmd.exe, which would end the prompt at its
// first line and run what follows an ampersand.
func behindShim(shim string) (Launcher, error) {
	const electronAsNode = "ELECTRON_RUN_AS_NODE=1"

	script, err := os.ReadFile(shim)
	if err != nil {
		return Launcher{}, err
	}

	dir := filepath.Dir(shim)
	files := shimFiles(dir, string(script))
	unsafe := fmt.Errorf("%s is a batch file, to which a prompt cannot be passed safely", shim)
	if len(files) == 0 {
		return Launcher{}, unsafe
	}
	target := files[len(files)-1]
	switch ext := strings.ToLower(filepath.Ext(target)); {
	case strings.Contains(string(script), electronAsNode):
		return Launcher{argv: files, env: []string{electronAsNode}}, nil
	case ext == ".exe":
		return Launcher{argv: []string{target}}, nil
	case ext != "" && !strings.HasSuffix(ext, "js"):
		return Launcher{}, unsafe
	}

	// Like the batch file, prefer a node that lies beside it.
	node, err := exec.LookPath(filepath.Join(dir, "node.exe"))
	if err != nil {
		node, err = exec.LookPath("node")
	}
	return Launcher{argv: []string{node, target}}, err
}

// shimFiles returns the files other than node that a batch file in dir names, in quotes and relative to itself.
func shimFiles(dir, script string) (files []string) {
	for word := range strings.SplitSeq(script, `"`) {
		for _, prefix := range []string{`%dp0%`, `%~dp0`} {
			if rel, ok := strings.CutPrefix(word, prefix); ok && rel != `\node.exe` {
				files = append(files, filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(rel, `\`, "/"))))
			}
		}
	}
	return files
}

// Run starts the client in dir on this process's terminal, with the prompt as
// one argument or as its input, and no shell, and returns its exit status when it ends.
func (l Launcher) Run(ctx context.Context, dir, prompt string) (int, error) {
	// Ctrl-C is how people interrupt an agent's turn, so it must end neither
	// this process nor the client.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	cmd := exec.CommandContext(context.WithoutCancel(ctx), l.argv[0], l.argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), l.env...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if l.onStdin {
		cmd.Stdin = strings.NewReader(prompt)
	} else {
		cmd.Args = append(cmd.Args, prompt)
	}

	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		// The exit code is -1 if a signal ended the client.
		return max(exit.ExitCode(), 1), nil
	}
	return 0, err
}
