package main

import (
	"context"
	"strings"

	"github.com/atotto/clipboard"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func promptCommand() *command {
	return &command{
		name:    "prompt",
		group:   groupHandOff,
		usage:   "[REF]",
		argKind: refArgs(),
		maxArgs: 1,
		summary: "Print the text to paste into the next agent",
		details: "The prompt gives the goal, the progress and the snapshot's path, " +
			"and tells the agent to report and wait. It marks nothing.",
		example: `claude "$(handoff prompt)"`,
		flags:   []flagSpec{langFlag(), copyFlag(), launchFlag()},
		run:     inWorkspace(withLaunch(runPrompt)),
	}
}

func runPrompt(ctx context.Context, c *call, w *handoff.Workspace) (*handoff.Prompt, error) {
	prompt, err := w.Prompt(ctx, c.firstArg(), protocol.Lang(c.flags.String("lang")))
	if err != nil {
		return nil, err
	}
	c.printPrompt(prompt)
	return prompt, nil
}

func langFlag() flagSpec {
	return flagSpec{
		name:     "lang",
		kind:     stringFlag,
		usage:    "the prompt's language, `LANG`: en or zh (default: the body's)",
		complete: completeWords("en", "zh"),
	}
}

func copyFlag() flagSpec {
	return flagSpec{name: "copy", usage: "also put the prompt on the clipboard"}
}

// printPrompt prints a prompt as the command's result, and copies it under --copy.
func (c *call) printPrompt(prompt *handoff.Prompt) {
	if c.flags.Bool("copy") {
		prompt.Warnings = append(prompt.Warnings, c.copyText("prompt", escape(prompt.Text, textEscape))...)
	}
	c.printResult(prompt, prompt.Warnings, func() {
		printDivider(c.out, "copy from here")
		c.out.Print(prompt.Text)
		printDivider(c.out, "to here")
	})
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

// printDivider draws a labelled line, but only on a terminal: a pipe gets the prompt alone.
func printDivider(p *printer, label string) {
	const width = 40

	if p.terminal {
		p.Paint(dim, "──── "+label+" "+strings.Repeat("─", width-len(label))+"\n")
	}
}
