package handoff

import (
	"context"
	"errors"
	"strings"

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/prose"
)

// Launcher starts one client's CLI.
type Launcher struct {
	client agent.Client
	cli    agent.Launcher
}

// NewLauncher finds a client's CLI on PATH, so that a caller can fail before it
// does anything else.
func NewLauncher(client string) (*Launcher, error) {
	c, known := agent.Lookup(agent.Canonical(client))
	cli, err := c.Launcher()
	switch {
	case !known || errors.Is(err, agent.ErrNoCLI):
		var names []string
		for _, c := range agent.All() {
			if c.Command != "" {
				names = append(names, c.Name)
			}
		}
		return nil, fail(Usage, "usage", "%s cannot be launched; use one of %s, or use --copy and paste the prompt", prose.Code(client), strings.Join(names, ", "))
	case err != nil:
		return nil, fail(NotFound, "no-client", "%s cannot be started (%w); install it, or use --copy and paste the prompt", c.Title, err)
	}
	return &Launcher{c, cli}, nil
}

// Run starts the client in the prompt's workspace, on this process's standard
// streams, and returns its exit status. The prompt is one argument: no shell
// sees it, and no flag changes the client's permissions. Once started, the
// client is the user's to end, so neither ctx nor Ctrl-C ends the wait.
func (l *Launcher) Run(ctx context.Context, p *Prompt) (int, error) {
	status, err := l.cli.Run(ctx, p.Workspace, strings.TrimSpace(p.Text))
	if err != nil {
		return 0, fail(Environment, "launch", "%s cannot be started: %w; `handoff prompt %s` prints the text to paste", l.client.Title, err, prose.Arg(p.ID))
	}
	return status, nil
}
