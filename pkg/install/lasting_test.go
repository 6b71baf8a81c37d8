package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// machine is a home folder and a project, with the real binary in some folder of that home.
type machine struct {
	*testing.T
	home, project, binary string
	env                   []string
}

func newMachine(t *testing.T, folder string) *machine {
	m := &machine{T: t, home: testenv.Dir(t), project: testenv.Repo(t, "a.txt", "a\n")}
	built := testenv.Binary(t)
	m.binary = filepath.Join(m.home, filepath.FromSlash(folder), filepath.Base(built))
	noError(t, copyFile(built, m.binary))

	temp := filepath.Join(m.home, "tmp")
	noError(t, os.MkdirAll(temp, 0o755))
	git, err := exec.LookPath("git")
	noError(t, err)
	m.env = append(testenv.Env(m.home), "PATH="+filepath.Dir(git), "TMPDIR="+temp, "TMP="+temp)
	return m
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return writeFile(to, data, programMode)
}

// run returns all that a program prints, and fails the test unless it exits with that status.
func (m *machine) run(status int, program string, args ...string) string {
	m.Helper()
	cmd := exec.CommandContext(m.Context(), program, args...)
	cmd.Dir = m.project
	cmd.Env = m.env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		m.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return string(out)
}

func (m *machine) registered() string {
	return gjson.Get(testenv.Read(m, m.home, ".claude.json"), "mcpServers.handoff.command").Str
}

func TestABinaryThatMayVanishIsCopied(t *testing.T) {
	for _, folder := range []string{
		".npm/_npx/0123456789abcdef/node_modules/handoff-linux-x64/bin",
		"tmp/unpacked",
		"Downloads",
		"work/go-build123/b001/exe",
	} {
		t.Run(folder, func(t *testing.T) {
			m := newMachine(t, folder)
			checkContains(t, m.run(0, m.binary, "install", "-c", "claude", "--dry-run"), "added     program")
			checkContains(t, m.run(0, m.binary, "doctor"), "may vanish")
			checkAbsent(t, m.home, ".local")
			checkContains(t, m.run(0, m.binary, "install", "-c", "claude"), "added     program")
			checkContains(t, m.run(0, m.binary, "install", "-c", "claude"), "unchanged program")

			lasting := m.registered()
			noError(t, os.RemoveAll(filepath.Dir(m.binary)))
			if status := gjson.Get(m.run(0, lasting, "doctor", "--json"), "clients.0"); !status.Get("starts").Bool() ||
				status.Get("hooks").Str != "current" || status.Get("skills").Str != "current" {
				t.Errorf("once the binary is gone, the set-up is %s", status)
			}

			noError(t, copyFile(lasting, m.binary))
			checkContains(t, m.run(0, m.binary, "uninstall"), "removed   program")
			checkAbsent(t, lasting, "")
			checkAbsent(t, m.home, ".local")
		})
	}
}

func TestABinaryThatStaysIsRegisteredAsItIs(t *testing.T) {
	m := newMachine(t, "opt")
	m.run(0, m.binary, "install", "-c", "claude")
	if got := m.registered(); got != m.binary {
		t.Errorf("%s is registered, want %s", got, m.binary)
	}
}

func TestTheCopyOfAnotherVersionIsReplaced(t *testing.T) {
	m := newMachine(t, "tmp")
	m.run(0, m.binary, "install", "-c", "claude")
	testenv.Write(t, m.registered(), "", testenv.Read(t, m.binary, "")+"older")

	checkContains(t, m.run(0, m.binary, "doctor"), "is a copy of another version")
	checkContains(t, m.run(0, m.binary, "install", "-c", "claude"), "updated   program")
	if out := m.run(0, m.binary, "doctor"); strings.Contains(out, "another version") {
		t.Error(out)
	}
}

func TestNothingIsRegisteredWithoutTheCopy(t *testing.T) {
	m := newMachine(t, "tmp")
	m.env = append(m.env, "XDG_STATE_HOME="+filepath.Join(m.home, "state"))
	testenv.Write(t, m.home, "state/handoff/bin", "a file in the folder's place")

	checkContains(t, m.run(4, m.binary, "install", "-c", "claude", "--json"), "temporary-binary")
	checkAbsent(t, m.home, ".claude.json")
}

func TestSuggestedCommandsRunWhereHandoffIsNotOnPath(t *testing.T) {
	testenv.Need(t, testenv.Programs, testenv.OddNames)
	m := newMachine(t, "100% it's/node_modules/.bin")
	agentsEnv := m.env
	m.env = append(m.env[:len(m.env):len(m.env)], "PATH="+filepath.Dir(m.binary)+":"+os.Getenv("PATH")) // as npx does

	m.run(0, m.binary, "install", "-c", "claude")
	testenv.Write(t, m.project, "work.txt", "half done\n")
	testenv.Write(t, m.home, "notes.md", "# Task\n\n## Goal\nSay `handoff restore` in the docs.\n")
	prompt := m.run(0, m.binary, "write", "--file", filepath.Join(m.home, "notes.md"))

	checkContains(t, prompt, filepath.ToSlash(m.registered()))

	m.env = agentsEnv
	follow := func(text, command string) string {
		line := regexp.MustCompile("`([^`\n]*/handoff'? " + command + "[^`]*)`").FindStringSubmatch(text)
		if line == nil {
			t.Fatalf("no path before %s in\n%s", command, text)
		}
		return m.run(0, "sh", "-c", line[1])
	}
	noError(t, os.Remove(filepath.Join(m.project, "work.txt")))
	delivery := follow(prompt, "pickup")
	checkContains(t, delivery, "Say `handoff restore` in the docs.")
	follow(delivery, "restore")
	checkFile(t, m.project, "work.txt", "half done\n")

	checkContains(t, follow(prompt, "template"), "## Goal")
	checkContains(t, follow(m.run(0, m.binary, "status"), "prompt"), "Take over")
	checkContains(t, follow(m.run(3, m.binary, "diff", "main", "--", "nothing"), "diff"), "No file")
	checkContains(t, follow(testenv.Read(t, m.home, ".claude/skills/dbk-pickup/SKILL.md"), "--version"), "handoff 0.")
	m.run(0, m.binary, "recover", "--transcript", testenv.NewConversation(t, m.home, m.project, "a").User("Go on").Path)
	checkContains(t, m.run(0, m.binary, "pickup"), "notes call `handoff`: ")
	if export := m.run(0, m.binary, "export", "latest"); strings.Contains(export, "node_modules") {
		t.Errorf("the export names the binary's path:\n%s", export)
	}
}

func TestAPackagesOwnCommandDoesNotStartAProjectsServer(t *testing.T) {
	m := newMachine(t, "node_modules/.bin")
	git, err := exec.LookPath("git")
	noError(t, err)
	m.env = append(m.env, "PATH="+filepath.Dir(m.binary)+string(filepath.ListSeparator)+filepath.Dir(git))

	checkContains(t, m.run(0, m.binary, "install", "-c", "claude", "--scope", "project"), "not on your PATH")
	report := m.run(1, m.binary, "doctor")
	checkContains(t, report, "does not start: it is not on PATH")
	if regexp.MustCompile("Not found.*Claude Code").MatchString(report) {
		t.Errorf("a client that has a row is also called absent:\n%s", report)
	}
	if strings.Contains(report, ".local") {
		t.Errorf("a copy is named that was never made:\n%s", report)
	}
}
