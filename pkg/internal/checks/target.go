package checks

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/handoff/handoff/pkg/internal/shell"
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
	interpreters = []string{"sh", "bash", "zsh", "python", "python3", "node", "tsx", "ruby", "pwsh", "powershell"}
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

// Options that make a command no check, that narrow a run with or without a value, that make it
// stricter, and that take a value of no concern here.
var (
	infoOptions = []string{
		"--help", "-h", "--version", "--collect-only", "--co", "--listTests", "-list", "--list", "--init", "--watch",
		"--no-run", "--dry-run",
	}
	narrowOptions = []string{
		"-short", "--lib", "--bins", "--doc", "--onlyChanged", "--changed", "-DskipTests", "-Dmaven.test.skip",
	}
	filterOptions = []string{
		"-run", "-skip", "-k", "-m", "-t", "-g", "--grep", "--filter", "-F", "--testNamePattern", "--test-name-pattern",
		"--package", "--test", "--tests", "--project", "--workspace", "-w", "-Dtest", "-bench", "-fuzz",
		"--ignore", "--ignore-glob", "--deselect", "--exclude", "--skip", "--testPathPattern", "--testPathPatterns",
		"--testPathIgnorePatterns", "--grep-invert", "--shard", "-pl",
	}
	modeOptions  = []string{"-race", "-tags", "--features", "--all-features", "--coverage"}
	valueOptions = []string{"-C", "--prefix", "--cwd", "--dir", "-f", "-o", "-c", "--config", "--reporter", "-Output"}
)

// target is what one command checks.
type target struct {
	// runner is the program with its subcommand or task, as in "go test".
	runner string
	kind   kind
	// isTask says that the project defines what the runner does, and isGeneral that its name
	// says no more than its kind.
	isTask, isGeneral bool
	// paths are the files and folders that it is limited to, as seen from the workspace.
	paths []string
	// filters narrow it further, and modes widen it.
	filters, modes []string
}

// Is reports whether a command runs tests, a linter or a build.
func Is(command shell.Command) bool { return targetOf(command, ".").kind != noCheck }

// targetOf takes a command that ran in dir. The kind is noCheck for any other command.
func targetOf(c shell.Command, dir string) target {
	if slices.ContainsFunc(c.Args, func(arg string) bool { return slices.Contains(infoOptions, arg) }) {
		return target{}
	}

	var t target
	operands := t.readOptions(c.Args)
	operands = t.readRunner(c, operands)
	if t.kind == noCheck {
		return target{}
	}

	dir = shell.Join(dir, shell.Option(c.Args, "-C", "--prefix", "--cwd", "--dir"))
	for _, operand := range operands {
		file, name, hasName := strings.Cut(operand, "::")
		if hasName {
			t.filters = append(t.filters, name)
		}
		t.paths = append(t.paths, shell.Join(dir, strings.TrimSuffix(file, "...")))
	}
	if len(t.paths) == 0 {
		t.paths = []string{dir}
	}
	// Without "...", Go checks one package and none below it.
	if c.Program == "go" && !slices.ContainsFunc(operands, func(o string) bool { return strings.HasSuffix(o, "...") }) {
		for i, name := range t.paths {
			t.paths[i] = path.Join(name, "*.go")
		}
	}
	return t
}

// readOptions notes the filters and modes, and returns the arguments that are no options.
func (t *target) readOptions(args []string) (operands []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		option, _, isJoined := strings.Cut(arg, "=")
		takesNext := !isJoined && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-")
		switch {
		case slices.Contains(filterOptions, option) && takesNext:
			i++
			t.filters = append(t.filters, option+"="+args[i])
		case slices.Contains(filterOptions, option) && isJoined, slices.Contains(narrowOptions, option):
			t.filters = append(t.filters, arg)
		case slices.Contains(modeOptions, option):
			t.modes = append(t.modes, option)
		case slices.Contains(valueOptions, option) && takesNext:
			i++
		case arg != "" && arg[0] != '-' && !unicode.IsDigit(rune(arg[0])) && !isJoined:
			operands = append(operands, arg)
		}
	}
	return operands
}

