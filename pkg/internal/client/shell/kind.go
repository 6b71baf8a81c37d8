package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/lists"
)

// kind is what a check is for.
type kind int

const (
	noCheck kind = iota
	build
	lint
	test
	// everything is the kind of a task such as "ci", which may do all of those.
	everything
	// remote is that of the checks of a pull request.
	remote
)

// checkPrograms are checks whatever their arguments.
var checkPrograms = map[kind][]string{
	test: {
		"pytest", "unittest", "tox", "nox", "jest", "vitest", "mocha", "ava", "rspec", "phpunit", "pest", "ctest",
		"bats", "gotestsum", "Invoke-Pester",
	},
	lint: {
		"eslint", "oxlint", "stylelint", "tsc", "tsgo", "vue-tsc", "svelte-check", "mypy", "pyright", "flake8",
		"pylint", "rubocop", "shellcheck", "staticcheck", "actionlint", "phpstan", "swiftlint", "golangci-lint",
		"pre-commit",
	},
	build: {"ninja", "xcodebuild", "msbuild"},
}

var (
	// taskRunners run what the project defines, and toolchains their own subcommands. The
	// name of either says whether it is a check.
	taskRunners = []string{
		"npm", "pnpm", "yarn", "bun", "make", "just", "task", "mise", "rake", "composer", "turbo", "nx", "hatch",
		"gradle", "gradlew", "mvn", "mvnw",
	}
	toolchains = []string{
		"go", "cargo", "dotnet", "swift", "mix", "deno", "bazel", "flutter", "dart", "zig", "stack", "cabal", "sbt",
		"next", "vite", "ng", "astro", "rails", "playwright", "ruff", "biome", "terraform", "manage.py",
	}
	// interpreters run a script, whose name says so.
	interpreters = []string{"sh", "bash", "zsh", "python", "node", "tsx", "ruby", "pwsh", "powershell"}
	// formatters are checks only with the option --check.
	formatters = []string{"prettier", "black", "rustfmt", "isort"}
)

// taskWords give the kind of a task, a subcommand or a script by a word of its name.
var taskWords = map[kind][]string{
	test:       {"test", "tests", "e2e", "nextest", "pytest"},
	lint:       {"lint", "vet", "clippy", "typecheck", "types", "tsc", "analyze"},
	build:      {"build", "compile"},
	everything: {"check", "checks", "ci", "verify", "validate", "precommit"},
}

var (
	// infoOptions make a command no check.
	infoOptions = []string{
		"--help", "-h", "--version", "--collect-only", "--co", "--listTests", "-list", "--list", "--init", "--watch",
		"--no-run", "--dry-run",
	}
	// valueOptions may stand before a task's name, and take a value.
	valueOptions = []string{
		"-C", "--prefix", "--cwd", "--dir", "-f", "-c", "--filter", "-F", "--workspace", "-w", "-pl", "-p", "--project",
	}
)

func isCheck(c Command) bool { return kindOf(c) != noCheck }

// kindOf goes by the name of a command's program, task or script.
func kindOf(c Command) kind {
	if hasAny(infoOptions, c.Args...) {
		return noCheck
	}

	operands := operandsOf(c.Args)
	switch own := kindIn(checkPrograms, c.Program); {
	case c.Program == "make" && slices.Contains(c.Args, "-n"):
		return noCheck
	case c.onPullRequest("checks"):
		return remote
	case c.Program == "node" && slices.Contains(c.Args, "--test"):
		return test
	case slices.Contains(formatters, c.Program) && slices.Contains(c.Args, "--check"):
		return lint
	case own != noCheck && !slices.Contains(operands, "install"):
		return own
	case slices.Contains(taskRunners, c.Program), slices.Contains(toolchains, c.Program):
		return kindOfTask(c.Program, operands)
	case slices.Contains(interpreters, c.Program) && len(operands) > 0 && !slices.Contains(c.Args, "-e"):
		return kindOfScript(operands[0])
	case strings.ContainsAny(c.Path, `/\`):
		return kindOfScript(c.Path)
	}
	return noCheck
}

// operandsOf returns the arguments that are no options, their values or assignments.
func operandsOf(args []string) (operands []string) {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains(valueOptions, args[i-1])
		if arg != "" && !strings.ContainsAny(arg[:1], "-+0123456789") && !strings.Contains(arg, "=") && !isValue {
			operands = append(operands, arg)
		}
	}
	return operands
}

// kindOfTask takes a subcommand or a task, of which a package manager's may also be a program.
func kindOfTask(program string, operands []string) kind {
	isTask := slices.Contains(taskRunners, program)
	saysRun := isTask && len(operands) > 0 && operands[0] == "run"
	if saysRun || (len(operands) > 1 && operands[0] == "clean") {
		operands = operands[1:]
	}

	switch {
	case len(operands) == 0 && program == "make":
		return build
	case len(operands) == 0, operands[0] == "ci" && program == "npm" && !saysRun:
		return noCheck
	case !isTask && kindOfName(operands[0]) == everything:
		return lint
	}
	return cmp.Or(kindIn(checkPrograms, operands[0]), kindOfName(operands[0]))
}

// kindOfScript takes a script for a check by its name. A word such as "check" counts only in a short one.
func kindOfScript(file string) kind {
	const maxScriptWords = 3

	dir, name := path.Split(Join("", file))
	switch own := kindOfName(name); {
	case strings.ContainsAny(file, " \n"), own == everything && len(wordsOfName(name)) > maxScriptWords:
		return noCheck
	case own == noCheck && path.Base(dir) == ".ci":
		return everything
	default:
		return own
	}
}

// kindOfName goes by the words of a name such as "lint:fix" or "run-tests.sh".
func kindOfName(name string) kind {
	words := wordsOfName(name)
	if hasAny(words, "watch", "install") {
		return noCheck
	}
	return kindIn(taskWords, words...)
}

func wordsOfName(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.:/", r) })
}

// kindIn returns the first kind under which a table has any of the words, or else noCheck.
func kindIn(table map[kind][]string, words ...string) kind {
	return lists.Find([]kind{test, lint, build, everything}, func(k kind) bool { return hasAny(table[k], words...) })
}

func hasAny(list []string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
}
