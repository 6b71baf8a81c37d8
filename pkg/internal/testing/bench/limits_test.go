//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

const megabyte = 1_000_000

// The exit statuses that these benchmarks expect.
const (
	succeeds = 0
	refuses  = 1
)

// cost is what one run of the binary took.
type cost struct{ seconds, peakMB float64 }

// costOf returns the cost of a command that was started at start and has just ended.
func costOf(cmd *exec.Cmd, start time.Time) cost {
	peakKiB := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return cost{seconds: time.Since(start).Seconds(), peakMB: float64(peakKiB) * 1024 / megabyte}
}

// measure runs the binary, which must exit with the given status.
func measure(b *testing.B, dir string, status int, args ...string) cost {
	cmd := handoff(b, dir, args...).command()
	start := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		b.Fatalf("%v: %v", args, err)
	}
	return costOf(cmd, start)
}

// reportGrowth reports the cost at the full size, and its ratio to the cost at a
// tenth of that size. Growth up to 10 is linear.
func reportGrowth(b *testing.B, costAt func(tenths int) cost) {
	const runs = 3

	results := samples{}
	for b.Loop() {
		for range runs {
			small := costAt(1)
			full := costAt(10)
			results.add("s", full.seconds)
			results.add("peak-MB", full.peakMB)
			results.add("time-growth", full.seconds/small.seconds)
			results.add("memory-growth", full.peakMB/small.peakMB)
		}
	}
	results.reportMedians(b)
	results.reportTarget(b, "time-growth", linear)
	results.reportTarget(b, "memory-growth", linear)
}

// BenchmarkWorstSnapshots reads snapshots that are built to be costly, up to the
// limits. Each figure is the worst of pickup, write and verify.
func BenchmarkWorstSnapshots(b *testing.B) {
	const file = ".git/notes.md" // where it is not uncommitted work

	for name, piece := range map[string]string{
		"quotes":       ">",
		"links":        "[a](",
		"lists":        "- - - - - - - - - a\n",
		"emphasis":     strings.Repeat("*a **b", 330) + "\n\n",
		"brackets":     strings.Repeat("[*a", 32) + strings.Repeat("*]", 900) + "\n\n",
		"cells":        "|a",
		"headings":     "# *a* b c d e f g 界\n",
		"paths":        "- `d/@.go` `**/*@.go`\n",
		"dead-ends":    "- **Dead end**: way @\n",
		"near-secrets": "password=token:key=",
	} {
		b.Run(name, func(b *testing.B) {
			reportGrowth(b, func(tenths int) cost {
				dir := testenv.Repo(b, "a", "a")
				testenv.Write(b, dir, file, costlySnapshot(piece, tenths))

				pickup := measure(b, dir, succeeds, "pickup", file)
				write := measure(b, dir, succeeds, "write", "--no-redact", "--no-parent", "--file", file)
				verify := measure(b, dir, refuses, "verify", file)
				return cost{
					seconds: max(pickup.seconds, write.seconds, verify.seconds),
					peakMB:  max(pickup.peakMB, write.peakMB, verify.peakMB),
				}
			})
		})
	}
}

// costlySnapshot repeats a piece until the snapshot reaches some tenths of the
// limit on bytes or on lines. An "@" in the piece becomes the piece's number.
func costlySnapshot(piece string, tenths int) string {
	const ( // room for the frontmatter that write adds
		spareBytes = 5000
		spareLines = 100
	)
	maxBytes := (protocol.MaxBytes - spareBytes) * tenths / 10
	maxLines := (protocol.MaxLines - spareLines) * tenths / 10
	linesPerPiece := strings.Count(piece, "\n")

	var body strings.Builder
	body.WriteString("## Key Files\n")
	for n := 0; body.Len() < maxBytes && n*linesPerPiece < maxLines; n++ {
		body.WriteString(strings.ReplaceAll(piece, "@", strconv.Itoa(n)))
	}
	return "---\nhandoff_version: 1\n---\n" + body.String()
}

// BenchmarkRefusal gives pickup files of 100 MB and 1 GB.
func BenchmarkRefusal(b *testing.B) {
	dir := testenv.Dir(b)
	testenv.Write(b, dir, "huge.md", "")
	reportGrowth(b, func(tenths int) cost {
		if err := os.Truncate(filepath.Join(dir, "huge.md"), int64(tenths)*100*megabyte); err != nil {
			b.Fatal(err)
		}
		return measure(b, dir, refuses, "pickup", "huge.md")
	})
}

// BenchmarkMuchWork has up to 5,000 uncommitted files of 20 KB, which reaches both
// limits on saved work. For pickup and restore, it loses them all.
func BenchmarkMuchWork(b *testing.B) {
	for _, command := range []string{"write", "pickup", "restore"} {
		b.Run(command, func(b *testing.B) {
			reportGrowth(b, func(tenths int) cost {
				dir := testenv.Repo(b, "notes.md", typicalBody(1))
				defer os.RemoveAll(dir) //nolint:errcheck // only to give the room back early
				for i := range 500 * tenths {
					content := strings.Repeat(fmt.Sprintf("%9d\n", i), 2000)
					testenv.Write(b, dir, fmt.Sprintf("d%d/f%d", i/100, i), content)
				}

				write := measure(b, dir, succeeds, "write", "--file", "notes.md")
				if command == "write" {
					return write
				}

				testenv.Git(b, dir, "clean", "-qfd")
				return measure(b, dir, succeeds, command)
			})
		})
	}
}
