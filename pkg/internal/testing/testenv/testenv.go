// Package testenv gives tests an empty environment, a throw-away home folder,
// real git repositories and the real binary.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	// originalEnv is the environment before [Main] replaces it. Only the go command gets it.
	originalEnv = os.Environ()
	// packageHome is the home folder that [Main] has made.
	packageHome string
)

// inheritedVariables are what programs need in order to run at all.
var inheritedVariables = []string{"PATH", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PATHEXT"}

// Main is a package's TestMain. It replaces the environment with one that
// holds only PATH, a new home folder, a fixed git author and the HANDOFF_TEST_*
// variables that select opt-in tests.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "handoff-test-")
	if err != nil {
		panic(err)
	}
	packageHome = home

	os.Clearenv()
	for _, pair := range Env(home) {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}

	status := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(status)
}

// Env returns the whole environment for a process whose home folder is home.
func Env(home string) []string {
	env := []string{
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
	for _, pair := range originalEnv {
		name, _, _ := strings.Cut(strings.ToUpper(pair), "=") // Windows ignores the case of names
		if slices.Contains(inheritedVariables, name) || strings.HasPrefix(name, "HANDOFF_TEST_") {
			env = append(env, pair)
		}
	}
	return append(env, "HOME="+home, "USERPROFILE="+home)
}

// Home gives one test a home folder of its own, and returns it. The test cannot be parallel.
func Home(t testing.TB) string {
	t.Helper()
	home := Dir(t)
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

// Dir returns a new folder whose path holds no link.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Repo returns a new repository on branch main. Any files, given as name and
// content in turn, are its first commit.
func Repo(t testing.TB, files ...string) string {
	t.Helper()
	dir := Dir(t)
	Git(t, dir, "init", "-q", "-b", "main", "--template=")
	if len(files) > 0 {
		Write(t, dir, files...)
		Git(t, dir, "add", "-A")
		Git(t, dir, "commit", "-qm", "first")
	}
	return dir
}

// Git runs git in dir and returns its trimmed output. If git fails, so does the test.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write creates files below dir, given as name and content in turn.
func Write(t testing.TB, dir string, files ...string) {
	t.Helper()
	for i := 0; i+1 < len(files); i += 2 {
		path := filepath.Join(dir, filepath.FromSlash(files[i]))
		content := files[i+1]
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Read returns the content of a file below dir.
func Read(t testing.TB, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Binary builds the handoff command, once for all tests of a package that uses
// [Main], and returns its path. Where there is no go command, HANDOFF_TEST_BINARY names one that is built.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := buildBinary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("HANDOFF_TEST_BINARY"); path != "" {
		return path, nil
	}
	path := filepath.Join(packageHome, "bin", "handoff")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}

	// The flags are those of a release, in .goreleaser.yaml.
	cmd := exec.Command("go", "build", "-tags", "urfave_cli_no_docs", "-ldflags", "-s -w", "-o", path,
		"github.com/handoff/handoff/cmd/handoff")
	cmd.Env = append(originalEnv, "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})
