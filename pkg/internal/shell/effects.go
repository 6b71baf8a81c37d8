package shell

import (
	"slices"
	"strings"
)

// readingPrograms and readingGitCommands are taken to change nothing.
var (
	readingPrograms = []string{
		"awk", "basename", "cat", "cd", "cmp", "cut", "date", "diff", "dirname", "du", "echo", "egrep", "export", "fd",
		"file", "find", "grep", "head", "jq", "less", "ls", "nl", "popd", "printf", "pushd", "pwd", "rg", "set",
		"sleep", "sort", "source", "stat", "tail", "test", "[", "tr", "tree", "true", "type", "uniq", "wc", "which",
		"Get-ChildItem", "Get-Content", "Out-String", "Select-Object", "Select-String", "Set-Location", "Write-Host",
	}
	readingGitCommands = []string{"status", "diff", "log", "show", "grep", "blame", "rev-parse", "ls-files", "branch"}
)

// OnlyReads reports whether the command looks at things, and leaves them as they are.
func (c Command) OnlyReads() bool {
	if len(c.Edits()) > 0 {
		return false
	}
	if subcommand, _, ok := c.Git(); ok {
		return slices.Contains(readingGitCommands, subcommand)
	}
	return c.Program == "sed" || c.Program == "tee" || slices.Contains(readingPrograms, c.Program)
}

// Git returns the subcommand of git and its arguments, past the options that precede it.
func (c Command) Git() (subcommand string, args []string, ok bool) {
	for args = c.Args; c.Program == "git" && len(args) > 0; args = args[1:] {
		switch {
		case (args[0] == "-C" || args[0] == "-c") && len(args) > 1:
			args = args[1:]
		case !strings.HasPrefix(args[0], "-"):
			return args[0], args[1:], true
		}
	}
	return "", nil, false
}

// Edits returns the files that the command plainly writes text to, as they are written.
func (c Command) Edits() []string {
	var files []string
	switch c.Program {
	case "cat", "echo", "printf":
		files = []string{c.Output}
	case "tee":
		if c.Input != "" {
			files = c.Operands()
		}
	case "sed", "perl":
		isInPlace := func(arg string) bool { return strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "-pi") }
		if slices.ContainsFunc(c.Args, isInPlace) {
			files = filesAfterScript(c.Args)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return file == "" || strings.ContainsAny(file, "$*{") || strings.HasPrefix(file, "/dev/")
	})
}

// filesAfterScript returns the last arguments of sed or perl, which follow all scripts.
func filesAfterScript(args []string) []string {
	for i, arg := range slices.Backward(args) {
		if arg == "-e" {
			return Command{Args: args[min(i+2, len(args)):]}.Operands()
		}
	}
	operands := Command{Args: args}.Operands()
	return operands[min(1, len(operands)):]
}

// Operands returns the arguments that are no options, and not empty.
func (c Command) Operands() []string {
	return slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "" || arg[0] == '-' })
}

// Option returns the value that follows the first of the flags, or that is joined to it by "=".
func Option(args []string, flags ...string) string {
	for i, arg := range args {
		flag, value, isJoined := strings.Cut(arg, "=")
		switch {
		case !slices.Contains(flags, flag):
		case isJoined:
			return value
		case i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}
