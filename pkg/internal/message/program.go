package message

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/handoff/handoff/pkg/internal/fsutil"
)

// OnPath returns where a shell finds handoff, or "". It passes over a package's own folder of
// commands, which npx and its like put on PATH for one run.
func OnPath() string {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		path, err := exec.LookPath(filepath.Join(dir, "handoff"))
		if err == nil && filepath.IsAbs(path) && !InPackage(path) {
			return path
		}
	}
	return ""
}

// InPackage reports whether a path lies in a folder that npm or its like fills and replaces.
func InPackage(path string) bool { return strings.Contains(filepath.ToSlash(path), "/node_modules/") }

// Program returns the word that runs handoff in a shell on this machine. No text that is stored or leaves the
// machine may have it. It is the plain name if that is on PATH, or if this is another program than the command.
// The lasting copy always names itself, as agents run it without the Node that the command on PATH may need.
var Program = sync.OnceValue(func() string {
	build, isKnown := debug.ReadBuildInfo()
	self, err := os.Executable()
	if err != nil || !isKnown || !strings.HasSuffix(build.Path, "/cmd/handoff") {
		return "handoff"
	}

	state, _ := fsutil.StateDir()
	own, _ := os.Stat(self)
	found, _ := os.Stat(OnPath())
	lasting, _ := os.Stat(fsutil.LastingCopy(state))
	if found != nil && (os.SameFile(found, own) || !os.SameFile(lasting, own)) {
		return "handoff"
	}
	if own != nil && lasting != nil && lasting.Size() == own.Size() && InPackage(self) {
		self = fsutil.LastingCopy(state)
	}
	return Arg(filepath.ToSlash(self))
})

// Advicef is [fmt.Sprintf] for a text that may suggest a command. Each that the format has in a code span
// gets [Program] for its first word. The arguments stay as they are.
func Advicef(format string, args ...any) string {
	const opening = "`handoff "
	if strings.Contains(format, opening) {
		format = strings.ReplaceAll(format, opening, "`"+strings.ReplaceAll(Program(), "%", "%%")+" ")
	}
	return fmt.Sprintf(format, args...)
}
