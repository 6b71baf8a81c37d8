package handoff

import (
	"context"
	"errors"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// Launcher starts one client's CLI.
type Launcher struct {
	client client.Client
	cli    client.Launcher
}

// NewLauncher finds a client's CLI on PATH, so that a caller can fail before it
// does anything else.
func NewLauncher(name string) (*Launcher, error) {
	c, known := client.Lookup(client.Canonical(name))
	cli, err := c.Launcher()
	if !known || errors.Is(err, client.ErrNoCLI) {
		return nil, newError(message.Usage(codes.Usage, "%s cannot be launched", message.Code(name)).
			WithRemedy("use one of %s, or use --copy and paste the prompt", strings.Join(launchable(), ", ")))
	}
	if err != nil {
		return nil, newError(message.NotFound(codes.NoClient, "%s cannot be started (%w)", c.Title, err).
			WithRemedy("install it, or use --copy and paste the prompt"))
	}
	return &Launcher{client: c, cli: cli}, nil
}

// launchable names the clients that can be started with a prompt.
func launchable() (names []string) {
	for _, c := range client.All() {
		if c.CanLaunch() {
			names = append(names, c.Name)
		}
	}
	return names
}

// Run starts the client in the prompt's workspace, on this process's standard
// streams, and returns its exit status. The prompt is one argument: no shell
// sees it, and no flag changes the client's permissions. Once started, the
// client is the user's to end, so neither ctx nor Ctrl-C ends the wait.
func (l *Launcher) Run(ctx context.Context, p *Prompt) (int, error) {
	status, err := l.cli.Run(ctx, p.Workspace, strings.TrimSpace(p.Text))
	if err != nil {
		return 0, newError(message.Environment(codes.Launch, "%s cannot be started: %w", l.client.Title, err).
			WithRemedy("`handoff prompt %s` prints the text to paste", message.Arg(p.ID)))
	}
	return status, nil
}
