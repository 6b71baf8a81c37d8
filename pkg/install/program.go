package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/message"
)

// program is the handoff binary, as settings name it.
type program struct {
	// command is what the settings of the scope should run.
	command string
	// paths are those under which we register it or have registered it.
	paths []string
}

func (s *setup) program() program {
	paths := append([]string{s.Binary}, s.receipts.Programs...)
	if s.Scope == Project {
		return program{command: serverName, paths: paths}
	}
	return program{command: s.Binary, paths: paths}
}

// isNamed reports whether a command in some settings is a handoff binary: it has
// that name on any system, or it is one of our paths.
func (p program) isNamed(command string) bool {
	base := command[strings.LastIndexAny(command, `/\`)+1:]
	name := strings.TrimSuffix(strings.ToLower(base), ".exe")
	return name == serverName || slices.Contains(p.paths, command)
}

// binaryPath returns the absolute path to register: the given one, or else this
// program's. Package managers keep a link on PATH to a folder that each upgrade
// replaces, so such a link is preferred to its target.
func binaryPath(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}

	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program's own path: %w", err)
	}
	link := lookPath(serverName)
	leadsToSelf := link != "" && resolve(link) == resolve(self)
	if leadsToSelf && !builtByGoRun(self) {
		return link, nil
	}
	return self, nil
}

// builtByGoRun reports whether a binary is in one of the two places where
// `go run` leaves one: go-build*/…/exe in its work folder, or HASH-d in its cache.
func builtByGoRun(binary string) bool {
	const hashLength = 2 * sha256.Size
	dir := filepath.Dir(binary)
	inWorkFolder := filepath.Base(dir) == "exe" && strings.Contains(dir, "go-build")

	hash, hasSuffix := strings.CutSuffix(filepath.Base(dir), "-d")
	inCache := hasSuffix && len(hash) == hashLength
	return inWorkFolder || inCache
}

// shell is the language that a hook's command line is written in.
type shell int

const (
	posixShell shell = iota
	powerShell
)

// plainCharacters need no quotes in either shell.
const plainCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:"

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

// isHookLine reports whether line is exactly what we write for args, with a
// handoff binary at any path. A line that the user has built on is theirs.
func (p program) isHookLine(line, args string) bool {
	quoted := strings.TrimPrefix(strings.TrimSuffix(line, " "+args), "& ")
	inner := strings.TrimSuffix(strings.TrimPrefix(quoted, "'"), "'")
	posixProgram := strings.ReplaceAll(inner, `'\''`, "'")
	powerShellProgram := strings.ReplaceAll(inner, "''", "'")

	candidates := append([]string{serverName, posixProgram, powerShellProgram}, p.paths...)
	return slices.ContainsFunc(candidates, func(command string) bool {
		matches := line == hookLine(posixShell, command, args) || line == hookLine(powerShell, command, args)
		return matches && p.isNamed(command)
	})
}
