package main

import (
	"context"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/handoff"
)

// commands lists every command. Help shows them by group, in this order.
func commands() []*command {
	return []*command{
		writeCommand(),
		templateCommand(),
		promptCommand(),
		recoverCommand(),
		doneCommand(),
		statusCommand(),
		pickupCommand(),
		diffCommand(),
		restoreCommand(),
		transcriptCommand(),
		verifyCommand(),
		doctorCommand(),
		listCommand(),
		searchCommand(),
		showCommand(),
		threadCommand(),
		archiveCommand(),
		deleteCommand(),
		clearCommand(),
		exportCommand(),
		sendCommand(),
		receiveCommand(),
		installCommand(),
		uninstallCommand(),
		importCommand(),
		serveCommand(),
		hookCommand(),
		completionCommand(),
		completeCommand(),
	}
}

// The groups of commands.
const (
	groupHandOff = "Hand off"
	groupPickUp  = "Pick up"
	groupCheck   = "Check"
	groupHistory = "History"
	groupTravel  = "Travel"
	groupClients = "Clients"
)

// groups lists the groups in the order of the help.
var groups = []string{groupHandOff, groupPickUp, groupCheck, groupHistory, groupTravel, groupClients}

// unlimited, as maxArgs, allows any number of arguments.
const unlimited = -1

// command is one row of the help, one section of the reference, and its action.
type command struct {
	// name is empty for the command that a bare "handoff" runs.
	name string
	// group is the heading that the help lists it under. A command without one is hidden.
	group string

	// usage shows the arguments to people, as in "[REF]".
	usage string
	// argKind says what the arguments are. Without one, a shell completes them as files.
	argKind          argKind
	minArgs, maxArgs int

	// summary is one line, details are paragraphs of Markdown, and example is one shell line.
	summary, details, example string

	flags []flagSpec
	// noProject and noJSON take away the flags that other commands share.
	noProject, noJSON bool

	// neverFails makes the exit status 0 whatever happens, wrong usage included.
	neverFails bool
	run        action
}

func (cmd *command) isDefault() bool { return cmd.name == "" }

func (cmd *command) isHidden() bool { return cmd.group == "" }

// synopsis returns the command's line of usage, as in "handoff diff [REF]".
func (cmd *command) synopsis() string {
	return strings.TrimSpace("handoff " + cmd.name + " " + cmd.usage)
}

// allFlags returns the command's own flags, followed by the shared ones that it takes.
func (cmd *command) allFlags() []flagSpec {
	flags := slices.Clone(cmd.flags)
	if !cmd.noProject {
		flags = append(flags, projectFlag())
	}
	if !cmd.noJSON {
		flags = append(flags, jsonFlag())
	}
	return flags
}

// argKind is what the help and completion know about a command's arguments.
type argKind struct {
	// help is a paragraph that the command's help adds. It may be empty.
	help     string
	complete completer
}

// refArgs is the kind of arguments that name a handoff in any of the ways that [refHelp] lists.
func refArgs() argKind { return argKind{help: refHelp, complete: completeRefs} }

// idArgs is the kind of arguments that are exact ids.
func idArgs() argKind { return argKind{complete: completeIDs} }

// wordArgs is the kind of arguments that are one of a few fixed words.
func wordArgs(words ...string) argKind { return argKind{complete: completeWords(words...)} }

// An action carries a command out, once its flags and the number of its
// arguments have been checked.
type action func(context.Context, *call) error

// A workspaceAction is an action that needs the workspace.
type workspaceAction func(context.Context, *call, *handoff.Workspace) error

// inWorkspace returns an action that opens the workspace and then calls run.
func inWorkspace(run workspaceAction) action {
	return func(ctx context.Context, c *call) error {
		w, err := c.openWorkspace()
		if err != nil {
			return err
		}
		return run(ctx, c, w)
	}
}
