package main

import (
	"context"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/handoff/handoff/pkg/handoff"
)

// commands lists every command, in the order of the help. Of each, Usage is a summary in one line,
// Description is paragraphs of Markdown, UsageText is an example, and ArgsUsage is read by [maxArgs] too.
func commands() []*cli.Command {
	return []*cli.Command{
		toCommand, writeCommand, templateCommand, amendCommand, promptCommand, recoverCommand, doneCommand,
		statusCommand, pickupCommand, diffCommand, restoreCommand, transcriptCommand,
		verifyCommand, doctorCommand,
		listCommand, searchCommand, showCommand, threadCommand, archiveCommand, deleteCommand, clearCommand,
		exportCommand, sendCommand, receiveCommand,
		installCommand, uninstallCommand, importCommand, serveCommand, hookCommand, completionCommand, completeCommand,
	}
}

// newApp returns the parser of the command line, whose actions work on c.
func newApp(c *call) *cli.App {
	app := &cli.App{
		Name:     "handoff",
		Usage:    about,
		Commands: commands(),
		Flags: append(withSharedFlags(),
			boolFlag("help", "explain handoff, or a command", "h"),
			boolFlag("version", "print the version", "v")),
		Action:   runWithoutCommand,
		Metadata: map[string]any{"call": c},

		// The flag above is answered all the same. A help command would take an argument that is called so.
		HideHelp:              true,
		CustomAppHelpTemplate: overviewTemplate,
		Writer:                c.out.buffer,

		DisableSliceFlagSeparator: true, // a path may hold a comma
		OnUsageError:              c.flagError,
		ExitErrHandler:            func(*cli.Context, error) {}, // run reports every error
	}
	for _, cmd := range app.Commands {
		cmd.HideHelp = true
		cmd.CustomHelpTemplate = commandTemplate
		cmd.OnUsageError = c.flagError
	}
	cli.HelpPrinter = printHelp
	return app
}

// flagError words a complaint of the parser as a usage error.
func (c *call) flagError(_ *cli.Context, err error, _ bool) error {
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		return c.usageError("%s is not a flag here (put -- before an argument that starts with a dash)",
			withDashes(name))
	}
	if strings.HasPrefix(err.Error(), "flag needs an argument") {
		return c.usageError("%s needs a value", c.line.lacksValue)
	}
	if value, ok := strings.CutPrefix(err.Error(), "invalid value "); ok && strings.HasSuffix(value, "parse error") {
		value, name, _ := strings.Cut(strings.TrimSuffix(value, ": parse error"), " for flag -")
		return c.usageError("%s takes a whole number, and not %s", withDashes(name), value)
	}
	return c.usageError("%v", err)
}

// runWithoutCommand is the action of a line that names no command, or one that does not exist.
func runWithoutCommand(parsed *cli.Context) error {
	const startLength = 3

	c := callOf(parsed)
	if c.flags.Bool("version") {
		result := struct {
			Version string `json:"version"`
		}{Version: handoff.Version}
		c.printResult(result, nil, func() { c.out.Printf("handoff %s\n", handoff.Version) })
		return nil
	}
	if len(c.args) == 0 {
		return inWorkspace(runStatus)(parsed)
	}

	word := c.args[0]
	if word == "resume" || word == "continue" {
		return c.usageError("%q is not a command (`handoff to CLIENT` starts an agent on the task, "+
			"and `handoff pickup` delivers it to the one that runs it)", word)
	}
	for _, cmd := range parsed.App.VisibleCommands() {
		sameLetters := sortLetters(word) == sortLetters(cmd.Name)
		sameStart := len(word) >= startLength && strings.HasPrefix(cmd.Name, word[:startLength])
		if sameLetters || sameStart {
			return c.usageError("%q is not a command (did you mean %s?)", word, cmd.Name)
		}
	}
	return c.usageError("%q is not a command", word)
}

func sortLetters(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }

// callOf returns the call that the parser works on, with what it has parsed.
func callOf(parsed *cli.Context) *call {
	c := parsed.App.Metadata["call"].(*call)
	c.flags = parsed
	c.args = parsed.Args().Slice()
	return c
}

// action returns an action that checks the number of arguments, and then calls run.
func action(run func(context.Context, *call) error) cli.ActionFunc {
	return func(parsed *cli.Context) error {
		c := callOf(parsed)
		if most := maxArgs(parsed.Command); len(c.args) > most {
			return c.usageError("%q is one argument too many", c.args[most])
		}
		if usage := parsed.Command.ArgsUsage; len(c.args) == 0 && usage != "" && !strings.HasPrefix(usage, "[") {
			return c.usageError("an argument is missing")
		}
		return run(parsed.Context, c)
	}
}

// maxArgs reads from a command's usage how many arguments it takes: none, one, or with "..." any number.
func maxArgs(cmd *cli.Command) int {
	if strings.Contains(cmd.ArgsUsage, "...") {
		return math.MaxInt
	}
	return len(strings.Fields(cmd.ArgsUsage))
}

// A workspaceAction carries out a command that needs the workspace.
type workspaceAction func(context.Context, *call, *handoff.Workspace) error

// inWorkspace returns an [action] that opens the workspace, and then calls run.
func inWorkspace(run workspaceAction) cli.ActionFunc {
	return action(func(ctx context.Context, c *call) error {
		w, err := c.openWorkspace()
		if err != nil {
			return err
		}
		return run(ctx, c, w)
	})
}

// boolFlag returns a flag without a value.
func boolFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Aliases: aliases}
}

// stringFlag returns a flag with a value. The word in backquotes in its usage names that, for the help and
// for [candidatesForValue].
func stringFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Aliases: aliases}
}

// listFlag returns a [stringFlag] that may be repeated.
func listFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, Aliases: aliases}
}

// intFlag returns a [stringFlag] for a number.
func intFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.IntFlag{Name: name, Usage: usage, Aliases: aliases}
}

// These flags are the same in each command that takes them.
var (
	projectFlag = stringFlag("project", "act as if started in `DIR`; this workspace's slug works too", "p", "C")
	agentFlag   = stringFlag("agent", "the `CLIENT` that you are (default: told from the environment)")
	modelFlag   = stringFlag("model", "the `MODEL` that you are")
	yesFlag     = boolFlag("yes", "do not ask first", "y")
	langFlag    = stringFlag("lang", "the prompt's language, `LANG`: en or zh (default: the body's)")
	copyFlag    = boolFlag("copy", "also put the prompt on the clipboard")
	launchFlag  = stringFlag("launch", "start `CLIENT` in the workspace with the prompt, and exit with its status")
	asSavedFlag = boolFlag("as-saved", "take the work as it was saved, also if the workspace has diverged")
	excludeFlag = listFlag("exclude", "leave the work at `PATH` behind; may be repeated")
)

// withSharedFlags returns a command's own flags, followed by the two that most commands take.
func withSharedFlags(own ...cli.Flag) []cli.Flag {
	return append(own, projectFlag, boolFlag("json", "print the result, or the error, as JSON"))
}

// interruptible returns an action that calls run with a context that Ctrl-C
// cancels, so that it can remove its temporary files before the program ends.
func interruptible(run workspaceAction) workspaceAction {
	return func(ctx context.Context, c *call, w *handoff.Workspace) error {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		return run(ctx, c, w)
	}
}
