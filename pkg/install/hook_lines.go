package install

import (
	"runtime"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/message"
)

// shell is the language that a hook's command line is written in.
type shell int

const (
	posixShell shell = iota
	powerShell
)

// plainCharacters need no quotes in either shell.
const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:"

// hookArgs returns the arguments that handoff is run with at a client's event.
func hookArgs(c client.Client, event string) string {
	if event == c.Hooks.Start {
		return "hook start --client " + c.Name
	}
	return "hook save --client " + c.Name + " --event " + event
}

// hookLine returns the command line that runs a program with args. A project's
// line, which runs handoff from PATH, is silent and succeeds for a teammate who
// has no handoff.
func hookLine(sh shell, program, args string) string {
	switch {
	case program != serverName:
		return quoteProgram(sh, program) + " " + args
	case sh == powerShell:
		return "if (Get-Command handoff -ErrorAction SilentlyContinue) { handoff " + args + " }; exit 0"
	default:
		return "command -v handoff >/dev/null 2>&1 && handoff " + args + " || true"
	}
}

// quoteProgram writes a program's path as the start of a command line. Installed
// hooks are recognised by their exact text, so this quoting must not change.
func quoteProgram(sh shell, program string) string {
	if runtime.GOOS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/")
	}

	isPlain := strings.Trim(program, plainCharacters) == ""
	switch {
	case isPlain:
		return program
	case sh == powerShell:
		return "& " + message.PowerShellArg(program)
	default:
		return "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
}

// hookLines returns the fields of a client's handler that hold command lines.
func (j *job) hookLines(c client.Client, event string) map[string]any {
	args := hookArgs(c, event)
	if c.Hooks.Shape == client.PerShell {
		return map[string]any{
			"bash":       hookLine(posixShell, j.program(), args),
			"powershell": hookLine(powerShell, j.program(), args),
		}
	}

	// A project's file is the same whichever system wrote it.
	sh := posixShell
	if runtime.GOOS == "windows" && !c.Hooks.Bash && j.Scope == User {
		sh = powerShell
	}
	return map[string]any{"command": hookLine(sh, j.program(), args)}
}

// isOurHookLine reports whether line is exactly what we write for args, with a
// handoff binary at any path. A line that the user has built on is theirs.
func (j *job) isOurHookLine(line, args string) bool {
	quoted := strings.TrimPrefix(strings.TrimSuffix(line, " "+args), "& ")
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, "'"), "'")
	posixProgram := strings.ReplaceAll(inner, `'\''`, "'")
	powerShellProgram := strings.ReplaceAll(inner, "''", "'")

	candidates := append([]string{serverName, posixProgram, powerShellProgram}, j.receipts.Programs...)
	return slices.ContainsFunc(candidates, func(program string) bool {
		if !j.isOurProgram(program) {
			return false
		}
		return line == hookLine(posixShell, program, args) || line == hookLine(powerShell, program, args)
	})
}
