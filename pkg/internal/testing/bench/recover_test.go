//go:build linux

package bench

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// A logShape writes the nth stretch of a Claude Code log, which follows the
// record with the id n-1 and ends in one with the id n.
type logShape func(w io.Writer, n int)

// The records of a Claude Code log. The first takes the workspace; the others take
// their parent's id, their content and their own id.
const (
	firstRecord = `{"parentUuid":null,"type":"user","message":{"content":"Fix the parser"},"uuid":"0","cwd":%q}` + "\n"
	userRecord  = `{"parentUuid":"%v","type":"user","message":{"content":%s},"uuid":"%v"}` + "\n"
	agentRecord = `{"parentUuid":"%v","type":"assistant","message":{"model":"m1","content":[%s]},"uuid":"%v",` +
		`"timestamp":"2067-01-01T00:00:00Z"}` + "\n"
)

// lastWords end every log, so a recovery that has them has read it to the end.
const lastWords = "The last words."

// ordinaryTurns writes a request, an edit and a failing test with 8 KB of output.
func ordinaryTurns(w io.Writer, n int) {
	const (
		calls = `{"type":"text","text":"On it."},` +
			`{"type":"tool_use","id":"e","name":"Edit","input":{"file_path":"f%d.go"}},` +
			`{"type":"tool_use","id":"t","name":"Bash","input":{"command":"go test ./p%d"}}`
		results = `[{"type":"tool_result","tool_use_id":"e"},` +
			`{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"Exit code 1\n%sFAIL"}]`
	)
	requestID := fmt.Sprintf("%da", n)
	callsID := fmt.Sprintf("%db", n)
	testOutput := strings.Repeat(`=== RUN TestSomething/with_a_case\n`, 230)

	fmt.Fprintf(w, userRecord, n-1, fmt.Sprintf(`"Fix case %d"`, n), requestID)
	fmt.Fprintf(w, agentRecord, requestID, fmt.Sprintf(calls, n, n), callsID)
	fmt.Fprintf(w, userRecord, callsID, fmt.Sprintf(results, testOutput), n)
}

// tinyRewoundRecords writes two requests of 90 bytes, of which the first is taken back.
func tinyRewoundRecords(w io.Writer, n int) {
	fmt.Fprintf(w, userRecord, n-1, `"rewound"`, -n)
	fmt.Fprintf(w, userRecord, n-1, fmt.Sprintf(`"Fix %d"`, n), n)
}

// longestLines writes a line that is just under the limit of 64 MiB. It does so in
// pieces, since a child's peak memory starts from that of this process.
func longestLines(w io.Writer, n int) {
	const limitKiB = 64 << 10
	oneKiB := strings.Repeat(`a line of text\n`, 64)
	head, tail, _ := strings.Cut(fmt.Sprintf(userRecord, n-1, `"Fix this: @"`, n), "@")

	fmt.Fprint(w, head)
	for range limitKiB - 1 {
		fmt.Fprint(w, oneKiB)
	}
	fmt.Fprint(w, tail)
}

// logOf returns the path of a log where Claude Code keeps those of dir.
func logOf(dir string) string {
	project := strings.NewReplacer("/", "-", "_", "-", ".", "-", "=", "-").Replace(dir)
	return filepath.Join(os.Getenv("HOME"), ".claude/projects", project, "s1.jsonl")
}

// writeLog makes the [logOf] dir, of at least size bytes.
func writeLog(b *testing.B, dir string, size int64, shape logShape) (path string, written int64) {
	path = logOf(dir)
	testenv.Write(b, "", path, "")
	f, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	b.Cleanup(func() { _ = os.Remove(path) })

	w := bufio.NewWriterSize(f, 1<<20)
	fmt.Fprintf(w, firstRecord, dir)
	stretches := 0
	for written < size {
		stretches++
		shape(w, stretches)
		written, _ = f.Seek(0, io.SeekCurrent)
	}
	fmt.Fprintf(w, agentRecord, stretches, `{"type":"text","text":"`+lastWords+`"}`, "end")

	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
	return path, written
}

// earlierBinary may name the binary of an earlier release, to compare [BenchmarkRecover] with.
const earlierBinary = "HANDOFF_TEST_EARLIER"

// BenchmarkRecover runs the whole command on logs of 125 and 500 MB. A growth
// of 1 is linear: it is the time per byte of the larger over that of the smaller.
func BenchmarkRecover(b *testing.B) {
	for _, log := range []struct {
		name  string
		shape logShape
	}{
		{name: "ordinary", shape: ordinaryTurns},
		{name: "tiny-rewound", shape: tinyRewoundRecords},
		{name: "longest-lines", shape: longestLines},
	} {
		b.Run(log.name, func(b *testing.B) {
			smallDir := testenv.Repo(b)
			largeDir := testenv.Repo(b)
			_, smallBytes := writeLog(b, smallDir, 125*megabyte, log.shape)
			_, largeBytes := writeLog(b, largeDir, 500*megabyte, log.shape)

			results := samples{}
			for b.Loop() {
				small := measureRecover(b, testenv.Binary(b), smallDir)
				large := measureRecover(b, testenv.Binary(b), largeDir)
				smallPerByte := small.seconds / float64(smallBytes)
				largePerByte := large.seconds / float64(largeBytes)
				results.add("s", large.seconds)
				results.add("peak-MB", large.peakMB)
				results.add("growth", largePerByte/smallPerByte)
				if earlier := os.Getenv(earlierBinary); earlier != "" {
					results.add("x-earlier", large.seconds/measureRecover(b, earlier, largeDir).seconds)
				}
			}
			results.reportMedians(b)
			results.reportTarget(b, "growth", linear/10.0)
			results.reportTarget(b, "peak-MB", 100)
			results.reportTarget(b, "x-earlier", 0.5)
		})
	}
}

// measureRecover recovers the log of dir into an empty store, and checks that the
// whole log was understood.
func measureRecover(b *testing.B, binary, dir string) cost {
	if err := os.RemoveAll(filepath.Join(dir, ".agent")); err != nil {
		b.Fatal(err)
	}

	cmd := process{dir: dir, argv: []string{binary, "recover", "--json"}}.command()
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	took := costOf(cmd, start)

	text := string(out)
	readToTheEnd := strings.Contains(text, lastWords)
	keptRewound := strings.Contains(text, ": rewound")
	skippedLines := strings.Contains(text, "skipped")
	if !readToTheEnd || keptRewound || skippedLines {
		b.Fatalf("the log was misread:\n%s", out)
	}
	return took
}

// BenchmarkWriteWithEvidence compares a write whose log has 500 MB with one whose log has 16 MiB.
func BenchmarkWriteWithEvidence(b *testing.B) {
	writeWith := func(size int64) process {
		dir := repoWithWork(b, 50)
		log, _ := writeLog(b, dir, size, ordinaryTurns)
		write, _ := writeAndPickup(b, dir)
		write.argv = append(write.argv, "--transcript", log)

		out, err := handoff(b, dir, "write", "--file", write.stdin, "--transcript", log).command().CombinedOutput()
		delivery, pickupErr := handoff(b, dir, "pickup").command().Output()
		if err != nil || pickupErr != nil || !strings.Contains(string(delivery), "the last run of `go test") {
			b.Fatalf("no evidence is kept: %v, %v\n%s\n%s", err, pickupErr, out, delivery)
		}
		return write
	}
	comparePair(b, 1.2, writeWith(500*megabyte), writeWith(16<<20))
}
