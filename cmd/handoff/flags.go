package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagKind says what value a flag takes.
type flagKind int

const (
	boolFlag flagKind = iota // none, unless it follows an equals sign
	stringFlag
	intFlag
	listFlag // a string, and the flag may be repeated
)

// flagSpec declares a flag for the parser, the help and completion.
type flagSpec struct {
	name    string
	aliases []string
	kind    flagKind
	// usage explains the flag. The word in backquotes names its value.
	usage string
	// defaultValue is the value of a stringFlag that is not given.
	defaultValue string
	// complete offers values. Without it, a shell offers files.
	complete completer
}

func (f flagSpec) takesValue() bool { return f.kind != boolFlag }

func (f flagSpec) hasName(name string) bool {
	return f.name == name || slices.Contains(f.aliases, name)
}

// withDashes returns a flag's name as it is typed, as in -p or --project.
func withDashes(name string) string { return strings.Repeat("-", min(len(name), 2)) + name }

// findFlag returns the first flag of the commands that has the name or alias.
func findFlag(name string, commands ...*command) (flagSpec, bool) {
	for _, cmd := range commands {
		for _, f := range cmd.allFlags() {
			if f.hasName(name) {
				return f, true
			}
		}
	}
	return flagSpec{}, false
}

// readFlagValues converts the flags of a parsed command line to their types.
// A value that does not fit its type is a usage error.
func readFlagValues(ctx context.Context, cmd *command, given []givenFlag) (*cli.Context, error) {
	var values *cli.Context
	app := &cli.App{
		Name:                      "handoff",
		HideHelp:                  true,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		Writer:                    io.Discard,
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              func(_ *cli.Context, err error, _ bool) error { return usageError(cmd, "%v", err) },
		Action: func(parsed *cli.Context) error {
			values = parsed
			return nil
		},
	}
	for _, f := range cmd.allFlags() {
		app.Flags = append(app.Flags, f.parserFlag())
	}

	argv := []string{app.Name}
	for _, f := range given {
		argv = append(argv, "--"+f.name+"="+f.value)
	}
	if err := app.RunContext(ctx, argv); err != nil {
		return nil, err
	}
	return values, nil
}

// parserFlag returns the flag as urfave/cli takes it. That never meets an alias,
// because [parse] has replaced each with the flag's name.
func (f flagSpec) parserFlag() cli.Flag {
	switch f.kind {
	case stringFlag:
		return &cli.StringFlag{Name: f.name, Value: f.defaultValue}
	case intFlag:
		return &cli.IntFlag{Name: f.name}
	case listFlag:
		return &cli.StringSliceFlag{Name: f.name}
	default:
		return &cli.BoolFlag{Name: f.name}
	}
}

// The flags below are shared by several commands.

func projectFlag() flagSpec {
	return flagSpec{
		name:    "project",
		aliases: []string{"p", "C"},
		kind:    stringFlag,
		usage:   "act as if started in `DIR`; this workspace's slug works too",
	}
}

func jsonFlag() flagSpec {
	return flagSpec{name: "json", usage: "print the result, or the error, as JSON"}
}

func yesFlag() flagSpec {
	return flagSpec{name: "yes", aliases: []string{"y"}, usage: "do not ask first"}
}

func agentFlag() flagSpec {
	return flagSpec{
		name:     "agent",
		kind:     stringFlag,
		usage:    "the `CLIENT` that you are (default: told from the environment)",
		complete: completeClients,
	}
}

func modelFlag() flagSpec {
	return flagSpec{name: "model", kind: stringFlag, usage: "the `MODEL` that you are"}
}
