//go:build unix

package faults

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// round prepares one run of a command, and returns it with the check that
// follows it, whether it was killed or ended by itself.
type round func(t *testing.T, n int) (cmd *exec.Cmd, check func())

// TestKill sends SIGKILL at random moments. HANDOFF_TEST_KILLS is how many
// must land, for each command, before the process has ended by itself.
func TestKill(t *testing.T) {
	for name, prepare := range map[string]round{
		"write": killWrite, "restore": killRestore, "delete": killDelete, "receive": killReceive, "install": killInstall,
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(len(name))))
			span, landed, want := time.Minute, 0, size("HANDOFF_TEST_KILLS", 6)
			for n := 0; landed < want && !t.Failed(); n++ {
				if n > 20*want {
					t.Fatalf("only %d kills landed in %d runs", landed, n)
				}
				t.Run(fmt.Sprint(n), func(t *testing.T) {
					cmd, check := prepare(t, n)
					delay := span // the first run is left alone, and shows how long one takes
					if n > 0 {
						delay = time.Duration(random.Int64N(int64(span)))
					}
					if took, killed := killAfter(t, cmd, delay); killed {
						landed++
					} else {
						span = took + took/5
					}
					check()
				})
			}
		})
	}
}

// killAfter kills the process and its children, as closing a terminal would.
func killAfter(t *testing.T, cmd *exec.Cmd, delay time.Duration) (took time.Duration, killed bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(os.Environ(), "TMPDIR="+testenv.Dir(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	start := time.Now()
	timer := time.AfterFunc(delay, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	defer timer.Stop()
	err := cmd.Wait()
	if killed = !cmd.ProcessState.Exited(); err != nil && !killed {
		t.Fatalf("%v: %v", cmd.Args, err)
	}
	return time.Since(start), killed
}

// withWork returns a repository with twelve uncommitted files.
func withWork(t *testing.T) (p place, work map[string]string) {
	p = place{t, testenv.Repo(t, "a", "a")}
	for i := range 11 {
		testenv.Write(t, p.dir, fmt.Sprintf("d%d/f%d", i%3, i), strings.Repeat(fmt.Sprintln("line of", i), 2000))
	}
	testenv.Write(t, p.dir, "a", "edited")
	return p, p.work()
}

func (p place) work() map[string]string { return files(p.T, p.dir, ".git", ".agent/handoff") }

func (p place) wipe() {
	testenv.Git(p, p.dir, "reset", "-q", "--hard")
	testenv.Git(p, p.dir, "clean", "-qfdx")
}

// sound checks that a further write works, and leaves a store with nothing amiss.
func (p place) sound(work map[string]string) {
	run[answer](p, notes("after"), "write", "after")
	run[answer](p, "", "verify", "--strict")
	for _, dir := range []string{filepath.Join(p.dir, ".agent"), filepath.Join(p.dir, ".git", "handoff")} {
		for path := range files(p.T, dir) {
			if strings.Contains(path, "tmp") && !strings.Contains(path, ".state") {
				p.Errorf("%s was left behind", path)
			}
		}
	}
	p.wipe()
	if run[answer](p, "", "restore"); !maps.Equal(p.work(), work) {
		p.Error("the work did not come back whole")
	}
}

func killWrite(t *testing.T, n int) (*exec.Cmd, func()) {
	p, work := withWork(t)
	if n%3 > 0 { // also the first write, and one that must put the store back
		run[answer](p, notes("before"), "write", "task")
	}
	if n%3 == 2 {
		testenv.Git(t, p.dir, "clean", "-qfdX")
	}
	return p.command(notes("killed"), "write", "task"), func() {
		run[answer](p, "", "verify")
		var bodies string
		for _, e := range run[[]answer](p, "", "list") {
			d := run[answer](p, "", "pickup", e.ID)
			if bodies += d.Body; d.Drift.Verdict != "same" && d.Drift.Verdict != "unknown" {
				t.Errorf("%+v", d)
			}
		}
		if rest := strings.TrimPrefix(bodies, notes("killed")); rest != strings.Repeat(notes("before"), min(n%3, 1)) {
			t.Errorf("the bodies are %q", bodies)
		}
		p.sound(work)
	}
}

func killRestore(t *testing.T, _ int) (*exec.Cmd, func()) {
	p, work := withWork(t)
	run[answer](p, notes("work"), "write", "task")
	p.wipe()
	return p.command("", "restore"), func() {
		for path, content := range p.work() {
			if content != work[path] && content != "a" && !strings.Contains(path, ".handoff-tmp-") {
				t.Errorf("%s is torn", path)
			}
		}
		if run[answer](p, "", "restore"); !maps.Equal(p.work(), work) {
			t.Errorf("a second restore did not complete the first: %q", testenv.Git(t, p.dir, "status", "--short", "-uall"))
		}
		p.sound(work)
	}
}

func killDelete(t *testing.T, _ int) (*exec.Cmd, func()) {
	p, work := withWork(t)
	kept := run[answer](p, notes("kept"), "write", "kept").ID
	testenv.Write(t, p.dir, "private", "doomed work")
	doomed := run[answer](p, notes("doomed notes"), "write", "doomed").ID
	return p.command("", "delete", "--yes", doomed), func() {
		run[answer](p, "", "verify")
		if out, status := p.try("", "delete", "--yes", doomed); status != 0 && status != 3 {
			t.Errorf("a second delete: %s", out)
		}
		for _, dir := range []string{p.store(), filepath.Join(p.dir, ".git", "handoff")} {
			for path, content := range files(t, dir) {
				if strings.Contains(path+content, "doomed") {
					t.Errorf("%s was left behind", path)
				}
			}
		}
		p.wipe()
		if run[answer](p, "", "restore", kept); !maps.Equal(p.work(), work) {
			t.Error("the other handoff lost its work")
		}
		p.sound(work)
	}
}

func killReceive(t *testing.T, _ int) (*exec.Cmd, func()) {
	from, work := withWork(t)
	to, bundle := place{t, testenv.Dir(t)}, filepath.Join(testenv.Dir(t), "task.bundle")
	testenv.Git(t, to.dir, "clone", "-q", "--template=", from.dir, ".")
	testenv.Git(t, from.dir, "commit", "-q", "--allow-empty", "-m", "unpushed")
	run[answer](from, notes("first"), "write", "task")
	id := run[answer](from, notes("second"), "write", "task").ID
	run[answer](from, "", "send", "--yes", "--output", bundle)
	return to.command("", "receive", bundle), func() {
		run[answer](to, "", "verify")
		run[answer](to, "", "receive", bundle)
		if testenv.Read(t, to.store(), id+".md") != testenv.Read(t, from.store(), id+".md") {
			t.Error("the snapshot differs")
		}
		testenv.Git(t, to.dir, "fsck", "--no-dangling")
		testenv.Git(t, to.dir, "gc", "-q", "--prune=now")
		testenv.Git(t, to.dir, "merge", "-q", "--ff-only", testenv.Git(t, from.dir, "rev-parse", "HEAD"))
		if run[answer](to, "", "restore", id); !maps.Equal(to.work(), work) {
			t.Error("the work did not arrive whole")
		}
		to.sound(work)
	}
}

func killInstall(t *testing.T, n int) (*exec.Cmd, func()) {
	home := testenv.Home(t)
	testenv.Write(t, home,
		".claude.json", "{\n  \"theme\": \"dark\"\n}\n", ".claude/settings.json", "{}\n",
		".codex/config.toml", "# mine\nmodel = \"m\"\n", ".gemini/settings.json", "{\n  // mine\n  \"a\": 1\n}\n")
	p, original := place{t, testenv.Dir(t)}, files(t, home)
	install := []string{"install", "--client", "all", "--hooks"}
	return p.command("", install...), func() {
		midway := files(t, home, ".local")
		if n%2 == 0 { // the next command may be either
			run[answer](p, "", install...)
			done := files(t, home, ".local")
			for path, content := range midway {
				if content != original[path] && content != done[path] && !strings.Contains(path, ".handoff-tmp-") {
					t.Errorf("%s is torn: %q", path, content)
				}
			}
		}
		run[answer](p, "", "uninstall", "--client", "all")
		if now := files(t, home, ".local"); !maps.Equal(now, original) {
			t.Errorf("uninstall left %q", now)
		}
	}
}
