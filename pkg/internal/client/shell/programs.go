package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// onPullRequest reports whether the command is `gh pr` with this verb.
func (c Command) onPullRequest(verb string) bool {
	return c.Program == "gh" && len(c.Args) > 1 && c.Args[0] == "pr" && c.Args[1] == verb
}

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

// OnlyReads reports whether the command is known to look at things, and to leave them as they are.
func (c Command) OnlyReads() bool {
	if c.Output != "" && !strings.HasPrefix(c.Output, "/dev/") {
		return false
	}
	if c.Program == "sed" {
		return slices.Contains(c.Args, "-n")
	}
	subcommand, _ := c.git()
	return slices.Contains(readingPrograms, c.Program) || slices.Contains(readingGitCommands, subcommand)
}

// git returns the subcommand of git and its arguments, past the options that precede it. It is
// empty for any other program.
func (c Command) git() (subcommand string, args []string) {
	for args = c.Args; c.Program == "git" && len(args) > 0; args = args[1:] {
		switch {
		case (args[0] == "-C" || args[0] == "-c") && len(args) > 1:
			args = args[1:]
		case !strings.HasPrefix(args[0], "-"):
			return args[0], args[1:]
		}
	}
	return "", nil
}

// MaySwitchBranch reports whether the command is one with which git checks a branch out.
func (c Command) MaySwitchBranch() bool {
	subcommand, args := c.git()
	namesFiles := hasAny(args, "--", ".")
	return subcommand == "switch" || (subcommand == "checkout" && !namesFiles) || c.onPullRequest("checkout")
}

// historyCommands are those of git that make a commit, or send one.
var historyCommands = []string{"commit", "cherry-pick", "revert", "merge", "rebase", "reset", "push"}

// ChangesHistory reports whether the command makes or sends commits, or a pull request.
func (c Command) ChangesHistory() bool {
	subcommand, _ := c.git()
	return slices.Contains(historyCommands, subcommand) || c.onPullRequest("create") || c.onPullRequest("merge")
}

// programName returns a program's name without its folder, a Windows ending or Python's version.
func programName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	if ending := path.Ext(name); slices.Contains([]string{".exe", ".cmd", ".bat"}, strings.ToLower(ending)) {
		name = strings.TrimSuffix(name, ending)
	}
	if strings.TrimRight(name, "0123456789.") == "python" {
		return "python"
	}
	return name
}

// launchers are the first words of commands that run the command after their options. A last
// word "_" stands for one operand, such as the name of a container.
var launchers = [][]string{
	{"env"}, {"time"}, {"timeout"}, {"sudo"}, {"nice"}, {"nohup"}, {"exec"}, {"xvfb-run"}, {"cross-env"}, {"corepack"},
	{"npx"}, {"bunx"}, {"uvx"}, {"npm", "exec"}, {"pnpm", "exec"}, {"pnpm", "dlx"}, {"yarn", "dlx"}, {"bun", "x"},
	{"uv", "run"}, {"poetry", "run"}, {"pipenv", "run"}, {"pdm", "run"}, {"conda", "run"}, {"bundle", "exec"},
	{"mise", "exec"}, {"mise", "x"}, {"python", "-m"}, {"py", "-m"}, {"go", "tool"}, {"pixi", "run"}, {"dotenv"},
	{"nix", "develop"}, {"direnv", "exec", "_"}, {"wsl"},
	{"docker", "exec", "_"}, {"docker", "run", "_"}, {"podman", "exec", "_"}, {"podman", "run", "_"},
	{"docker", "compose", "exec", "_"}, {"docker", "compose", "run", "_"},
	{"docker-compose", "exec", "_"}, {"docker-compose", "run", "_"},
}

// launcherOptions are those of launchers that take a value.
var launcherOptions = []string{
	"-n", "--name", "-p", "--prefix", "--package", "-u", "-s", "-k", "--with", "--from", "--python", "--extra",
	"--group", "--project", "--directory", "-e", "-v", "-w", "-f", "--file", "--env-file", "--user", "--workdir",
	"--profile", "--network",
}

// unwrap returns the words of the command that any launchers run.
func unwrap(words []string) []string {
	for _, launcher := range launchers {
		if rest, ok := cutLauncher(words, launcher); ok {
			return unwrap(afterOptions(rest))
		}
	}
	return words
}

// cutLauncher returns the words after those of a launcher, between which options may stand.
func cutLauncher(words, launcher []string) (rest []string, ok bool) {
	if len(words) == 0 || programName(words[0]) != launcher[0] {
		return nil, false
	}

	rest = words[1:]
	for _, wanted := range launcher[1:] {
		if wanted[0] != '-' {
			rest = afterOptions(rest)
		}
		if len(rest) == 0 || (wanted != "_" && rest[0] != wanted) {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

// afterOptions drops a launcher's options, assignments, numbers and versions such as node@22.
func afterOptions(words []string) []string {
	for len(words) > 0 {
		word := words[0]
		isVersion := strings.Contains(word, "@") && slices.Contains(words, "--") && words[1] == "--"
		switch {
		case slices.Contains(launcherOptions, word) && len(words) > 1:
			words = words[2:]
		case word == "", word[0] == '-', unicode.IsDigit(rune(word[0])), strings.Contains(word, "="), isVersion:
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}
