package main

import (
	"context"
	"os"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/protocol"
	"github.com/handoff/handoff/protocol/codes"
)

func writeCommand() *command {
	return &command{
		name:    "write",
		group:   groupHandOff,
		usage:   "[TASK]",
		maxArgs: unlimited,
		summary: "Save a snapshot and its work, and print the prompt",
		details: "The body is Markdown, from standard input or `--file`; `handoff template` prints its outline. " +
			"The time, the git state and the client are filled in, " +
			"and the uncommitted work is saved so that `handoff restore` can bring it back. " +
			"With no TASK and no parent, it continues the task that this conversation last picked up or wrote, " +
			"or else one of this branch that has the same title. " +
			"A new task is named after its title, else the branch. " +
			"It reports what the next agent will inherit from the task's earlier handoffs. " +
			"It warns if work of the parent is lost or elsewhere.\n\n" +
			"Only a blank body, an unfilled template, a body past 1 MiB or 50,000 lines, " +
			"and a write at the top of a bare repository are refused. " +
			"Secrets are replaced by a marker.",
		example: "handoff write auth-refactor < notes.md",
		flags:   writeFlags(),
		run:     inWorkspace(runWrite),
	}
}

func writeFlags() []flagSpec {
	return []flagSpec{
		{name: "file", aliases: []string{"f"}, kind: stringFlag, usage: "read the body from `PATH`"},
		{
			name:  "title",
			kind:  stringFlag,
			usage: "a `TITLE` of up to 120 characters (default: the body's first heading)",
		},
		{name: "tag", kind: listFlag, usage: "add a `TAG`; repeat it, or separate several with commas"},
		agentFlag(),
		modelFlag(),
		{name: "to", kind: stringFlag, usage: "the `CLIENT` that it is meant for", complete: completeClients},
		{
			name:     "parent",
			kind:     stringFlag,
			usage:    "the `REF` that this continues (default: the task's live handoff)",
			complete: completeIDs,
		},
		{name: "no-parent", usage: "start a new task, for work that is unrelated"},
		{
			name:  "spec",
			kind:  stringFlag,
			usage: "the `SPEC` that states the requirements: a path, a URL or a ticket (default: the parent's)",
		},
		{
			name: "only",
			kind: listFlag,
			usage: "a `PATH` that, with the key files, is this task's share of the checkout; " +
				"repeat it, or give . for all (default: the parent's)",
		},
		{
			name:  "transcript",
			kind:  stringFlag,
			usage: "the `PATH` of the conversation's log (default: told from the environment)",
		},
		{name: "no-redact", usage: "keep secrets in the text"},
		{name: "no-save-work", usage: "keep only fingerprints of the uncommitted work"},
		langFlag(),
		copyFlag(),
	}
}

func runWrite(ctx context.Context, c *call, w *handoff.Workspace) error {
	opts := handoff.WriteOptions{
		Task:       strings.Join(c.args, " "),
		Title:      c.flags.String("title"),
		Tags:       c.commaList("tag"),
		Agent:      c.agent(),
		To:         c.flags.String("to"),
		Parent:     c.flags.String("parent"),
		NoParent:   c.flags.Bool("no-parent"),
		Spec:       c.flags.String("spec"),
		Only:       c.flags.StringSlice("only"),
		Transcript: c.flags.String("transcript"),
		NoRedact:   c.flags.Bool("no-redact"),
		NoSaveWork: c.flags.Bool("no-save-work"),
		Lang:       protocol.Lang(c.flags.String("lang")),
	}

	file := c.flags.String("file")
	switch {
	case file != "" && file != "-":
		opts.File = file
	case isTerminal(os.Stdin):
		return newError(handoff.Usage, codes.Usage,
			"write needs a body: run `handoff template > notes.md`, fill that in, "+
				"then `handoff write --file notes.md`; or pipe it in")
	default:
		opts.Body = os.Stdin
	}

	prompt, err := w.Write(ctx, opts)
	if err != nil {
		return err
	}
	if !c.json {
		c.noteSaved(prompt)
	}
	c.printPrompt(prompt)
	return nil
}

// noteSaved tells a person what was saved with the snapshot that the prompt is for.
func (c *call) noteSaved(prompt *handoff.Prompt) {
	saved := "Saved " + prompt.ID
	if prompt.SavedFiles > 0 {
		saved += " with " + count(prompt.SavedFiles, "uncommitted file")
	}
	if prompt.Parent != "" {
		saved += "; it continues " + prompt.Parent
	}
	c.note("%s.", saved)
	if prompt.EarlierWords != "" {
		c.note("The conversation was compacted. Before that, the user said what follows. "+
			"If the notes lack a rule of it that still stands, write them again.\n%s",
			strings.TrimSpace(prompt.EarlierWords))
	}
	if prompt.Inherited == nil {
		return
	}
	if report := prompt.Inherited.Report(); report != "" {
		c.note("%s", report)
	}
}
