package fsutil

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// StateDir returns the one folder outside a repository that handoff keeps
// files in: the installer's receipts, the hooks' notes and any [LastingCopy]. It may not exist.
func StateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "handoff"), nil
	}
	if dir := os.Getenv("LOCALAPPDATA"); runtime.GOOS == "windows" && dir != "" {
		return filepath.Join(dir, "handoff"), nil
	}

	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the state folder: %w; set HOME or XDG_STATE_HOME", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "handoff"), nil
	}
	return filepath.Join(home, ".local", "state", "handoff"), nil
}

// ProgramsName is the folder of the [LastingCopy] in [StateDir].
const ProgramsName = "bin"

// LastingCopy returns where a state folder keeps a copy of a binary that may vanish.
func LastingCopy(stateDir string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(stateDir, ProgramsName, "handoff.exe")
	}
	return filepath.Join(stateDir, ProgramsName, "handoff")
}
