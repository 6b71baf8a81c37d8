package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const (
	clientsVar = "HANDOFF_TEST_CLIENTS"
	// isolatedVar is set in the copy of this program that runs in a network of its own.
	isolatedVar = "HANDOFF_TEST_ISOLATED"
)

func TestMain(m *testing.M) {
	if os.Getenv(clientsVar) != "" && os.Getenv(isolatedVar) == "" {
		os.Exit(rerunIsolated())
	}
	testenv.Main(m)
}

// rerunIsolated runs this test program again in a network of its own, and returns
// the status to exit with. The daemons that clients leave behind end with it.
func rerunIsolated() int {
	args := []string{"--net", "--pid", "--fork", "--mount-proc", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	if os.Geteuid() != 0 {
		args = append([]string{"--map-root-user"}, args...)
	}

	cmd := exec.Command("unshare", append(args, os.Args...)...)
	cmd.Env = append(os.Environ(), isolatedVar+"=1", "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, "tests inside unshare:", err)
		return 1
	}
	return 0
}

// sandbox is a user with an empty home folder, one repository, the real clients
// and a scripted model that all of them are set up to use.
type sandbox struct {
	t          *testing.T
	home, repo string
	// env is the environment of every program. Of two variables with one name, the later wins.
	env   []string
	model *model
}

// newSandbox skips the test unless the real clients were asked for. The files,
// given as name and content in turn, are the repository's first commit.
func newSandbox(t *testing.T, files ...string) *sandbox {
	t.Helper()
	clients := os.Getenv(clientsVar)
	if clients == "" {
		t.Skip("set " + clientsVar + " to a folder that setup.sh has filled")
	}
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, leadsOut) {
		t.Fatalf("real clients run only in a network that has nothing but loopback: %v %v", interfaces, err)
	}

	s := &sandbox{t: t, home: testenv.Dir(t), repo: testenv.Repo(t, files...), model: newModel(t)}
	s.env = append(testenv.Env(s.home), clientEnv(s.model.url)...)
	s.prependPath(filepath.Join(clients, "bin"))
	return s
}

// leadsOut reports whether a network interface could reach another machine.
func leadsOut(i net.Interface) bool {
	return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
}

// prependPath puts a folder first on PATH, also for the login shells of Codex.
func (s *sandbox) prependPath(dir string) {
	path := dir + ":" + s.path()
	s.env = append(s.env, "PATH="+path)
	testenv.Write(s.t, s.home, ".profile", "export PATH='"+path+"'\n")
}

func (s *sandbox) path() string {
	for _, pair := range slices.Backward(s.env) {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			return value
		}
	}
	return ""
}

// result is how a program ended.
type result struct {
	stdout, stderr string
	code           int
}

func (r result) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", r.code, r.stdout, r.stderr)
}

// run runs a program from the sandbox's PATH in the repository. The program may
// fail, but the test ends if it is missing or hangs. One that keeps
// retrying a rate limit is ended.
func (s *sandbox) run(program string, args ...string) result {
	const programNotFound = 127
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 3*time.Minute)
	defer cancel()
	s.model.whenRetried(cancel)

	// env finds the program on the sandbox's PATH, where exec would use ours.
	cmd := exec.CommandContext(ctx, "env", append([]string{program}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Dir = s.repo
	cmd.Env = slices.Concat(s.env, []string{"PWD=" + s.repo})
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 2 * time.Second
	err := cmd.Run()

	r := result{stdout: stdout.String(), stderr: stderr.String(), code: cmd.ProcessState.ExitCode()}
	wasRetrying := errors.Is(ctx.Err(), context.Canceled)
	if (r.code < 0 && !wasRetrying) || r.code == programNotFound {
		s.t.Fatalf("%s %q: %v\n%s", program, args, errors.Join(err, ctx.Err()), r)
	}
	return r
}

// mustRun runs a program that must succeed, and returns its standard output.
func (s *sandbox) mustRun(program string, args ...string) string {
	s.t.Helper()
	r := s.run(program, args...)
	if r.code != 0 {
		s.t.Fatalf("%s %q: %s", program, args, r)
	}
	return r.stdout
}

// putHandoffOnPath builds the handoff command and puts it on the sandbox's PATH.
func (s *sandbox) putHandoffOnPath() {
	dir := filepath.Dir(testenv.Binary(s.t))
	if !slices.Contains(filepath.SplitList(s.path()), dir) {
		s.prependPath(dir)
	}
}

// handoff runs the handoff command, which must succeed, and returns its standard output.
func (s *sandbox) handoff(args ...string) string {
	s.t.Helper()
	s.putHandoffOnPath()
	return s.mustRun("handoff", args...)
}

// configure points a client at the model, unless its configuration file exists.
// Call it before anything else writes to that file.
func (s *sandbox) configure(c client) {
	if c.configFile == "" {
		return
	}
	if _, err := os.Stat(filepath.Join(s.home, c.configFile)); err == nil {
		return
	}
	testenv.Write(s.t, s.home, c.configFile, strings.ReplaceAll(c.config, "ADDRESS", s.model.url))
}

// runTurn gives a client one prompt, to which the model answers with the replies
// in turn. The test ends if the client does not ask for them all.
func (s *sandbox) runTurn(c client, prompt string, replies ...reply) result {
	s.t.Helper()
	s.configure(c)
	s.model.setScript(replies...)

	argv := slices.Clone(c.command)
	argv[slices.Index(argv, "PROMPT")] = prompt
	r := s.run(argv[0], argv[1:]...)

	if asked := len(s.model.requests()); asked < len(replies) {
		s.t.Fatalf("%s asked for %d of %d replies: %s", c.name, asked, len(replies), r)
	}
	return r
}

// expect fails unless the text, which what names, has every part.
func (s *sandbox) expect(what, text string, parts ...string) {
	const maxShown = 6000
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%s lacks %q; it ends:\n%s", what, part, text[max(0, len(text)-maxShown):])
		}
	}
}
