package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"handoff": main}) }

// buildShell returns the path of the program "shell", with which the scripts run the same shell on
// every system. Where there is no go command, HANDOFF_TEST_SHELL names one that is built.
func buildShell(t *testing.T) string {
	if path := os.Getenv("HANDOFF_TEST_SHELL"); path != "" {
		return path
	}
	dir := t.TempDir()
	out, err := exec.Command("go", "build", "-o", dir, "../../pkg/internal/testing/testenv/shell").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "shell")
}

// TestScripts runs the terminal transcripts in testdata/scripts.
func TestScripts(t *testing.T) { runScripts(t, "../../testdata/scripts") }

// TestBothEngines runs those in testdata/scripts/engines once with each git engine.
func TestBothEngines(t *testing.T) {
	for _, engine := range []string{"system", "embedded"} {
		t.Run(engine, func(t *testing.T) { runScripts(t, "../../testdata/scripts/engines", "HANDOFF_GIT="+engine) })
	}
}

// runScripts gives each script an environment of its own, with a throw-away home
// in $WORK/home. $TESTDATA is the repository's testdata folder, and $WORK_IN_JSON is $WORK as
// the command put must be given it inside a JSON string.
func runScripts(t *testing.T, dir string, env ...string) {
	testdata, err := filepath.Abs("../../testdata")
	if err != nil {
		t.Fatal(err)
	}

	shell := buildShell(t)

	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Setup: func(e *testscript.Env) error {
			home := filepath.Join(e.WorkDir, "home")
			e.Vars = append(e.Vars, env...)
			e.Vars = append(e.Vars,
				"PATH="+filepath.Dir(shell)+string(filepath.ListSeparator)+e.Getenv("PATH"),
				"HOME="+home,
				"USERPROFILE="+home,
				"TESTDATA="+testdata,
				"WORK_IN_JSON="+strings.ReplaceAll(e.WorkDir, `\`, `\\\\`),
				"TZ=UTC",
				"GIT_CONFIG_NOSYSTEM=1",
				"GIT_CONFIG_COUNT=1", // so that submodules can be cloned from folders
				"GIT_CONFIG_KEY_0=protocol.file.allow",
				"GIT_CONFIG_VALUE_0=always",
				"GIT_AUTHOR_NAME=test",
				"GIT_AUTHOR_EMAIL=test@example.invalid",
				"GIT_COMMITTER_NAME=test",
				"GIT_COMMITTER_EMAIL=test@example.invalid",
			)
			return os.MkdirAll(home, 0o755)
		},
		Condition: func(name string) (bool, error) { return scriptCondition(shell, name) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo":       scriptRepo,
			"put":        scriptPut,
			"exits":      scriptExits,
			"json":       scriptJSON,
			"capture":    scriptCapture,
			"drift":      scriptDrift,
			"same-files": scriptSameFiles,
		},
	})
}

// scriptCondition answers [namespaces], which holds where unshare can make a user and a mount
// namespace; [reftable], which holds for a git that has that format; [root]; and the features of
// package testenv.
func scriptCondition(shell, name string) (bool, error) {
	switch name {
	case "namespaces":
		return exec.Command("unshare", "-rm", "true").Run() == nil, nil
	case "root":
		return os.Geteuid() == 0, nil
	case "reftable":
		usage, _ := exec.Command("git", "init", "-h").CombinedOutput()
		return strings.Contains(string(usage), "ref-format"), nil
	}
	answer, err := exec.Command(shell, "-c", "has "+name).Output()
	return string(answer) == "true\n", err
}

// repo DIR makes the folder a repository on main, commits what is in it, and goes there.
func scriptRepo(ts *testscript.TestScript, _ bool, args []string) {
	dir := args[0]
	ts.Check(os.MkdirAll(ts.MkAbs(dir), 0o755))
	ts.Check(ts.Chdir(dir))

	ts.Check(ts.Exec("git", "init", "-q", "-b", "main", "--template="))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "first"))
}

// put FILE LINE... writes the lines to a file. Go's escapes work in them.
func scriptPut(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[0])
	escaped := strings.Join(args[1:], `\n`) + `\n`
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`)
	ts.Check(err)

	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(text), 0o644))
}

// exits STATUS PROGRAM ARG... is exec, for a program that must exit with that status.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	want := args[0]
	err := ts.Exec(args[1], args[2:]...)

	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != want {
		ts.Fatalf("exit status %d, want %s", status, want)
	}
}

// jsonAt returns the value at a gjson path in the last output, which must be one JSON value.
func jsonAt(ts *testscript.TestScript, path string) gjson.Result {
	out := ts.ReadFile("stdout")
	if !json.Valid([]byte(out)) {
		ts.Fatalf("stdout is not one JSON value")
	}
	return gjson.Get(out, path)
}

// json PATH PATTERN matches the whole of a value in the last output, found by a
// gjson path. Lists and objects are matched in compact form.
func scriptJSON(ts *testscript.TestScript, neg bool, args []string) {
	value := jsonAt(ts, args[0])
	text := value.String()
	if value.Type == gjson.JSON || value.Type == gjson.Null {
		text = value.Get("@ugly").Raw
	}

	pattern := regexp.MustCompile("(?s)^(?:" + args[1] + ")$")
	wantMatch := !neg
	if pattern.MatchString(text) != wantMatch {
		ts.Fatalf("%s is %s", args[0], text)
	}
}

// capture NAME [PATH] sets a variable to a value in the last output, or to all of it.
func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 1 {
		ts.Setenv(args[0], ts.ReadFile("stdout"))
		return
	}
	value := jsonAt(ts, args[1])
	if !value.Exists() {
		ts.Fatalf("there is no %s", args[1])
	}
	ts.Setenv(args[0], value.String())
}

// drift VERDICT CODE[:PATH]... picks up the latest handoff, which must have
// exactly that verdict and those findings, in that order.
func scriptDrift(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("handoff", "pickup", "--json"))

	got := []string{jsonAt(ts, "drift.verdict").String()}
	for _, f := range jsonAt(ts, "drift.findings").Array() {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%s:%s", f.Get("code"), f.Get("path")), ":"))
	}
	if strings.Join(got, " ") != strings.Join(args, " ") {
		ts.Fatalf("the drift is: %s", strings.Join(got, " "))
	}
}

// same-files DIR DIR compares the names, modes, links and bytes in two folders, apart from .git and .state.
func scriptSameFiles(ts *testscript.TestScript, _ bool, args []string) {
	first := describeFiles(ts, ts.MkAbs(args[0]))
	second := describeFiles(ts, ts.MkAbs(args[1]))
	if !slices.Equal(first, second) {
		ts.Fatalf("%s has\n%s\n%s has\n%s", args[0], strings.Join(first, "\n"), args[1], strings.Join(second, "\n"))
	}
}

func describeFiles(ts *testscript.TestScript, dir string) (lines []string) {
	ts.Check(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.IsDir() && (info.Name() == ".git" || info.Name() == ".state"):
			return filepath.SkipDir
		case !info.IsDir():
			target, _ := os.Readlink(path)
			sum := sha256.Sum256([]byte(ts.ReadFile(path)))
			lines = append(lines, fmt.Sprintf("%q %s %q %x", path[len(dir):], info.Mode(), target, sum[:4]))
		}
		return nil
	}))
	return lines
}
