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

	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/protocol"
)

// cost runs the binary, which must exit with the given status.
func cost(b *testing.B, dir string, status int, args ...string) (seconds, peakMB float64) {
	cmd := exec.Command(testenv.Binary(b), args...)
	cmd.Dir = dir
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		b.Fatalf("%v: %v", args, err)
	}
	return time.Since(start).Seconds(), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// tenfold reports the cost at the full size, and how many times that at a tenth
// it is. Growth up to 10 is linear.
func tenfold(b *testing.B, measure func(tenths int) (seconds, peakMB float64)) {
	var times, peaks, timeGrowths, peakGrowths []float64
	for b.Loop() {
		for range 3 {
			smallTime, smallPeak := measure(1)
			took, peak := measure(10)
			times, peaks = append(times, took), append(peaks, peak)
			timeGrowths, peakGrowths = append(timeGrowths, took/smallTime), append(peakGrowths, peak/smallPeak)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(times), "s")
	b.ReportMetric(median(peaks), "peak-MB")
	b.ReportMetric(median(timeGrowths), "time-growth")
	b.ReportMetric(median(peakGrowths), "memory-growth")
}

// BenchmarkWorstSnapshots reads snapshots that are built to be costly, up to the
// limits. Each figure is the worst of pickup, verify and write.
func BenchmarkWorstSnapshots(b *testing.B) {
	for name, unit := range map[string]string{
		"quotes": ">", "links": "[a](", "lists": "- - - - - - - - - a\n", "emphasis": strings.Repeat("*a **b", 330) + "\n\n",
		"brackets": strings.Repeat("[*a", 32) + strings.Repeat("*]", 900) + "\n\n", "cells": "|a", "headings": "# *a* b c d e f g 界\n",
		"paths": "- `d/@.go` `**/*@.go`\n", "dead-ends": "- **Dead end**: way @\n", "near-secrets": "password=token:key=",
	} {
		b.Run(name, func(b *testing.B) {
			tenfold(b, func(tenths int) (seconds, peakMB float64) {
				dir := testenv.Repo(b, "a", "a")
				var body strings.Builder
				body.WriteString("## Key Files\n")
				for n := 0; body.Len() < (protocol.MaxBytes-5000)*tenths/10 && n*strings.Count(unit, "\n") < (protocol.MaxLines-100)*tenths/10; n++ {
					body.WriteString(strings.ReplaceAll(unit, "@", strconv.Itoa(n)))
				}
				testenv.Write(b, dir, ".git/notes.md", "---\nhandoff_version: 1\n---\n"+body.String())
				for status, commands := range [][][]string{
					{{"pickup", ".git/notes.md"}, {"write", "--no-redact", "--no-parent", "--file", ".git/notes.md"}}, {{"verify", ".git/notes.md"}},
				} {
					for _, args := range commands {
						took, peak := cost(b, dir, status, args...)
						seconds, peakMB = max(seconds, took), max(peakMB, peak)
					}
				}
				return seconds, peakMB
			})
		})
	}
}

// BenchmarkRefusal gives pickup files of 100 MB and 1 GB.
func BenchmarkRefusal(b *testing.B) {
	dir := testenv.Dir(b)
	testenv.Write(b, dir, "huge.md", "")
	tenfold(b, func(tenths int) (float64, float64) {
		if err := os.Truncate(filepath.Join(dir, "huge.md"), int64(tenths)*100e6); err != nil {
			b.Fatal(err)
		}
		return cost(b, dir, 1, "pickup", "huge.md")
	})
}

// BenchmarkMuchWork has up to 5,000 uncommitted files of 20 KB, which is both
// limits of saved work, and loses them all.
func BenchmarkMuchWork(b *testing.B) {
	for _, timed := range []string{"write", "pickup", "restore"} {
		b.Run(timed, func(b *testing.B) {
			tenfold(b, func(tenths int) (seconds, peakMB float64) {
				dir := testenv.Repo(b, "notes.md", body(1))
				defer os.RemoveAll(dir) //nolint:errcheck // only to give the room back early
				for i := range 500 * tenths {
					testenv.Write(b, dir, fmt.Sprintf("d%d/f%d", i/100, i), strings.Repeat(fmt.Sprintf("%9d\n", i), 2000))
				}
				seconds, peakMB = cost(b, dir, 0, "write", "--file", "notes.md")
				if timed != "write" {
					testenv.Git(b, dir, "clean", "-qfd")
					return cost(b, dir, 0, timed)
				}
				return seconds, peakMB
			})
		})
	}
}
