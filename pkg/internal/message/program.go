package message

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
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

// Program returns the word that runs handoff in a shell on this machine: its name or, if that is not on PATH and
// this is the command itself, its path. No text that is stored or leaves the machine may have it.
var Program = sync.OnceValue(func() string {
	build, isKnown := debug.ReadBuildInfo()
	if OnPath() != "" || !isKnown || !strings.HasSuffix(build.Path, "/cmd/handoff") {
		return "handoff"
	}
	self, _ := os.Executable()
	return Arg(filepath.ToSlash(cmp.Or(self, "handoff")))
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
