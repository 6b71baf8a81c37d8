//go:build unix

package ship

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/handoff/handoff/pkg/handoff"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// initializeRequest opens the MCP handshake.
const initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
	`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}` + "\n"

// user is someone who has npm and a project, and neither Go nor handoff.
type user struct {
	home, project string
	env           []string
}

func newUser(t *testing.T) user {
	t.Helper()
	registry := serveRegistry(t)
	notes := testenv.Read(t, top(t), "testdata/example-body.md")
	u := user{home: testenv.Dir(t), project: testenv.Repo(t, "testdata/example-body.md", notes)}
	u.env = append(testenv.Env(u.home),
		"PATH="+u.home+"/global/bin:"+programsWithout(t, "go", "handoff"),
		"npm_config_prefix="+u.home+"/global",
		"npm_config_cache="+u.home+"/.npm",
		"npm_config_registry="+registry,
		"npm_config_audit=false",
		"npm_config_fund=false",
		"npm_config_update_notifier=false",
	)
	return u
}

// programsWithout returns a folder with a link to each program on PATH but those that are named.
func programsWithout(t *testing.T, names ...string) string {
	t.Helper()
	links := testenv.Dir(t)
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		programs, _ := os.ReadDir(dir) // A shell also passes over a folder that it cannot read.
		for _, program := range programs {
			if !slices.Contains(names, program.Name()) {
				// This fails if an earlier folder has the name, and that one wins on PATH too.
				_ = os.Symlink(filepath.Join(dir, program.Name()), filepath.Join(links, program.Name()))
			}
		}
	}
	return links
}

func (u user) shell(t *testing.T, script string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := command(t, "bash", append([]string{"-ec", script, "bash"}, args...)...)
	cmd.Dir = u.project
	cmd.Env = u.env
	return cmd
}

func TestGlobalInstall(t *testing.T) {
	u := newUser(t)
	run(t, u.shell(t, "npm install --global "+packageName)).expect(t, 0, "added 2 packages")
	u.tourAndSetUp(t, "")
}

func TestNpx(t *testing.T) {
	newUser(t).tourAndSetUp(t, `handoff() { npx --yes `+packageName+` "$@"; }`+"\n")
}

// tourAndSetUp follows the README, in a shell where a prelude may define the command.
func (u user) tourAndSetUp(t *testing.T, prelude string) {
	t.Helper()
	run(t, u.shell(t, prelude+"handoff --version")).expect(t, 0, "handoff "+handoff.Version+"\n")
	run(t, u.shell(t, prelude+tour(t))).expect(t, 0, "[work-lost] `draft.txt`", "restored")

	run(t, u.shell(t, prelude+"handoff install --client claude-code")).expect(t, 0)
	run(t, u.shell(t, prelude+"handoff write --file testdata/example-body.md")).expect(t, 0)

	// What is registered must outlast npm's cache, which holds that of npx, and must need no Node.
	must(t, os.RemoveAll(filepath.Join(u.home, ".npm")))
	u.env = append(slices.Clone(u.env), "PATH="+programsWithout(t, "go", "handoff", "node", "npm", "npx"))
	u.checkServer(t)
	u.checkHooks(t)
}

// tour returns the commands that the README gives for a first try.
func tour(t *testing.T) string {
	t.Helper()
	_, section, _ := strings.Cut(testenv.Read(t, top(t), "README.md"), "# Try it with no agent\n")
	_, block, _ := strings.Cut(section, "```sh\n")
	commands, _, found := strings.Cut(block, "```")
	if !found {
		t.Fatal("the README has no tour")
	}
	return commands
}

func (u user) checkServer(t *testing.T) {
	t.Helper()
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	must(t, json.Unmarshal([]byte(testenv.Read(t, u.home, ".claude.json")), &settings))
	server := settings.MCPServers["handoff"]
	checkIsBinary(t, server.Command)

	cmd := u.shell(t, `exec "$@"`, append([]string{server.Command}, server.Args...)...)
	input, output := startWithNoTerminal(t, cmd)
	_, err := fmt.Fprint(input, initializeRequest)
	must(t, err)
	readUntil(t, output, `"serverInfo":{"name":"handoff"`)
	must(t, cmd.Process.Kill())
	wait(cmd)
}

func (u user) checkHooks(t *testing.T) {
	t.Helper()
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	must(t, json.Unmarshal([]byte(testenv.Read(t, u.home, ".claude/settings.json")), &settings))
	log := testenv.NewConversation(t, u.home, u.project, "first").User("Hello.")

	said := map[string]string{}
	for event, groups := range settings.Hooks {
		line := groups[0].Hooks[0].Command
		words, err := shell.Fields(line, nil)
		must(t, err)
		checkIsBinary(t, words[0])

		const input = `{"hook_event_name":%q,"source":"startup","session_id":%q,"transcript_path":%q,"cwd":%q}`
		cmd := u.shell(t, line)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(input, event, log.ID, log.Path, u.project))
		got := run(t, cmd)
		if got.status != 0 || got.stderr != "" {
			t.Errorf("the hook for %s has failed: %+v", event, got)
		}
		said[event] = got.stdout
	}
	if !strings.Contains(said["SessionStart"], exampleSlug) {
		t.Errorf("a new conversation is not told of the task: %q", said)
	}
}

// checkIsBinary fails unless a program is handoff's own binary, as neither Node nor the launcher is.
func checkIsBinary(t *testing.T, program string) {
	t.Helper()
	info, err := buildinfo.ReadFile(program)
	if err != nil || info.Path != "github.com/handoff/handoff/cmd/handoff" {
		t.Fatalf("%s is not handoff's binary (%v)", program, err)
	}
}
