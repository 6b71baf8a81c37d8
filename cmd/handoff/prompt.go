package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/atotto/clipboard"
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

var promptCommand = &cli.Command{
	Name:      "prompt",
	ArgsUsage: "[REF]",
	Usage:     "Print the text to paste into the next agent",
	Description: "The prompt gives the goal, the progress and the snapshot's path, " +
		"and tells the agent to report and wait. It marks nothing.",
	UsageText: `claude "$(handoff prompt)"`,
	Flags:     withSharedFlags(langFlag(), copyFlag(), launchFlag()),
	Action:    inWorkspace(withLaunch(runPrompt)),
}

func runPrompt(ctx context.Context, c *call, w *handoff.Workspace) (*handoff.Prompt, error) {
	prompt, err := w.Prompt(ctx, c.firstArg(), protocol.Lang(c.flags.String("lang")))
	if err != nil {
		return nil, err
	}
	c.printPrompt(prompt)
	return prompt, nil
}

func langFlag() cli.Flag {
	return stringFlag("lang", "the prompt's language, `LANG`: en or zh (default: the body's)")
}

func copyFlag() cli.Flag { return boolFlag("copy", "also put the prompt on the clipboard") }

// printPrompt prints a prompt as the command's result, and copies it under --copy.
func (c *call) printPrompt(prompt *handoff.Prompt) {
	if c.flags.Bool("copy") {
		prompt.Warnings = append(prompt.Warnings, c.copyText("prompt", escape(prompt.Text, textEscape))...)
	}
	c.printResult(prompt, prompt.Warnings, func() { printToCopy(c.out, prompt.Text) })
}

// copyText puts a text on the clipboard, and calls it what in messages. If that fails, it returns a warning.
func (c *call) copyText(what, text string) []protocol.Finding {
	if err := clipboard.WriteAll(text); err != nil {
		return []protocol.Finding{{
			Code:     string(codes.Clipboard),
			Severity: protocol.SeverityWarning,
			Message: "the " + what + " could not be put on the clipboard, so copy it by hand; " +
				"over SSH or without a desktop there is none (" + err.Error() + ")",
		}}
	}
	if !c.json {
		c.note("The " + what + " is on the clipboard.")
	}
	return nil
}

// printToCopy prints a prompt between two labelled lines, but only on a terminal: a pipe gets it alone.
func printToCopy(p *printer, prompt string) {
	const width = 40

	divide := func(label string) {
		if p.terminal {
			p.Paint(dim, "──── "+label+" "+strings.Repeat("─", width-len(label))+"\n")
		}
	}
	divide("copy from here")
	p.Print(prompt)
	divide("to here")
}

func launchFlag() cli.Flag {
	return stringFlag("launch", "start `CLIENT` in the workspace with the prompt, and exit with its status")
}

// A promptAction is an action that prints a prompt, and returns it. It may
// return no prompt only if a flag is set that [withLaunch] refuses.
type promptAction func(context.Context, *call, *handoff.Workspace) (*handoff.Prompt, error)

// withLaunch returns an action that calls run and then, under --launch, starts
// the client with its prompt. The client is looked for first, so that nothing
// is written if it cannot be started.
func withLaunch(run promptAction) workspaceAction {
	return func(ctx context.Context, c *call, w *handoff.Workspace) error {
		if !c.flags.IsSet("launch") {
			_, err := run(ctx, c, w)
			return err
		}

		for _, name := range []string{"json", "list", "dry-run"} {
			if c.flags.Bool(name) {
				return newError(handoff.Usage, codes.Usage, "--launch and --"+name+" do not go together"+seeCommands)
			}
		}
		launcher, err := handoff.NewLauncher(c.flags.String("launch"))
		if err != nil {
			return err
		}
		prompt, err := run(ctx, c, w)
		if err != nil {
			return err
		}

		_ = c.out.Flush()
		// A client would inherit that this signal is ignored, but not that it is caught.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		status, err := launcher.Run(ctx, prompt)
		if err != nil {
			return err
		}
		return exitStatus(status)
	}
}
