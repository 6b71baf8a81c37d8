package bench

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// process is a whole program run, from its start to its exit.
type process struct {
	dir  string
	argv []string
	// stdin, if set, names a file to read from.
	stdin string
	// prints, if set, is a text that its output must have.
	prints string
	// next are run after it, and are timed with it.
	next []process
	// before and after, if set, run around each run and are not timed.
	before, after func()
}

// handoff returns a run of the real binary in dir.
func handoff(b *testing.B, dir string, args ...string) process {
	return process{dir: dir, argv: append([]string{testenv.Binary(b)}, args...)}
}

func gitStatus(dir string) process {
	return process{dir: dir, argv: []string{"git", "status", "--porcelain=v2", "--branch", "-z", "-uall"}}
}

// command returns the process as a command, without its input.
func (p process) command() *exec.Cmd {
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir = p.dir
	return cmd
}

// run runs the process, which must succeed, and returns how long it took.
func (p process) run(b *testing.B) time.Duration {
	b.Helper()
	if p.before != nil {
		p.before()
	}

	cmd := p.command()
	// This makes the output a pipe. ripgrep stops at its first match if its output is /dev/null.
	var output strings.Builder
	cmd.Stdout = &output
	cmd.Stderr = &output
	if p.stdin != "" {
		f, err := os.Open(p.stdin)
		if err != nil {
			b.Fatal(err)
		}
		defer f.Close()
		cmd.Stdin = f
	}

	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if err != nil || !strings.Contains(output.String(), p.prints) {
		b.Fatalf("%v: %v\n%.2000s", p.argv, err, &output)
	}

	for _, next := range p.next {
		took += next.run(b)
	}

	if p.after != nil {
		p.after()
	}
	return took
}

const (
	// noTarget stands for the target of a figure that has none.
	noTarget = 0
	// linear is the most that ten times the input may cost.
	linear = 12
)

// comparePair runs subject and baseline in turn, so that both meet the same load on the machine. It reports
// their median times and the median of their ratios, with the target for that.
func comparePair(b *testing.B, target float64, subject, baseline process) {
	comparePairs(b, 51, target, subject, baseline)
}

// comparePairs is [comparePair] for so many pairs, after a few that fill the caches, the store's index among them.
func comparePairs(b *testing.B, pairs int, target float64, subject, baseline process) {
	b.Helper()
	for range min(pairs/5, 3) {
		subject.run(b)
		baseline.run(b)
	}

	results := samples{}
	for b.Loop() {
		for range pairs {
			subjectMS := subject.run(b).Seconds() * 1000
			baselineMS := baseline.run(b).Seconds() * 1000
			results.add("ms", subjectMS)
			results.add("baseline-ms", baselineMS)
			results.add("ratio", subjectMS/baselineMS)
		}
	}
	results.reportMedians(b)
	results.reportTarget(b, "ratio", target)
}

// samples holds a benchmark's measurements, by the unit that they are reported under.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

// reportMedians reports the median of each unit, in place of the time per iteration.
func (s samples) reportMedians(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit := range s {
		b.ReportMetric(s.median(unit), unit)
	}
}

func (s samples) median(unit string) float64 {
	return slices.Sorted(slices.Values(s[unit]))[len(s[unit])/2]
}

// reportTarget reports the most that a unit's median should be, and says so if it is more. A miss fails
// nothing, as a busy machine can cause one.
func (s samples) reportTarget(b *testing.B, unit string, target float64) {
	if target == noTarget || len(s[unit]) == 0 {
		return
	}
	b.ReportMetric(target, unit+"-target")
	if median := s.median(unit); median > target {
		b.Logf("MISSED: %s is %.3g, and the target is %g", unit, median, target)
	}
}
