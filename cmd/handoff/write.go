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

var writeCommand = &cli.Command{
	Name:      "write",
	ArgsUsage: "[TASK...]",
	Usage:     "Save a snapshot and its work, and print the prompt",
	Description: "The body is Markdown, from standard input or `--file`; `handoff template` prints its outline. " +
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
	UsageText: "handoff write auth-refactor < notes.md",
	Flags: withSharedFlags(
		stringFlag("file", "read the body from `PATH`", "f"),
		stringFlag("title", "a `TITLE` of up to 120 characters (default: the body's first heading)"),
		listFlag("tag", "add a `TAG`; repeat it, or separate several with commas"),
		agentFlag,
		modelFlag,
		stringFlag("to", "the `CLIENT` that it is meant for"),
		stringFlag("parent", "the `REF` that this continues (default: the task's live handoff)"),
		boolFlag("no-parent", "start a new task, for work that is unrelated"),
		stringFlag("spec",
			"the `SPEC` that states the requirements: a path, a URL or a ticket (default: the parent's)"),
		listFlag("only", "a `PATH` that, with the key files, is this task's share of the checkout; "+
			"repeat it, or give . for all (default: the parent's)"),
		stringFlag("transcript", "the `PATH` of the conversation's log (default: told from the environment)"),
		boolFlag("no-redact", "keep secrets in the text"),
		boolFlag("no-save-work", "keep only fingerprints of the uncommitted work"),
		langFlag,
		copyFlag,
	),
	Action: inWorkspace(runWrite),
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
			handoff.Advicef("write needs a body: run `handoff template > notes.md`, fill that in, "+
				"then `handoff write --file notes.md`; or pipe it in"))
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

var templateCommand = &cli.Command{
	Name:      "template",
	Usage:     "Print the outline of a body, to fill in",
	UsageText: "handoff template > notes.md",
	Flags: withSharedFlags(
		stringFlag("spec", "make the goal a table of the requirements in `SPEC`"),
		stringFlag("lang", "the language, `LANG`: en (default) or zh"),
	),
	Action: action(runTemplate),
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

var promptCommand = &cli.Command{
	Name:      "prompt",
	ArgsUsage: "[REF]",
	Usage:     "Print the text to paste into the next agent",
	Description: "The prompt gives the goal, the progress and the snapshot's path, " +
		"and tells the agent to report and wait. It marks nothing.",
	UsageText: `claude "$(handoff prompt)"`,
	Flags:     withSharedFlags(langFlag, copyFlag, launchFlag),
	Action:    inWorkspace(runPrompt),
}

func runPrompt(ctx context.Context, c *call, w *handoff.Workspace) error {
	launcher, err := c.findLauncher()
	if err != nil {
		return err
	}
	prompt, err := w.Prompt(ctx, c.firstArg(), protocol.Lang(c.flags.String("lang")))
	if err != nil {
		return err
	}
	c.printPrompt(prompt)
	return c.launch(ctx, launcher, prompt)
}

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

// findLauncher returns the client that --launch names, or nil without that flag. A command
// calls it first, so that nothing is written if the client cannot be started.
func (c *call) findLauncher() (*handoff.Launcher, error) {
	if !c.flags.IsSet("launch") {
		return nil, nil
	}
	for _, name := range []string{"json", "list", "dry-run"} {
		if c.flags.Bool(name) {
			return nil, c.usageError("--launch and --%s do not go together", name)
		}
	}
	return handoff.NewLauncher(c.flags.String("launch"))
}

// launch starts the client, if there is one, and returns its exit status as the command's.
func (c *call) launch(ctx context.Context, launcher *handoff.Launcher, prompt *handoff.Prompt) error {
	if launcher == nil {
		return nil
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
