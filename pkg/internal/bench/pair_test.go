package bench

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// process is a whole program run, from its start to its exit.
type process struct {
	dir  string
	argv []string
	// stdin names a file to read from. before and after run outside the timing.
	stdin         string
	before, after func()
}

func gitStatus(dir string) process {
	return process{dir: dir, argv: []string{"git", "status", "--porcelain=v2", "--branch", "-z", "-uall"}}
}

func (p process) time(b *testing.B) time.Duration {
	b.Helper()
	if p.before != nil {
		p.before()
	}
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir = p.dir
	// Through a pipe: ripgrep stops at its first match if its output is /dev/null.
	cmd.Stdout = io.Discard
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
	if err != nil {
		b.Fatalf("%v: %v", p.argv, err)
	}
	if p.after != nil {
		p.after()
	}
	return took
}

// pair runs subject and baseline in turn, 51 times, so that both meet the same machine,
// and reports their median times and the median of their ratios.
func pair(b *testing.B, subject, baseline process) {
	b.Helper()
	for range 3 { // warms the caches, the index among them
		subject.time(b)
		baseline.time(b)
	}
	var ours, theirs, ratios []float64
	for b.Loop() {
		for range 51 {
			s, t := subject.time(b).Seconds()*1000, baseline.time(b).Seconds()*1000
			ours, theirs, ratios = append(ours, s), append(theirs, t), append(ratios, s/t)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ours), "ms")
	b.ReportMetric(median(theirs), "baseline-ms")
	b.ReportMetric(median(ratios), "ratio")
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
