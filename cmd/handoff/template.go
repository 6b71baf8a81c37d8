package main

import (
	"context"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

func templateCommand() *command {
	return &command{
		name:    "template",
		group:   groupHandOff,
		summary: "Print the outline of a body, to fill in",
		example: "handoff template > notes.md",
		flags: []flagSpec{
			{name: "spec", kind: stringFlag, usage: "make the goal a table of the requirements in `SPEC`"},
			{
				name:     "lang",
				kind:     stringFlag,
				usage:    "the language, `LANG`: en (default) or zh",
				complete: completeWords("en", "zh"),
			},
		},
		run: runTemplate,
	}
}

func runTemplate(_ context.Context, c *call) error {
	body, err := handoff.Template(protocol.Lang(c.flags.String("lang")), c.flags.String("spec"))
	if err != nil {
		return err
	}

	result := struct {
		Template string `json:"template"`
	}{Template: body}
	c.printResult(result, nil, func() { c.out.Print(body) })
	return nil
}
