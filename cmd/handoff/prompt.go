package main

import (
	"strings"

	"github.com/atotto/clipboard"
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

func promptCommand() *command {
	return &command{
		name: "prompt", group: groupHandOff, usage: "[REF]", maxArgs: 1,
		summary: "Print the text to paste into the next agent",
		details: "The prompt gives the goal, the progress and the snapshot's path, and tells the agent to report and wait. It marks nothing.",
		example: `claude "$(handoff prompt)"`,
		flags:   []cli.Flag{langFlag(), copyFlag(), launchFlag()},
		run: launching(func(c *call, w *handoff.Workspace) (*handoff.Prompt, error) {
			p, err := w.Prompt(c.ctx, c.arg(), protocol.Lang(c.String("lang")))
			if err != nil {
				return nil, err
			}
			return p, c.printPrompt(p)
		}),
	}
}

func langFlag() cli.Flag {
	return &cli.StringFlag{Name: "lang", Usage: "the prompt's language, `LANG`: en or zh (default: the body's)"}
}

func copyFlag() cli.Flag {
	return &cli.BoolFlag{Name: "copy", Usage: "also put the prompt on the clipboard"}
}

func (c *call) printPrompt(p *handoff.Prompt) error {
	if c.Bool("copy") {
		if err := clipboard.WriteAll(escape(p.Text, `\x%02x`)); err != nil {
			p.Warnings = append(p.Warnings, protocol.Finding{
				Code: "clipboard", Severity: protocol.SeverityWarning, Message: "the prompt could not be put on the clipboard, so copy it by hand: " + err.Error(),
			})
		} else if !c.json {
			c.note("The prompt is on the clipboard.")
		}
	}
	return c.result(p, p.Warnings, func() {
		rule := func(label string) {
			if c.out.terminal {
				c.out.Paint(dim, "──── "+label+" "+strings.Repeat("─", 40-len(label))+"\n")
			}
		}
		rule("copy from here")
		c.out.Print(p.Text)
		rule("to here")
	})
}
