package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
)

func writeCommand() *command {
	return &command{
		name: "write", group: groupHandOff, usage: "[TASK]", maxArgs: many,
		summary: "Save a snapshot and its work, and print the prompt",
		details: "The body is Markdown, from standard input or `--file`; `handoff template` prints its outline. The time, the git state and the client are filled in, and the uncommitted work is saved so that `handoff restore` can bring it back. TASK names the line of work; it defaults to the title, else the branch.\n\n" +
			"Only a blank body, an unfilled template and a body past 1 MiB or 50,000 lines are refused. Secrets are replaced by a marker.",
		example: "handoff write auth-refactor < notes.md",
		flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "file", Aliases: []string{"f"}, Usage: "read the body from `PATH`"},
			&cli.StringFlag{Name: "title", Usage: "a `TITLE` of up to 120 characters (default: the body's first heading)"},
			&cli.StringSliceFlag{Name: "tag", Usage: "add a `TAG`; repeat it, or separate several with commas"},
		}, agentFlags(), []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "the `CLIENT` that it is meant for"},
			&cli.StringFlag{Name: "parent", Usage: "the `REF` that this continues (default: the task's newest unarchived snapshot)"},
			&cli.BoolFlag{Name: "no-parent", Usage: "start a new chain"},
			&cli.StringFlag{Name: "spec", Usage: "the `SPEC` that states the requirements: a path, a URL or a ticket"},
			&cli.StringFlag{Name: "transcript", Usage: "the `PATH` of the conversation's log (default: told from the environment)"},
			&cli.BoolFlag{Name: "no-redact", Usage: "keep secrets in the text"},
			&cli.BoolFlag{Name: "no-save-work", Usage: "keep only fingerprints of the uncommitted work"},
			langFlag(), copyFlag(),
		}),
		run: inWorkspace(write),
	}
}

func write(c *call, w *handoff.Workspace) error {
	opts := handoff.WriteOptions{
		File: c.String("file"), Task: strings.Join(c.args, " "), Title: c.String("title"), Tags: c.list("tag"), Agent: c.agent(), To: c.String("to"),
		Parent: c.String("parent"), NoParent: c.Bool("no-parent"), Spec: c.String("spec"), Transcript: c.String("transcript"),
		NoRedact: c.Bool("no-redact"), NoSaveWork: c.Bool("no-save-work"), Lang: protocol.Lang(c.String("lang")),
	}
	if opts.File == "" || opts.File == "-" {
		if isTerminal(os.Stdin) {
			return &handoff.Error{Kind: handoff.Usage, Code: "usage", Message: "write needs a body: run `handoff template > notes.md`, fill that in, then `handoff write --file notes.md`; or pipe it in"}
		}
		opts.File, opts.Body = "", os.Stdin
	}
	p, err := w.Write(c.ctx, opts)
	if err != nil {
		return err
	}
	return c.printWritten(p)
}

// printWritten says what was saved, and prints the prompt.
func (c *call) printWritten(p *handoff.Prompt) error {
	saved := "Saved " + p.ID
	if p.SavedFiles > 0 {
		saved += " with " + count(p.SavedFiles, "uncommitted file")
	}
	if p.Parent != "" {
		saved += "; it continues " + p.Parent
	}
	if !c.json {
		c.note("%s.", saved)
	}
	return c.printPrompt(p)
}
