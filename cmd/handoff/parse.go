package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandLine is the arguments sorted into flags and the rest. The flag parser
// would stop at the first argument, and take one called "help" for a command.
type commandLine struct {
	command     *command
	flags, args []string
	// dashes is how many arguments stood before "--", or -1 without one.
	dashes              int
	help, version, json bool
}

func parse(words []string) (commandLine, error) {
	all := commands()
	line := commandLine{dashes: -1}
	var problem error
	var given [][2]string // flags and values, to check once the command is known
	for i := 0; i < len(words); i++ {
		word := words[i]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
		switch isFlag := len(word) > 1 && word[0] == '-' && line.dashes < 0; {
		case isFlag && word == "--":
			line.dashes = len(line.args)
		case isFlag && (name == "help" || name == "h"):
			line.help = true
		case isFlag && (name == "version" || name == "v") && line.command == nil:
			line.version = true
		case isFlag:
			if flag := findFlag(line.command, all, name); flag != nil && flag.TakesValue() && !hasValue {
				if i++; i == len(words) {
					problem = cmp.Or(problem, usageError(line.command, "%s needs a value", word))
					break
				}
				value, hasValue = words[i], true
			}
			line.json = line.json || (name == "json" && value != "false") || (name == "format" && value == "json")
			if !hasValue {
				value = "true"
			}
			given = append(given, [2]string{name, value})
		case line.command != nil:
			line.args = append(line.args, word)
		case word == "help" && !line.help:
			line.help = true
		default:
			at := slices.IndexFunc(all, func(cmd *command) bool { return cmd.name == word })
			if at < 0 {
				line.json = line.json || slices.Contains(words, "--json")
				return line, usageError(nil, "%q is not a command%s", word, suggest(word, all))
			}
			line.command = all[at]
		}
	}
	if line.command == nil {
		line.command = statusCommand()
	}
	for _, pair := range given {
		name, value := pair[0], pair[1]
		if flag := findFlag(line.command, nil, name); flag != nil {
			line.flags = append(line.flags, "--"+flag.Names()[0]+"="+value)
		} else if !line.help {
			dashes := strings.Repeat("-", min(len(name), 2))
			problem = cmp.Or(problem, usageError(line.command, "%s%s is not a flag here (put -- before an argument that starts with a dash)", dashes, name))
		}
	}
	return line, problem
}

// findFlag looks in the command or, while that is still to come, in all.
func findFlag(cmd *command, all []*command, name string) cli.DocGenerationFlag {
	if cmd != nil {
		all = []*command{cmd}
	}
	for _, cmd := range all {
		for _, flag := range cmd.allFlags() {
			if flag, ok := flag.(cli.DocGenerationFlag); ok && slices.Contains(flag.Names(), name) {
				return flag
			}
		}
	}
	return nil
}

func suggest(word string, all []*command) string {
	for _, cmd := range all {
		sameLetters := slices.Equal(slices.Sorted(slices.Values([]rune(word))), slices.Sorted(slices.Values([]rune(cmd.name))))
		if cmd.group != "" && (sameLetters || (len(word) >= 3 && strings.HasPrefix(cmd.name, word[:3]))) {
			return " (did you mean " + cmd.name + "?)"
		}
	}
	return ""
}
