package main

import (
	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

func templateCommand() *command {
	return &command{
		name: "template", group: groupHandOff,
		summary: "Print the outline of a body, to fill in",
		example: "handoff template > notes.md",
		flags: []cli.Flag{
			&cli.StringFlag{Name: "spec", Usage: "make the goal a table of the requirements in `SPEC`"},
			&cli.StringFlag{Name: "lang", Usage: "the language, `LANG`: en (default) or zh"},
		},
		run: func(c *call) error {
			body, err := handoff.Template(protocol.Lang(c.String("lang")), c.String("spec"))
			if err != nil {
				return err
			}
			return c.result(struct {
				Template string `json:"template"`
			}{body}, nil, func() { c.out.Print(body) })
		},
	}
}
