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

// OnlyReads reports whether the command is known to look at things, and to leave them as they are.
func (c Command) OnlyReads() bool {
	if c.Output != "" && !strings.HasPrefix(c.Output, "/dev/") {
		return false
	}
	if subcommand, _, ok := c.Git(); ok {
		return slices.Contains(readingGitCommands, subcommand)
	}
	if c.Program == "sed" {
		return slices.Contains(c.Args, "-n")
	}
	return slices.Contains(readingPrograms, c.Program)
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

// MaySwitchBranch reports whether the command is one with which git checks a branch out.
func (c Command) MaySwitchBranch() bool {
	subcommand, args, _ := c.Git()
	namesFiles := slices.Contains(args, "--") || slices.Contains(args, ".")
	return subcommand == "switch" || (subcommand == "checkout" && !namesFiles) || c.Is("gh", "pr", "checkout")
}

// historyCommands are those of git that make a commit, or send one.
var historyCommands = []string{"commit", "cherry-pick", "revert", "merge", "rebase", "reset", "push"}

// ChangesHistory reports whether the command makes or sends commits, or a pull request.
func (c Command) ChangesHistory() bool {
	subcommand, _, _ := c.Git()
	return slices.Contains(historyCommands, subcommand) || c.Is("gh", "pr", "create") || c.Is("gh", "pr", "merge")
}
