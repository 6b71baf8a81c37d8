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

	"github.com/handoff/handoff/pkg/internal/agent"
	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestAKilledRunIsUndoneByTheNextUninstall(t *testing.T) {
	home, state := testenv.Home(t), testenv.Dir(t)
	t.Setenv("XDG_STATE_HOME", state)
	testenv.Write(t, home, ".claude.json", "{ }", ".codex/config.toml", "[mcp_servers.handoff]\nurl = 'x'", ".agents/skills/dbk-pickup/SKILL.md", "theirs")
	before := tree(t, home)
	start := time.Now()
	must(t, Install, options("all"), "skill-foreign", "server-foreign")
	must(t, Uninstall, options())
	cycle, random := 2*time.Since(start), rand.New(rand.NewPCG(1, 2))
	for round := 0; round < 20 && !t.Failed(); round++ {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), "INSTALL_UNTIL_KILLED=1")
		out, err := child.StdoutPipe()
		noError(t, err)
		noError(t, child.Start())
		bufio.NewScanner(out).Scan()
		time.Sleep(time.Duration(random.Float64() * float64(cycle)))
		noError(t, child.Process.Kill())
		_ = child.Wait()
		if opts := options("all"); round%2 == 0 {
			opts.Force = true
			must(t, Install, opts)
		}
		must(t, Uninstall, options())
		sameTree(t, home, before)
	}
}

func TestRunsAtTheSameTime(t *testing.T) {
	home := testenv.Home(t)
	t.Setenv("XDG_STATE_HOME", testenv.Dir(t))
	before := tree(t, home)
	together := func(runs ...action) {
		var wg sync.WaitGroup
		for _, name := range agent.Names() {
			wg.Go(func() {
				for _, run := range runs {
					if result, err := run(t.Context(), options(name)); err != nil || !result.OK() {
						t.Errorf("%s: %+v, %v", name, result, err)
					}
				}
			})
		}
		wg.Wait()
	}
	together(Uninstall, Install, Uninstall, Install)
	for _, c := range agent.All() {
		contains(t, testenv.Read(t, filepath.Dir(c.MCP.User.Path(home)), filepath.Base(c.MCP.User.Default)), "serve")
	}
	together(Uninstall)
	sameTree(t, home, before)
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
				l, err := openLedger(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				defer l.release()

				if holders.Add(1) > 1 {
					t.Error("two runs hold the lock")
				}
				runtime.Gosched()
				holders.Add(-1)

				if err := l.finish(); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
	}
}