// readRunner sets the runner and the kind, and returns the operands that are left.
func (t *target) readRunner(c shell.Command, operands []string) []string {
	t.runner = c.Program
	switch {
	case c.Is("gh", "pr", "checks"):
		t.kind = remote
		return nil
	case c.Program == "node" && slices.Contains(c.Args, "--test"):
		t.kind = test
	case slices.Contains(formatters, c.Program) && slices.Contains(c.Args, "--check"):
		t.kind = lint
	case kindOf(checkPrograms, c.Program) != noCheck && !slices.Contains(operands, "install"):
		t.kind = kindOf(checkPrograms, c.Program)
		return slices.DeleteFunc(operands, func(o string) bool { return o == "run" || o == "discover" })
	case slices.Contains(taskRunners, c.Program), slices.Contains(toolchains, c.Program):
		return t.readTask(c.Program, operands)
	case slices.Contains(interpreters, c.Program) && len(operands) > 0 && !slices.Contains(c.Args, "-e"):
		t.readScript(operands[0])
		t.filters = append(t.filters, operands[1:]...)
		return nil
	case strings.ContainsAny(c.Path, `/\`):
		t.readScript(c.Path)
		t.filters = append(t.filters, operands...)
		return nil
	}
	return operands
}

// readTask takes the subcommand or the task, of which a package manager's may also be a program.
func (t *target) readTask(program string, operands []string) []string {
	t.isTask = slices.Contains(taskRunners, program)
	saysRun := t.isTask && len(operands) > 0 && operands[0] == "run"
	if saysRun || (len(operands) > 1 && operands[0] == "clean") {
		operands = operands[1:]
	}

	switch {
	case len(operands) == 0 && program == "make":
		t.kind = build
		return nil
	case len(operands) == 0, operands[0] == "ci" && program == "npm" && !saysRun:
		return nil
	case t.isTask && kindOf(checkPrograms, operands[0]) != noCheck:
		t.isTask = false
		return t.readRunner(shell.Command{Program: operands[0]}, operands[1:])
	}

	t.kind = kindOfName(operands[0])
	t.isGeneral = isGeneralName(operands[0])
	if !t.isTask && t.kind == everything {
		t.kind = lint
	}
	// The package managers run the same scripts.
	if slices.Contains([]string{"pnpm", "yarn", "bun"}, program) {
		t.runner = "npm"
	}
	t.runner += " " + operands[0]
	return operands[1:]
}

// readScript takes a script for a check by its name. A word such as "check" counts only in a short one.
func (t *target) readScript(file string) {
	const maxScriptWords = 3

	if strings.ContainsAny(file, " \n") {
		return
	}
	file = shell.Join("", file)
	t.runner = path.Base(file)
	t.kind = kindOfName(t.runner)
	t.isGeneral = isGeneralName(t.runner)
	if t.kind == everything && len(wordsOfName(t.runner)) > maxScriptWords {
		t.kind = noCheck
	}
	t.isTask = !strings.Contains(t.runner, "_test.") && !strings.HasPrefix(t.runner, "test_")
	if path.Base(path.Dir(file)) == ".ci" && t.kind == noCheck {
		t.kind = everything
	}
}

// kindOfName goes by the words of a name such as "lint:fix" or "run-tests.sh".
func kindOfName(name string) kind {
	words := wordsOfName(name)
	if slices.Contains(words, "watch") || slices.Contains(words, "install") {
		return noCheck
	}
	for _, k := range []kind{test, lint, build, everything} {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(taskWords[k], word) }) {
			return k
		}
	}
	return noCheck
}

func wordsOfName(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.:/", r) })
}

func isGeneralName(name string) bool {
	isSpecial := func(word string) bool {
		isPlain := slices.Contains([]string{"all", "unit", "run", "sh", "ps1", "py"}, word)
		return word == "e2e" || (!isPlain && kindOf(taskWords, word) == noCheck)
	}
	return !slices.ContainsFunc(wordsOfName(name), isSpecial)
}

func kindOf(table map[kind][]string, word string) kind {
	for k, words := range table {
		if slices.Contains(words, word) {
			return k
		}
	}
	return noCheck
}

// covers reports whether t checks all that another target does.
func (t target) covers(other target) bool {
	isAsNarrow := len(t.filters) == 0 || slices.Equal(t.filters, other.filters)
	lacksMode := slices.ContainsFunc(other.modes, func(mode string) bool { return !slices.Contains(t.modes, mode) })
	return t.runner == other.runner && isAsNarrow && !lacksMode && t.reaches(other)
}

// mayCover reports whether one of two runners is a task that may well run the other. A task
// with a special name is not taken to, and neither are tests that need a browser or a service
// taken to be part of one.
func (t target) mayCover(other target) bool {
	isApart := func(word string) bool { return strings.Contains(other.runner, word) }
	apart := []string{"e2e", "integration", "playwright", ":all", "-all"}
	if other.kind == remote || slices.ContainsFunc(apart, isApart) {
		return false
	}

	// A task "check" is mostly a linter, except in a Makefile.
	runsTests := !strings.HasSuffix(t.runner, "check") || t.runner == "make check"
	isOfKind := t.kind == other.kind || (t.kind == everything && (other.kind != test || runsTests))
	isWider := (t.isTask && t.isGeneral) || (!t.isTask && other.isTask)
	return t.runner != other.runner && isWider && isOfKind && len(t.filters) == 0 && t.reaches(other)
}

// reaches reports whether each of another target's paths lies within one of t's.
func (t target) reaches(other target) bool {
	isBeyond := func(name string) bool {
		return !slices.ContainsFunc(t.paths, func(own string) bool {
			isInWorkspace := !shell.IsAbs(name) && !strings.HasPrefix(name, "../")
			return name == own || strings.HasPrefix(name, own+"/") || (own == "." && isInWorkspace)
		})
	}
	return !slices.ContainsFunc(other.paths, isBeyond)
}
