package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

const (
	clientsVar  = "HANDOFF_TEST_CLIENTS"
	isolatedVar = "HANDOFF_TEST_ISOLATED"
)

func TestMain(m *testing.M) {
	if os.Getenv(clientsVar) != "" && os.Getenv(isolatedVar) == "" {
		os.Exit(isolate())
	}
	testenv.Main(m)
}

// isolate runs this test program again in a network of its own.
func isolate() int {
	args := []string{"--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	if os.Geteuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}
	cmd := exec.Command("unshare", append(args, os.Args...)...)
	cmd.Env = append(os.Environ(), isolatedVar+"=1", "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tests inside unshare:", err)
		return 1
	}
	return 0
}

// world is a user with an empty home folder, one repository, the real clients
// and a scripted model that all of them are set up to use.
type world struct {
	t          *testing.T
	home, repo string
	env        []string
	model      *model
}

// newWorld skips the test unless the real clients were asked for. The files,
// given as name and content in turn, are the repository's first commit.
func newWorld(t *testing.T, files ...string) *world {
	t.Helper()
	clients := os.Getenv(clientsVar)
	if clients == "" {
		t.Skip("set " + clientsVar + " to a folder that setup.sh has filled")
	}
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Fatalf("real clients run only in a network that has nothing but loopback: %v %v", interfaces, err)
	}
	w := &world{t: t, home: testenv.Dir(t), repo: testenv.Repo(t, files...), model: newModel(t)}
	url := w.model.url
	w.env = append(testenv.Env(w.home), "SHELL=/bin/bash", "LANG=C.UTF-8", "npm_config_offline=true",
		"ANTHROPIC_BASE_URL="+url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1", "CLAUDE_CODE_MAX_RETRIES=0",
		"MOCK_KEY=dummy", "PI_OFFLINE=1", "PI_TELEMETRY=0",
		"GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_CLI_TRUST_WORKSPACE=true",
		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_PROVIDER_TYPE=anthropic",
		"COPILOT_PROVIDER_BASE_URL="+url, "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_MODEL=claude-sonnet-4.5",
	)
	w.prependPath(filepath.Join(clients, "bin"))
	return w
}

// prependPath puts a folder first on PATH, also for the login shells of Codex.
func (w *world) prependPath(dir string) {
	path := dir + ":" + w.path()
	w.env = append(w.env, "PATH="+path)
	testenv.Write(w.t, w.home, ".profile", "export PATH='"+path+"'\n")
}

func (w *world) path() (path string) {
	for _, pair := range w.env {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			path = value
		}
	}
	return path
}

// result is how a program ended.
type result struct {
	stdout, stderr string
	code           int
}

func (r result) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", r.code, r.stdout, r.stderr)
}

