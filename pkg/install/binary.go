package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// binaryPath returns the path to register. Package managers keep a link on PATH
// to a folder that each upgrade replaces, so that link is the better name.
func binaryPath(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find this program's own path: %w", err)
	}
	if link := onPath(serverName); link != "" && resolve(link) == resolve(self) && !fleeting(self) {
		return link, nil
	}
	return self, nil
}

// fleeting recognises the two places where `go run` leaves a binary: its work
// folder and its cache.
func fleeting(path string) bool {
	dir := filepath.Dir(path)
	hash, cached := strings.CutSuffix(filepath.Base(dir), "-d")
	return cached && len(hash) == 64 || filepath.Base(dir) == "exe" && strings.Contains(dir, "go-build")
}

// program is what the job's scope registers.
func (j *job) program() string {
	if j.Scope == Project {
		return serverName
	}
	return j.Binary
}

// isOurs reports whether a registered program is a handoff binary.
func (j *job) isOurs(program string) bool {
	name := strings.ToLower(program[strings.LastIndexAny(program, `/\`)+1:])
	return strings.TrimSuffix(name, ".exe") == serverName || program == j.Binary || slices.Contains(j.ledger.Programs, program)
}
