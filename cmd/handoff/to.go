package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

var toCommand = &cli.Command{
	Name:      "to",
	ArgsUsage: "[CLIENT]",
	Usage:     "Go on with this branch's task in another agent",
	Description: "It takes the newest state of the task: the handoff if no conversation has come after it, " +
		"and else a recovery on top of it. With no task, it recovers the last conversation. " +
		"It says which, starts CLIENT in the workspace with the prompt, and exits with its status. " +
		"With no CLIENT it offers the installed ones on a terminal, and elsewhere prints the prompt. " +
		"`--json` starts nothing, so it takes a CLIENT only with `--dry-run`.",
	UsageText: "handoff to codex",
	Flags:     withSharedFlags(copyFlag, boolFlag("dry-run", "say what it would take, and write and start nothing")),
	Action:    inWorkspace(runTo),
}

func runTo(ctx context.Context, c *call, w *handoff.Workspace) error {
	isDryRun := c.flags.Bool("dry-run")
	launcher, err := c.chooseClient()
	if err != nil {
		return err
	}

	boundMemory()
	newest, err := w.Newest(ctx, handoff.NewestOptions{DryRun: isDryRun, Progress: c.logProgress()})
	if err != nil {
		return err
	}
	if !c.json {
		c.noteTaken(newest)
	}
	if c.flags.Bool("copy") && !isDryRun {
		newest.Warnings = append(newest.Warnings, c.copyText("prompt", escape(newest.Text, textEscape))...)
	}

	c.printResult(newest, newest.Warnings, func() {
		if newest.ID == "" {
			c.out.Print(newest.Body)
		} else if launcher == nil || isDryRun {
			printToCopy(c.out, newest.Text)
		}
	})
	if isDryRun {
		return nil
	}
	return c.launch(ctx, launcher, &newest.Prompt)
}

// noteTaken says whether the next agent gets a handoff or a recovery.
func (c *call) noteTaken(newest *handoff.Recovery) {
	c.noteRead(newest.Conversation)
	switch {
	case newest.Existing:
		c.note("Taking the handoff %s, which is the newest state of this branch's task.", newest.ID)
	case newest.ID != "":
		c.note("Recovered what no handoff had.")
		c.noteSaved(&newest.Prompt)
	case newest.Parent != "":
		c.note("This would be recovered on top of %s:", newest.Parent)
	default:
		c.note("This would be recovered as a new task:")
	}
}

// chooseClient finds the client to start before anything is written. It returns nil if there is to be none.
func (c *call) chooseClient() (*handoff.Launcher, error) {
	name := c.firstArg()
	isDryRun := c.flags.Bool("dry-run")
	if name != "" && c.json && !isDryRun {
		return nil, c.usageError("a CLIENT and --json do not go together")
	}

	installed := handoff.Launchable()
	mayAsk := isTerminal(os.Stdin) && c.out.terminal && !c.json && !c.flags.Bool("copy") && !isDryRun
	if name == "" && mayAsk && len(installed) > 0 {
		for i, client := range installed {
			c.note("%3d  %s", i+1, client)
		}
		c.err.Print("Which agent takes over? Enter alone prints the prompt. ")
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		name = strings.TrimSpace(answer)
		if n, err := strconv.Atoi(name); err == nil && 0 < n && n <= len(installed) {
			name = installed[n-1]
		}
	}
	if name == "" {
		return nil, nil
	}

	launcher, err := handoff.NewLauncher(name)
	if err != nil && (c.flags.Bool("copy") || (isDryRun && errors.Is(err, handoff.NotFound))) {
		c.note("%s cannot be started from here, so paste the prompt there.", oneLine(name))
		return nil, nil
	}
	return launcher, err
}
