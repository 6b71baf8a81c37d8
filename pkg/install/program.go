package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handoff/handoff/pkg/internal/fsutil"
	"github.com/handoff/handoff/pkg/internal/message"
	"github.com/handoff/handoff/protocol/codes"
)

// command returns what the settings of the scope should run.
func (s *setup) command() string {
	if s.Scope == Project {
		return serverName
	}
	return s.Binary
}

// programs returns the paths under which we register the binary or have registered it.
func (s *setup) programs() []string { return append([]string{s.Binary}, s.receipts.Programs...) }

// isProgram reports whether a command in some settings is a handoff binary: it has
// that name on any system, or it is one of our paths.
func (s *setup) isProgram(command string) bool {
	base := command[strings.LastIndexAny(command, `/\`)+1:]
	name := strings.TrimSuffix(strings.ToLower(base), ".exe")
	return name == serverName || slices.Contains(s.programs(), command)
}

// findBinary sets the absolute path to register: the given one, or else this program's, or that of a lasting
// copy of it. Package managers keep a link on PATH to a folder that each upgrade replaces, so such a link is
// preferred to its target.
func (s *setup) findBinary() (err error) {
	if s.Binary != "" {
		s.Binary, err = filepath.Abs(s.Binary)
		return err
	}

	if s.Binary, err = os.Executable(); err != nil {
		return fmt.Errorf("find this program's own path: %w", err)
	}
	lasting := fsutil.LastingCopy(s.receipts.dir)
	switch link := message.OnPath(); {
	case resolve(lasting) == resolve(s.Binary):
		s.Binary = lasting
	case link != "" && resolve(link) == resolve(s.Binary) && !builtByGoRun(s.Binary):
		s.Binary = link
	case willVanish(s.Binary, s.home):
		s.original = s.Binary
		s.Binary = lasting
	}
	return nil
}

// willVanish reports whether a binary lies where someone clears up: in a package of npm or its like, in the
// folders for temporary files, caches and downloads, or where `go run` leaves one.
func willVanish(binary, home string) bool {
	cache, _ := os.UserCacheDir()
	isAround := func(folder string) bool {
		_, isInside := fsutil.Inside(resolve(folder), resolve(binary))
		return folder != "" && isInside
	}
	folders := []string{os.TempDir(), cache, filepath.Join(home, "Downloads")}
	return message.InPackage(binary) || builtByGoRun(binary) || slices.ContainsFunc(folders, isAround)
}

// copyIsCurrent reports whether the lasting copy has this program's bytes.
func (s *setup) copyIsCurrent() bool {
	original, originalErr := digestOfFile(s.original)
	copied, err := digestOfFile(s.Binary)
	return originalErr == nil && err == nil && copied == original
}

// keepCopy brings the lasting copy of this program up to date, if the settings are to name one.
func (s *setup) keepCopy(result *Result) error {
	if s.original == "" || s.Scope != User || s.uninstalling {
		return nil
	}
	change := programChange(s.Binary, Updated)
	if isAbsent(s.Binary) {
		change.Action = Added
		change.Reason = "a lasting copy, as the one that you ran may vanish"
	} else if s.copyIsCurrent() {
		change.Action = Unchanged
	}
	if change.Action == Added && message.OnPath() == "" {
		change.Reason += ". To type `handoff` yourself, add its folder to your PATH"
	}
	result.Changes = append(result.Changes, change)
	if s.DryRun || change.Action == Unchanged {
		return nil
	}

	program, err := os.ReadFile(s.original)
	if err == nil && runtime.GOOS == "windows" {
		_ = removeAtOnce(s.Binary) // A program that is running can be renamed there, but not replaced.
	}
	if err == nil {
		err = writeFile(s.Binary, program, programMode)
	}
	if err != nil {
		return publicError(message.Environment(codes.TemporaryBinary,
			"nothing was set up, as %s may vanish and cannot be copied: %w", s.original, err).
			WithRemedy("check the permissions and the free space, or set XDG_STATE_HOME"))
	}
	return nil
}

func programChange(path string, action Action) Change {
	return Change{Path: path, Action: action, Parts: []Part{Program}, Clients: []string{}}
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

// isOnPath reports whether a shell finds a command.
func isOnPath(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}
