//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testenv"
)

// A logShape writes the nth stretch of a Claude Code log, which follows the
// record with the id n-1 and ends in one with the id n.
type logShape func(w io.Writer, n int)

const (
	userRecord  = `{"parentUuid":"%v","type":"user","message":{"content":%s},"uuid":"%v"}` + "\n"
	agentRecord = `{"parentUuid":"%v","type":"assistant","message":{"model":"m1","content":[%s]},"uuid":"%v","timestamp":"2067-01-01T00:00:00Z"}` + "\n"
)

// ordinaryTurns are a request, an edit and a failing test with 8 KB of output.
func ordinaryTurns(w io.Writer, n int) {
	id := func(part string) string { return fmt.Sprint(n, part) }
	fmt.Fprintf(w, userRecord, n-1, fmt.Sprintf(`"Fix case %d"`, n), id("a"))
	fmt.Fprintf(w, agentRecord, id("a"), fmt.Sprintf(`{"type":"text","text":"On it."},{"type":"tool_use","id":"e","name":"Edit","input":{"file_path":"f%d.go"}},`+
		`{"type":"tool_use","id":"t","name":"Bash","input":{"command":"go test ./p%[1]d"}}`, n), id("b"))
	fmt.Fprintf(w, userRecord, id("b"), `[{"type":"tool_result","tool_use_id":"e"},{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Exit code 1\n`+
		strings.Repeat(`=== RUN TestSomething/with_a_case\n`, 230)+`FAIL"}]`, n)
}

// tinyRewoundRecords are requests of 90 bytes, of which every other is taken back.
func tinyRewoundRecords(w io.Writer, n int) {
	fmt.Fprintf(w, userRecord, n-1, `"rewound"`, -n)
	fmt.Fprintf(w, userRecord, n-1, fmt.Sprintf(`"Fix %d"`, n), n)
}

// longestLines are just under the limit of 64 MiB.
func longestLines(w io.Writer, n int) {
	head, tail, _ := strings.Cut(fmt.Sprintf(userRecord, n-1, `"Fix this: @"`, n), "@")
	fmt.Fprint(w, head)
	// In pieces, since a child's peak memory starts from that of this process.
	piece := strings.Repeat(`a line of text\n`, 64)
	for range 64<<10 - 1 {
		fmt.Fprint(w, piece)
	}
	fmt.Fprint(w, tail)
}

// writeLog puts a log of at least size bytes where Claude Code keeps those of dir.
func writeLog(b *testing.B, dir string, size int64, shape logShape) (path string, written int64) {
	path = filepath.Join(os.Getenv("HOME"), ".claude/projects", strings.Map(func(r rune) rune {
		if strings.ContainsRune("/_.", r) {
			return '-'
		}
		return r
	}, dir), "s1.jsonl")
	testenv.Write(b, filepath.Dir(path), filepath.Base(path), "")
	b.Cleanup(func() { _ = os.Remove(path) })
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	w := bufio.NewWriterSize(f, 1<<20)
	fmt.Fprintf(w, `{"parentUuid":null,"type":"user","message":{"content":"Fix the parser"},"uuid":"0","cwd":%q}`+"\n", dir)
	for n := 1; written < size; n++ {
		shape(w, n)
		if written, _ = f.Seek(0, io.SeekCurrent); written >= size {
			fmt.Fprintf(w, agentRecord, n, `{"type":"text","text":"The last words."}`, "end")
		}
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return path, written
}

// BenchmarkRecover runs the whole command on logs of 125 and 500 MB. A growth
// of 1 is linear: it is the time per byte of the larger over that of the smaller.
func BenchmarkRecover(b *testing.B) {
	for _, c := range []struct {
		name  string
		shape logShape
	}{{"ordinary", ordinaryTurns}, {"tiny-rewound", tinyRewoundRecords}, {"longest-lines", longestLines}} {
		b.Run(c.name, func(b *testing.B) {
			small, large := testenv.Repo(b), testenv.Repo(b)
			_, smallSize := writeLog(b, small, 125e6, c.shape)
			_, largeSize := writeLog(b, large, 500e6, c.shape)
			var seconds, growths, peaks []float64
			for b.Loop() {
				base, _ := timeRecover(b, small)
				took, peak := timeRecover(b, large)
				seconds, peaks = append(seconds, took), append(peaks, peak)
				growths = append(growths, took/float64(largeSize)/(base/float64(smallSize)))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(seconds), "s")
			b.ReportMetric(median(peaks), "peak-MB")
			b.ReportMetric(median(growths), "growth")
		})
	}
}

func timeRecover(b *testing.B, dir string) (seconds, peakMB float64) {
	if err := os.RemoveAll(filepath.Join(dir, ".agent")); err != nil {
		b.Fatal(err)
	}
	cmd := exec.Command(testenv.Binary(b), "recover", "--json")
	cmd.Dir = dir
	start := time.Now()
	out, err := cmd.CombinedOutput()
	seconds = time.Since(start).Seconds()
	if text := string(out); err != nil || !strings.Contains(text, "The last words.") || strings.Contains(text, "Then: rewound") || strings.Contains(text, "skipped") {
		b.Fatalf("%v\n%s", err, out)
	}
	return seconds, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}
