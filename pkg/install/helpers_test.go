package install

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/handoff/handoff/pkg/internal/lists"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// childVariable makes the test binary run [installUntilKilled] instead of the tests.
const childVariable = "INSTALL_UNTIL_KILLED"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		installUntilKilled()
	}
	testenv.Main(m)
}

// installUntilKilled prints a line, and then installs and uninstalls for ever in
// the home folder of the test that started it.
func installUntilKilled() {
	opts := options("all")
	opts.Hooks = true
	opts.Force = true

	fmt.Println("started")
	for {
		_, _ = Install(context.Background(), opts)
		_, _ = Uninstall(context.Background(), opts)
	}
}

// skillsAt returns two small skills, one of which names the version.
func skillsAt(version string) fs.FS {
	return fstest.MapFS{
		"dbk-handoff/SKILL.md":           {Data: []byte("hand off\n" + version + "\n")},
		"dbk-handoff/references/form.md": {Data: []byte("form\n")},
		"dbk-pickup/SKILL.md":            {Data: []byte("pick up\n")},
	}
}

func options(clients ...string) Options {
	return Options{Clients: clients, Binary: "/opt/bin/handoff", skills: skillsAt("v1")}
}

func projectOptions(dir string, clients ...string) Options {
	opts := options(clients...)
	opts.Scope = Project
	opts.Dir = dir
	return opts
}

// operation is [Install] or [Uninstall].
type operation func(context.Context, Options) (*Result, error)

// mustRun runs an operation, which must meet exactly the problems with these codes.
func mustRun(t *testing.T, run operation, opts Options, wantCodes ...string) *Result {
	t.Helper()
	result, err := run(t.Context(), opts)
	noError(t, err)
	if !slices.Equal(codesOf(result.Problems), wantCodes) {
		t.Fatalf("problems: %+v\nwant %v", result.Problems, wantCodes)
	}
	return result
}

// changeOf returns the first change to a part.
func changeOf(changes []Change, part Part) Change {
	return lists.Find(changes, func(c Change) bool { return slices.Contains(c.Parts, part) })
}

func codesOf(problems []Problem) []string {
	var codes []string
	for _, p := range problems {
		codes = append(codes, p.Code)
	}
	return codes
}

// readTree describes dir and everything below it by its mode, followed by a
// file's content or a link's target. The keys start with a slash; dir's is "".
func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	tree := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}

		name := strings.TrimPrefix(path, dir)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = testenv.Read(t, dir, name)
		}
		tree[filepath.ToSlash(name)] = info.Mode().String() + " " + content
		return nil
	})
	noError(t, err)
	return tree
}

func checkTree(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := readTree(t, dir)
	for _, name := range lists.AppendNew(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))...) {
		if got[name] != want[name] {
			t.Errorf("%s is %.300q, want %.300q", name, got[name], want[name])
		}
	}
}

func checkFile(t *testing.T, dir, name, want string) {
	t.Helper()
	if got := testenv.Read(t, dir, name); got != want {
		t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func checkAbsent(t *testing.T, dir, name string) {
	t.Helper()
	if !isAbsent(filepath.Join(dir, name)) {
		t.Errorf("%s exists", name)
	}
}

func checkContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

// symlink creates the link name below dir. It skips the test where there are no links.
func symlink(t *testing.T, target, dir, name string) {
	t.Helper()
	testenv.Need(t, testenv.Links)
	path := filepath.Join(dir, name)
	noError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	noError(t, os.Symlink(target, path))
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// editFile replaces the first old in a file, as the file's owner would.
func editFile(t *testing.T, dir, name, old, replacement string) {
	t.Helper()
	text := testenv.Read(t, dir, name)
	checkContains(t, text, old)
	testenv.Write(t, dir, name, strings.Replace(text, old, replacement, 1))
}
