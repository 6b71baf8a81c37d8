package main

import (
	"slices"
	"strconv"
	"strings"
)

// noDashes, as argsBeforeDashes, says that the command line has no "--".
const noDashes = -1

// commandLine is the program's arguments, sorted into a command, flags and the
// rest. urfave/cli cannot do that: it would stop at the first argument, and
// take one called "help" for a command.
type commandLine struct {
	// command is nil only if the line names one that does not exist.
	command *command
	// flags holds those that the command takes, each under its name and not an alias.
	flags []givenFlag
	args  []string
	// argsBeforeDashes is how many of args stood before "--", or noDashes.
	argsBeforeDashes int

	help, version bool
	// json says that JSON is wanted. It is set for a wrong line too, so that
	// the error can be printed as JSON.
	json bool
}

// givenFlag is a flag on a command line. One that has no value there has "true".
type givenFlag struct{ name, value string }

// lastValue returns the value that a flag was given last.
func lastValue(flags []givenFlag, name string) (value string, found bool) {
	for _, f := range slices.Backward(flags) {
		if f.name == name {
			return f.value, true
		}
	}
	return "", false
}

// parse sorts the words of a command line. If the line is wrong, it returns
// what it could make of it, together with the first usage error.
func parse(words []string) (commandLine, error) {
	p := parser{
		commands: commands(),
		rest:     words,
		line:     commandLine{argsBeforeDashes: noDashes},
	}
	for len(p.rest) > 0 {
		if err := p.readWord(); err != nil {
			p.line.json = wantsJSON(slices.Concat(p.given, flagsAmong(p.rest)))
			return p.line, err
		}
	}

	if p.line.command == nil {
		p.line.command = defaultCommand()
	}
	p.line.json = wantsJSON(p.given)
	p.checkFlags()
	return p.line, p.flagErr
}

// parser is the state of one [parse].
type parser struct {
	commands []*command
	// rest holds the words that are still to be read.
	rest []string
	line commandLine
	// given holds the flags as they were typed. A flag may stand before its
	// command, so they are checked only at the end.
	given []givenFlag
	// flagErr is the first mistake in a flag.
	flagErr error
}

// next takes the next word, of which there must be one.
func (p *parser) next() string {
	word := p.rest[0]
	p.rest = p.rest[1:]
	return word
}

// readWord reads a flag, an argument or the command. It fails only for a
// command that does not exist.
func (p *parser) readWord() error {
	word := p.next()
	switch {
	case looksLikeFlag(word) && p.line.argsBeforeDashes == noDashes:
		p.readFlag(word)
	case p.line.command != nil:
		p.line.args = append(p.line.args, word)
	case word == "help" && !p.line.help:
		p.line.help = true
	default:
		return p.readCommand(word)
	}
	return nil
}

func (p *parser) readCommand(word string) error {
	for _, cmd := range p.commands {
		if cmd.name == word {
			p.line.command = cmd
			return nil
		}
	}

	if similar := similarCommand(word, p.commands); similar != nil {
		return usageError(nil, "%q is not a command (did you mean %s?)", word, similar.name)
	}
	return usageError(nil, "%q is not a command", word)
}

// readFlag reads a flag, and the next word too if that is its value.
func (p *parser) readFlag(word string) {
	f, hasValue := splitFlag(word)
	switch {
	case word == "--":
		p.line.argsBeforeDashes = len(p.line.args)
	case f.name == "help" || f.name == "h":
		p.line.help = true
	case (f.name == "version" || f.name == "v") && p.line.command == nil:
		p.line.version = true
	case hasValue || !p.takesValue(f.name):
		p.given = append(p.given, f)
	case len(p.rest) == 0:
		p.flagErr = usageError(p.line.command, "%s needs a value", word)
	default:
		f.value = p.next()
		p.given = append(p.given, f)
	}
}

// takesValue looks a flag up in the command or, while that is still to come, in all commands.
func (p *parser) takesValue(name string) bool {
	candidates := p.commands
	if p.line.command != nil {
		candidates = []*command{p.line.command}
	}
	f, ok := findFlag(name, candidates...)
	return ok && f.takesValue()
}

// checkFlags adds the given flags to the line, whose command must be known.
// A flag that the command lacks is a mistake, unless the line asks for help.
func (p *parser) checkFlags() {
	for _, given := range p.given {
		if f, ok := findFlag(given.name, p.line.command); ok {
			p.line.flags = append(p.line.flags, givenFlag{name: f.name, value: given.value})
			continue
		}
		if p.flagErr == nil && !p.line.help {
			p.flagErr = usageError(p.line.command,
				"%s is not a flag here (put -- before an argument that starts with a dash)", withDashes(given.name))
		}
	}
}

// looksLikeFlag reports whether a word starts with a dash, and is not a lone one.
func looksLikeFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// splitFlag reads a word such as --name, -name or --name=value.
func splitFlag(word string) (f givenFlag, hasValue bool) {
	bare := strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-")
	name, value, hasValue := strings.Cut(bare, "=")
	if !hasValue {
		value = "true"
	}
	return givenFlag{name: name, value: value}, hasValue
}

// flagsAmong returns the words that look like flags. It is for what follows an
// unknown command, where nothing tells which flags take a value.
func flagsAmong(words []string) []givenFlag {
	var flags []givenFlag
	for _, word := range words {
		if looksLikeFlag(word) {
			f, _ := splitFlag(word)
			flags = append(flags, f)
		}
	}
	return flags
}

// wantsJSON reports whether the flags ask for JSON, by --json or by --format json.
// It reads them as Go's flag parser does, so the last value of each counts.
func wantsJSON(flags []givenFlag) bool {
	if format, _ := lastValue(flags, "format"); format == "json" {
		return true
	}

	value, found := lastValue(flags, "json")
	if !found {
		return false
	}
	// A value that is no boolean is a usage error, which is then printed as JSON.
	on, err := strconv.ParseBool(value)
	return on || err != nil
}

// similarCommand returns the first command that a mistyped word may mean, or
// nil: one with the same letters in another order, or with the same start.
func similarCommand(word string, commands []*command) *command {
	const startLength = 3

	for _, cmd := range commands {
		sameLetters := sortLetters(word) == sortLetters(cmd.name)
		sameStart := len(word) >= startLength && strings.HasPrefix(cmd.name, word[:startLength])
		if !cmd.isHidden() && (sameLetters || sameStart) {
			return cmd
		}
	}
	return nil
}

func sortLetters(word string) string {
	letters := []rune(word)
	slices.Sort(letters)
	return string(letters)
}