// run starts a program from the world's PATH in the repository.
func (w *world) run(program string, args ...string) result {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.t.Context(), 3*time.Minute)
	defer cancel()
	// env finds the program on the world's PATH, where exec would use ours.
	cmd := exec.CommandContext(ctx, "env", append([]string{program}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.repo, slices.Concat(w.env, []string{"PWD=" + w.repo}), &stdout, &stderr
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()
	r := result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if r.code < 0 || r.code == 127 {
		w.t.Fatalf("%s %q: %v\n%s", program, args, errors.Join(err, ctx.Err()), r)
	}
	return r
}

// useHandoff builds the handoff command and puts it on the world's PATH.
func (w *world) useHandoff() {
	if dir := filepath.Dir(testenv.Binary(w.t)); !slices.Contains(filepath.SplitList(w.path()), dir) {
		w.prependPath(dir)
	}
}

// handoff runs the handoff command, which must succeed, and returns its stdout.
func (w *world) handoff(args ...string) string {
	w.t.Helper()
	w.useHandoff()
	r := w.run("handoff", args...)
	if r.code != 0 {
		w.t.Fatalf("handoff %q: %s", args, r)
	}
	return r.stdout
}

// client is how one real client is set up and driven.
type client struct {
	name string
	// config is a file below the home folder and its content, in which URL
	// stands for the model's address.
	config, content string
	// command runs one headless turn; PROMPT stands for the user's words.
	command []string
	// shell, write and edit are the model's calls of the client's own tools.
	shell func(command string) step
	write func(path, content string) step
	edit  func(path, old, replacement string) step
}

// configure points a client at the model, unless its file exists. Call it
// before anything else writes to that file.
func (w *world) configure(c client) {
	if _, err := os.Stat(filepath.Join(w.home, c.config)); c.config != "" && err != nil {
		testenv.Write(w.t, w.home, c.config, strings.ReplaceAll(c.content, "URL", w.model.url))
	}
}

// drive runs one turn of a client, in which the model gives the replies steps.
func (w *world) drive(c client, prompt string, steps ...step) result {
	w.t.Helper()
	w.configure(c)
	w.model.play(steps...)
	args := slices.Clone(c.command)
	args[slices.Index(args, "PROMPT")] = prompt
	r := w.run(args[0], args[1:]...)
	if len(steps) > 0 && len(w.model.heard()) < len(steps) {
		w.t.Fatalf("%s asked for %d of %d replies: %s", c.name, len(w.model.heard()), len(steps), r)
	}
	return r
}

// with returns the client with more arguments before the prompt.
func (c client) with(args ...string) client {
	at := slices.Index(c.command, "PROMPT")
	if c.command[at-1] == "-p" {
		at--
	}
	c.command = slices.Concat(c.command[:at], args, c.command[at:])
	return c
}

func shellTool(name string) func(string) step {
	return func(command string) step { return call(name, obj{"command": command, "description": "Run a command"}) }
}

func writeTool(name, pathKey, contentKey string) func(string, string) step {
	return func(path, content string) step { return call(name, obj{pathKey: path, contentKey: content}) }
}

func editTool(name, pathKey, oldKey, newKey string) func(string, string, string) step {
	return func(path, old, replacement string) step {
		return call(name, obj{pathKey: path, oldKey: old, newKey: replacement})
	}
}

func codexPatch(patch string) step {
	return script("text(await tools.apply_patch(" + toJSON("*** Begin Patch\n"+patch+"\n*** End Patch\n") + "))")
}

var (
	claude = client{
		name:    "claude-code",
		command: []string{"claude", "-p", "PROMPT", "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "Write", "Edit", "mcp__handoff"},
		shell:   shellTool("Bash"),
		write:   writeTool("Write", "file_path", "content"),
		edit:    editTool("Edit", "file_path", "old_string", "new_string"),
	}
	codex = client{
		name:   "codex",
		config: ".codex/config.toml",
		content: `check_for_update_on_startup = false
model_provider = "mock"
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "URL/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
		command: []string{"codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", "PROMPT"},
		shell: func(command string) step {
			return script("text(await tools.exec_command({cmd:" + toJSON(command) + "}))")
		},
		write: func(path, content string) step {
			return codexPatch("*** Add File: " + path + "\n+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+"))
		},
		edit: func(path, old, replacement string) step {
			return codexPatch("*** Update File: " + path + "\n@@\n-" + old + "\n+" + replacement)
		},
	}
	pi = client{
		name:    "pi",
		config:  ".pi/agent/models.json",
		content: `{"providers":{"mock":{"baseUrl":"URL","api":"anthropic-messages","apiKey":"dummy","models":[{"id":"m1"}]}}}`,
		command: []string{"pi", "--provider", "mock", "--model", "m1", "-p", "PROMPT"},
		shell:   func(command string) step { return call("bash", obj{"command": command}) },
		write:   writeTool("write", "path", "content"),
		edit: func(path, old, replacement string) step {
			return call("edit", obj{"path": path, "edits": []obj{{"oldText": old, "newText": replacement}}})
		},
	}
	gemini = client{
		name:    "gemini-cli",
		config:  ".gemini/settings.json",
		content: `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
		command: []string{"gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", "PROMPT"},
		shell:   shellTool("run_shell_command"),
		write:   writeTool("write_file", "file_path", "content"),
		edit: func(path, old, replacement string) step {
			return call("replace", obj{"file_path": path, "instruction": "Edit", "old_string": old, "new_string": replacement})
		},
	}
	opencode = client{
		name:    "opencode",
		config:  ".config/opencode/opencode.json",
		content: `{"model":"anthropic/claude-sonnet-4-5","provider":{"anthropic":{"options":{"baseURL":"URL/v1","apiKey":"dummy"}}}}`,
		command: []string{"opencode", "run", "PROMPT"},
		shell:   shellTool("bash"),
		write:   writeTool("write", "filePath", "content"),
		edit:    editTool("edit", "filePath", "oldString", "newString"),
	}
	copilot = client{
		name:    "copilot-cli",
		command: []string{"copilot", "--allow-all-tools", "-p", "PROMPT"},
		shell:   shellTool("bash"),
		write:   writeTool("create", "path", "file_text"),
		edit:    editTool("edit", "path", "old_str", "new_str"),
	}
)
