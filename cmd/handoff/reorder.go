package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandLine is the program's words, sorted into a command, flags and arguments. Flags may stand
// anywhere, but urfave/cli reads only those between the command and the first argument.
type commandLine struct {
	// command is nil if the line names none, or one that does not exist. That is then the first of args.
	command *cli.Command
	// knownFlags are those that the line may have.
	knownFlags []cli.Flag
	// flags has those of the command under their names, as the parser refuses a name beside its alias.
	flags []givenFlag
	args  []string
	// afterDashes is how many of the words stood after "--".
	afterDashes int
	// lacksValue is the last word, if that is a flag which needs a value.
	lacksValue string
	help       bool
}

// givenFlag is a flag on a command line. A switch that has no value there has "true".
type givenFlag struct{ name, value string }

// sortWords sorts any words, and leaves it to the parser to find their mistakes.
func sortWords(app *cli.App, words []string) (line commandLine) {
	// A flag may stand before its command, so a name that takes a value must do so in every command.
	allFlags := slices.Clone(app.Flags)
	for _, cmd := range app.Commands {
		allFlags = append(allFlags, cmd.Flags...)
	}

	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
		switch {
		case word == "--":
			line.args = append(line.args, words...)
			line.afterDashes = len(words)
			words = nil
		case word == "help" && len(line.args) == 0 && !line.help:
			line.help = true
		case word == "-" || !strings.HasPrefix(word, "-"):
			line.args = append(line.args, word)
		case name == "help" || name == "h":
			line.help = true
		case hasValue:
			line.flags = append(line.flags, givenFlag{name, value})
		case !takesValue(findFlag(allFlags, name)):
			line.flags = append(line.flags, givenFlag{name, "true"})
		case len(words) == 0:
			line.lacksValue = word
		default:
			line.flags = append(line.flags, givenFlag{name, words[0]})
			words = words[1:]
		}
	}

	line.knownFlags = app.Flags
	if len(line.args) > 0 && app.Command(line.args[0]) != nil {
		line.command = app.Command(line.args[0])
		line.knownFlags = line.command.Flags
		line.args = line.args[1:]
	}
	for i, given := range line.flags {
		if f := findFlag(line.knownFlags, given.name); f != nil {
			line.flags[i].name = f.Names()[0]
		}
	}
	return line
}

// reordered returns the line in the order that the parser needs.
func (l commandLine) reordered() []string {
	if l.command == nil && len(l.args) > 0 {
		return []string{"handoff", "--", l.args[0]}
	}

	words := []string{"handoff"}
	if l.help {
		words = append(words, "--help")
	}
	if l.command != nil {
		words = append(words, l.command.Name)
	}
	if l.help {
		return words
	}
	for _, f := range l.flags {
		words = append(words, "--"+f.name+"="+f.value)
	}
	if l.lacksValue != "" {
		return append(words, l.lacksValue)
	}
	return slices.Concat(words, []string{"--"}, l.args)
}

// lastValue returns the value that a flag was given last.
func (l commandLine) lastValue(name string) (value string, found bool) {
	for _, f := range slices.Backward(l.flags) {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

// wantsJSON reports whether the line asks for JSON, by --json or by --format json. The parser
// cannot tell that of a wrong line, whose error must be JSON too. So is that of a --json that is no boolean.
func (l commandLine) wantsJSON() bool {
	format, _ := l.lastValue("format")
	value, found := l.lastValue("json")
	on, err := strconv.ParseBool(value)
	return format == "json" || on || (found && err != nil)
}

// findFlag returns the first of the flags that has a name or an alias, or nil.
func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, f := range flags {
		if slices.Contains(f.Names(), name) {
			return f
		}
	}
	return nil
}

// takesValue reports false for nil.
func takesValue(f cli.Flag) bool {
	described, ok := f.(cli.DocGenerationFlag)
	return ok && described.TakesValue()
}
