package digest

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// purpose is what a command is for. A command line has the highest purpose of its commands.
type purpose int

const (
	reading    purpose = iota // reads and searches, for which failing is an answer
	handingOff                // runs handoff
	working                   // does anything else
	checking                  // runs tests, a linter or a build
)

var (
	// wrapperPrograms run the command that follows them.
	wrapperPrograms = []string{"env", "time", "timeout", "sudo", "command"}

	// readingPrograms and readingGitCommands are taken to change nothing.
	readingPrograms = []string{
		"cat", "cd", "cmp", "diff", "echo", "egrep", "fd", "file", "find", "grep", "head", "jq", "less", "ls", "nl",
		"printf", "pwd", "rg", "sort", "stat", "tail", "test", "[", "tree", "true", "type", "uniq", "wc", "which",
	}
	readingGitCommands = []string{"status", "diff", "log", "show", "grep", "blame", "rev-parse", "ls-files", "branch"}

	// checkWords mark a check, be it in the name of a program, a script or a subcommand.
	checkWords = []string{
		"test", "tests", "check", "lint", "vet", "verify", "typecheck", "build",
		"pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "nextest",
		"clippy", "eslint", "ruff", "mypy", "tsc", "rubocop", "shellcheck", "bats",
	}
	// filePrograms and installCommands run no check even if they name one, as in
	// "mkdir build" and "pip install pytest".
	filePrograms    = []string{"git", "rm", "mv", "cp", "mkdir", "touch", "chmod", "sed", "tee"}
	installCommands = []string{"install", "add", "get"}
)

// simpleCommand is one program with its arguments.
type simpleCommand struct {
	// program has no folder, no quotes and no ".exe".
	program string
	args    []string
}

// splitCommands returns the simple commands of a command line, leaving out what
// a here document holds, variable assignments and wrappers. It is no shell parser:
// a wrong guess only files a command under the wrong heading.
func splitCommands(line string) []simpleCommand {
	const maxLength = 2000
	line, _, _ = strings.Cut(firstBytes(line, maxLength), "<<")
	line = strings.ReplaceAll(line, ">&", ">") // the & of a redirection separates nothing

	var commands []simpleCommand
	for part := range strings.FieldsFuncSeq(line, unquotedSeparator(";&|\n()")) {
		words := strings.Fields(part)
		for len(words) > 0 && precedesProgram(words[0]) {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}

		program := path.Base(strings.Trim(words[0], `"'`))
		commands = append(commands, simpleCommand{program: strings.TrimSuffix(program, ".exe"), args: words[1:]})
	}
	return commands
}

// precedesProgram recognises an assignment, a wrapper, and a wrapper's number as in "timeout 60".
func precedesProgram(word string) bool {
	return strings.Contains(word, "=") || slices.Contains(wrapperPrograms, word) || unicode.IsDigit(rune(word[0]))
}

// unquotedSeparator returns a function that must be given a line's characters in
// order, and reports for each whether it is one of the separators and stands outside quotes.
func unquotedSeparator(separators string) func(rune) bool {
	var openQuote rune
	return func(r rune) bool {
		switch {
		case r == openQuote:
			openQuote = 0
		case openQuote == 0 && (r == '"' || r == '\''):
			openQuote = r
		}
		return openQuote == 0 && strings.ContainsRune(separators, r)
	}
}

func purposeOf(line string) purpose {
	highest := reading
	for _, command := range splitCommands(line) {
		highest = max(highest, command.purpose())
	}
	return highest
}

func (c simpleCommand) purpose() purpose {
	switch {
	case c.onlyReads():
		return reading
	case c.program == "handoff":
		return handingOff
	case c.runsCheck():
		return checking
	}
	return working
}

func (c simpleCommand) firstArg() string {
	if len(c.args) == 0 {
		return ""
	}
	return c.args[0]
}

func (c simpleCommand) onlyReads() bool {
	switch c.program {
	case "sed":
		return c.firstArg() == "-n"
	case "git":
		return slices.Contains(readingGitCommands, c.firstArg())
	}
	return slices.Contains(readingPrograms, c.program)
}

// runsCheck reports whether the program or one of its first arguments names a
// check, as in "python -m pytest".
func (c simpleCommand) runsCheck() bool {
	if slices.Contains(filePrograms, c.program) || slices.Contains(installCommands, c.firstArg()) {
		return false
	}

	const maxArgs = 3
	return namesCheck(c.program) || slices.ContainsFunc(firstItems(c.args, maxArgs), namesCheck)
}

// namesCheck reports whether a word that is no option holds one of the
// [checkWords], as "scripts/run-tests.sh" and "lint:fix" do.
func namesCheck(word string) bool {
	if strings.HasPrefix(word, "-") {
		return false
	}

	isSeparator := func(r rune) bool { return strings.ContainsRune("-_.:", r) }
	for piece := range strings.FieldsFuncSeq(path.Base(word), isSeparator) {
		if slices.Contains(checkWords, piece) {
			return true
		}
	}
	return false
}

// hidesStatus reports whether a line can exit 0 although a check in it failed,
// as "go test | tail" and "make check || true" do. That is so if a check comes
// before the last operator that discards a status.
func hidesStatus(line string) bool {
	// Rewrite the line so that each such operator is one character, and no other
	// operator holds that character. && passes a failure on, so it is masked.
	const maskedAnd = "\x00"
	line = strings.NewReplacer(
		"&&\n", maskedAnd,
		"&&", maskedAnd,
		"||", "&",
		"|&", "|",
		">&", ">",
		"&>", ">",
		"\\\n", " ",
	).Replace(line)
	line = strings.TrimRight(line, "; \n")

	operators := "&"
	if !strings.Contains(line, "pipefail") {
		operators += "|"
	}
	if !strings.Contains(line, "set -e") {
		operators += ";\n"
	}

	beforeLastOperator := ""
	isOperator := unquotedSeparator(operators)
	for i, r := range line {
		if isOperator(r) {
			beforeLastOperator = line[:i]
		}
	}
	return purposeOf(strings.ReplaceAll(beforeLastOperator, maskedAnd, "&&")) == checking
}

// runsHandoff reports whether a command line runs the named command of handoff.
func runsHandoff(line, name string) bool {
	return slices.ContainsFunc(splitCommands(line), func(c simpleCommand) bool {
		return c.program == "handoff" && slices.Contains(c.args, name)
	})
}
