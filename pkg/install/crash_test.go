package install

import (
	"bufio"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/client"
	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestAKilledRunIsUndoneByTheNextUninstall(t *testing.T) {
	const rounds = 20
	home := testenv.Home(t)
	t.Setenv("XDG_STATE_HOME", testenv.Dir(t))
	testenv.Write(t, home,
		".claude.json", "{ }",
		".codex/config.toml", "[mcp_servers.handoff]\nurl = 'x'",
		".agents/skills/dbk-pickup/SKILL.md", "theirs")
	before := readTree(t, home)

	// The kills are spread over the time of about two installs and uninstalls.
	start := time.Now()
	mustRun(t, Install, options("all"), "skill-foreign", "server-foreign")
	mustRun(t, Uninstall, options())
	longestDelay := 2 * time.Since(start)

	forced := options("all")
	forced.Force = true
	random := rand.New(rand.NewPCG(1, 2))
	for round := 0; round < rounds && !t.Failed(); round++ {
		killChildAfter(t, time.Duration(random.Float64()*float64(longestDelay)))
		if round%2 == 0 {
			mustRun(t, Install, forced)
		}
		mustRun(t, Uninstall, options())
		checkTree(t, home, before)
	}
}

// killChildAfter runs [installUntilKilled] in a process of its own, and kills
// that once it has worked for the given time.
func killChildAfter(t *testing.T, delay time.Duration) {
	t.Helper()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childVariable+"=1")
	stdout, err := child.StdoutPipe()
	noError(t, err)
	noError(t, child.Start())

	bufio.NewScanner(stdout).Scan()
	time.Sleep(delay)
	noError(t, child.Process.Kill())
	_ = child.Wait()
}

func TestRunsAtTheSameTime(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("XDG_STATE_HOME", testenv.Dir(t))
	before := readTree(t, home)

	runForEachClientAtOnce(t, Uninstall, Install, Uninstall, Install)
	for _, c := range client.All() {
		checkContains(t, testenv.Read(t, "", c.MCP.User.Path(home)), "serve")
	}

	runForEachClientAtOnce(t, Uninstall)
	checkTree(t, home, before)
}

// runForEachClientAtOnce starts a goroutine for each client, which runs the
// operations in order, and waits for them all.
func runForEachClientAtOnce(t *testing.T, operations ...operation) {
	var wg sync.WaitGroup
	for _, name := range client.Names() {
		wg.Go(func() {
			for _, run := range operations {
				if result, err := run(t.Context(), options(name)); err != nil || !result.OK() {
					t.Errorf("%s: %+v, %v", name, result, err)
				}
			}
		})
	}
	wg.Wait()
}

// A run that leaves nothing installed removes the lock and the state folder,
// perhaps just as another run is creating them.
func TestRunsTakeTurnsWhileTheStateFolderComesAndGoes(t *testing.T) {
	const runs = 8
	const rounds = 200
	parent := testenv.Dir(t)
	for round := 0; round < rounds && !t.Failed(); round++ {
		// Each round has a new folder, as a run removes only one that it created.
		dir := filepath.Join(parent, strconv.Itoa(round), "state", "handoff")
		var holders atomic.Int32
		var wg sync.WaitGroup
		for range runs {
			wg.Go(func() {
				rs := newReceipts(dir)
				if err := rs.open(t.Context()); err != nil {
					t.Error(err)
					return
				}
				defer rs.unlock()

				if holders.Add(1) > 1 {
					t.Error("two runs hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)

				if err := rs.finish(); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
}
