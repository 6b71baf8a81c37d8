package agent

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

// ErrNoCLI is [Client.Launcher]'s answer for an editor that has no command.
var ErrNoCLI = errors.New("has no command line")

// Launcher starts a client's CLI.
type Launcher struct {
	// argv is the program and the arguments that go before the prompt.
	argv []string
}

// Launcher finds the client's CLI on PATH.
func (c Client) Launcher() (Launcher, error) {
	if c.Command == "" {
		return Launcher{}, fmt.Errorf("%s %w", c.Title, ErrNoCLI)
	}
	path, err := exec.LookPath(c.Command)
	if err != nil {
		return Launcher{}, err
	}
	argv := []string{path}
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".cmd" || ext == ".bat" {
		if argv, err = behindShim(path); err != nil {
			return Launcher{}, err
		}
	}
	if c.PromptFlag != "" {
		argv = append(argv, c.PromptFlag)
	}
	return Launcher{argv}, nil
}

// behindShim returns the program that one of npm's batch files starts. Windows
// hands a batch file's arguments to cmd.exe, which would end the prompt at its
// first line and run what follows an ampersand.
func behindShim(shim string) ([]string, error) {
	script, err := os.ReadFile(shim)
	if err != nil {
		return nil, err
	}
	target := ""
	for word := range strings.SplitSeq(string(script), `"`) {
		for _, here := range []string{`%dp0%\`, `%~dp0\`} {
			if rel, ok := strings.CutPrefix(word, here); ok && rel != "node.exe" {
				target = filepath.Join(filepath.Dir(shim), filepath.FromSlash(strings.ReplaceAll(rel, `\`, "/")))
			}
		}
	}
	switch ext := strings.ToLower(filepath.Ext(target)); {
	case ext == ".exe":
		return []string{target}, nil
	case target == "" || ext != "" && !strings.HasSuffix(ext, "js"):
		return nil, fmt.Errorf("%s is a batch file, to which a prompt cannot be passed safely", shim)
	}
	node, err := exec.LookPath(filepath.Join(filepath.Dir(shim), "node.exe"))
	if err != nil {
		node, err = exec.LookPath("node")
	}
	return []string{node, target}, err
}

// Run starts the client in dir on this process's terminal, with the prompt as
// one argument and no shell, and returns its exit status when it ends.
func (l Launcher) Run(ctx context.Context, dir, prompt string) (int, error) {
	// Ctrl-C is how people interrupt an agent's turn, so it must end neither of us.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	cmd := exec.CommandContext(context.WithoutCancel(ctx), l.argv[0], l.argv[1:]...)
	cmd.Args = append(cmd.Args, prompt)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(exit.ExitCode(), 1), nil
	}
	return 0, err
}
