package install

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// TestMain doubles as a process that installs and uninstalls until it is killed.
func TestMain(m *testing.M) {
	if os.Getenv("INSTALL_UNTIL_KILLED") == "" {
		testenv.Main(m)
	}
	fmt.Println("started")
	for opts := options("all"); ; {
		opts.Hooks, opts.Force = true, true
		_, _ = Install(context.Background(), opts)
		_, _ = Uninstall(context.Background(), opts)
	}
}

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

type action func(context.Context, Options) (*Result, error)

// must runs an action, which must meet exactly the problems with these codes.
func must(t *testing.T, run action, opts Options, codes ...string) *Result {
	t.Helper()
	result, err := run(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	if got := codesOf(result.Problems); !slices.Equal(got, codes) {
		t.Fatalf("problems: %+v\nwant %v", result.Problems, codes)
	}
	return result
}

func codesOf(problems []Problem) (codes []string) {
	for _, p := range problems {
		codes = append(codes, p.Code)
	}
	return codes
}

// tree describes everything below dir: modes, contents and the targets of links.
func tree(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.Readlink(path)
			if info.Mode().IsRegular() {
				content = testenv.Read(t, dir, path[len(dir):])
			}
			all[filepath.ToSlash(path[len(dir):])] = info.Mode().String() + " " + content
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func sameTree(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := tree(t, dir)
	for _, name := range withNew(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))...) {
		if got[name] != want[name] {
			t.Errorf("%s is %.300q, want %.300q", name, got[name], want[name])
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in\n%s", part, text)
		}
	}
}

func link(t *testing.T, target, dir, name string) {
	t.Helper()
	unixOnly(t)
	path := filepath.Join(dir, name)
	noError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	noError(t, os.Symlink(target, path))
}

func unixOnly(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links, modes or a POSIX shell")
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replace edits a file as its owner would.
func replace(t *testing.T, dir, name, old, with string) {
	t.Helper()
	text := testenv.Read(t, dir, name)
	contains(t, text, old)
	testenv.Write(t, dir, name, strings.Replace(text, old, with, 1))
}
