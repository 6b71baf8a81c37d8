package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// commands lists every command. Help shows them by group, in this order.
func commands() []*command {
	return []*command{
		writeCommand(),
		templateCommand(),
		promptCommand(),
		recoverCommand(),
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
		sendCommand(),
		receiveCommand(),
		installCommand(),
		uninstallCommand(),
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

// many, as maxArgs, allows any number of arguments.
const many = -1

// command is one row of the help, one section of the reference, and its action.
type command struct {
	// A command without a group is left out of the help.
	name, group string
	// usage shows the arguments, summary is one line, details are paragraphs of
	// Markdown, and example is one shell line.
	usage, summary, details, example string
	minArgs, maxArgs                 int
	flags                            []cli.Flag
	// noProject and noJSON take away the flags that other commands share.
	noProject, noJSON bool
	// neverFails makes the exit status 0 whatever happens, wrong usage included.
	neverFails bool
	run        func(*call) error
}

func (cmd *command) synopsis() string {
	return strings.Join(strings.Fields("handoff "+cmd.name+" "+cmd.usage), " ")
}

func (cmd *command) allFlags() []cli.Flag {
	flags := slices.Clone(cmd.flags)
	if !cmd.noProject {
		flags = append(flags, projectFlag())
	}
	if !cmd.noJSON {
		flags = append(flags, jsonFlag())
	}
	return flags
}

// In a flag's usage, the word in backquotes names its value.

func projectFlag() cli.Flag {
	return &cli.StringFlag{Name: "project", Aliases: []string{"p", "C"}, Usage: "act as if started in `DIR`; this workspace's slug works too"}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print the result, or the error, as JSON"}
}

func yesFlag() cli.Flag {
	return &cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask first"}
}

func agentFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "agent", Usage: "the `CLIENT` that you are (default: told from the environment)"},
		&cli.StringFlag{Name: "model", Usage: "the `MODEL` that you are"},
	}
}
