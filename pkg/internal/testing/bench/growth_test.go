//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// A dimension is one way for the input to be large.
type dimension struct {
	name  string
	large int
	// fill returns a new workspace of that size.
	fill func(b *testing.B, size int) string
}

var dimensions = []dimension{
	{name: "chain", large: 300, fill: chain},
	{name: "tasks", large: 300, fill: func(b *testing.B, size int) string {
		dir := repoWithWork(b, 50)
		fillStore(b, dir, size, 1)
		return dir
	}},
	{name: "files", large: 5000, fill: repoWithWork},
	{name: "work", large: 400, fill: func(b *testing.B, size int) string {
		dir := repoWithWork(b, size)
		for i := range size {
			testenv.Write(b, dir, fmt.Sprintf("d%03d/f%02d.go", i/100, i%100), fmt.Sprintln("edited", i))
		}
		return dir
	}},
	{name: "commits", large: 500, fill: func(b *testing.B, size int) string {
		dir := repoWithWork(b, 50)
		addCommits(b, dir, size)
		return dir
	}},
	{name: "log-MB", large: 4, fill: func(b *testing.B, size int) string {
		dir := repoWithWork(b, 50)
		writeLog(b, dir, int64(size)*megabyte, ordinaryTurns)
		return dir
	}},
}

// addCommits adds commits to main, each of which changes one file.
func addCommits(b *testing.B, dir string, count int) {
	var stream strings.Builder
	stream.WriteString("reset refs/heads/main\nfrom refs/heads/main^0\n")
	for i := range count {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.invalid> %d +0000\ndata <<E\nStep\nE\n", i)
		fmt.Fprintf(&stream, "M 644 inline history\ndata <<E\n%d\nE\n", i)
	}
	testenv.Write(b, dir, ".git/stream", stream.String())
	process{dir: dir, argv: []string{"git", "fast-import"}, stdin: filepath.Join(dir, ".git/stream")}.run(b)
	testenv.Git(b, dir, "checkout", "HEAD", "--", "history")
}

// A use is one command or tool, ready to be timed again and again.
type use struct {
	name string
	process
	// isFinal says that it leaves nothing to run it on again.
	isFinal bool
}

// everyUse hands the task "chain" off in a workspace, and returns a use of each command that reads a
// workspace, and of each tool.
func everyUse(b *testing.B, dir string) (uses []use) {
	outside := testenv.Dir(b)
	notes := filepath.Join(outside, "notes.md")
	bundle := filepath.Join(outside, "bundle")
	testenv.Write(b, "", notes, typicalBody(1))
	log := logOf(dir)
	if _, err := os.Stat(log); err != nil {
		writeLog(b, dir, 1, ordinaryTurns)
	}

	command := func(line string) process { return handoff(b, dir, strings.Fields(line)...) }
	add := func(name string, p process, undo ...process) {
		for _, undo := range undo {
			p.after = func() { undo.run(b) }
		}
		uses = append(uses, use{name: name, process: p})
	}
	tool := func(name, arguments string) process {
		const session = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"claude-code","version":"1"}}}` + "\n" +
			`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"handoff_%s","arguments":{%s}}}` + "\n"
		server := command("serve")
		server.stdin = filepath.Join(outside, name)
		server.prints = "structuredContent"
		testenv.Write(b, "", server.stdin, fmt.Sprintf(session, name, arguments))
		return server
	}

	write := command("write chain --file " + notes + " --transcript " + log)
	write.run(b)
	for _, line := range []string{
		"status", "pickup chain", "prompt chain", "diff chain", "restore chain", "transcript chain",
		"recover --dry-run", "to --dry-run", "verify --drift", "doctor", "list", "search timeout", "show chain",
		"thread chain", "export chain", "send chain --yes --output " + bundle,
	} {
		add(strings.Fields(line)[0], command(line))
	}

	clone := testenv.Dir(b)
	testenv.Git(b, clone, "clone", "-q", "--no-checkout", dir, ".")
	add("receive", handoff(b, clone, "receive", bundle), handoff(b, clone, "delete", "--all", "--yes"))
	add("amend", command("amend chain -m Stay"))
	add("archive", command("archive chain"), command("archive --undo chain"))
	add("done", command("done chain"), command("done --undo"))
	add("write", write)
	add("handoff_load", tool("load", `"id":"chain"`))
	add("handoff_list", tool("list", ""))
	add("handoff_search", tool("search", `"query":"timeout"`))
	add("handoff_thread", tool("thread", `"id":"chain"`))
	add("handoff_done", tool("done", `"id":"chain"`), command("done --undo"))
	add("handoff_create", tool("create", fmt.Sprintf(`"task":"chain","title":"T","content":%q`, typicalBody(2))))
	return append(uses,
		use{name: "clear", process: command("clear --yes"), isFinal: true},
		use{name: "delete", process: command("delete --all --yes"), isFinal: true})
}

// compareUse times a use against a baseline.
func compareUse(b *testing.B, target float64, subject use, baseline process) {
	pairs := 5
	if subject.isFinal {
		pairs = 1
	}
	b.Run(subject.name, func(b *testing.B) { comparePairs(b, pairs, target, subject.process, baseline) })
}

// BenchmarkGrowth times each use on an input ten times a large one, against the large one.
func BenchmarkGrowth(b *testing.B) {
	for _, d := range dimensions {
		b.Run(fmt.Sprintf("%s=%d", d.name, 10*d.large), func(b *testing.B) {
			large := everyUse(b, d.fill(b, d.large))
			for i, tenfold := range everyUse(b, d.fill(b, 10*d.large)) {
				compareUse(b, linear, tenfold, large[i].process)
			}
		})
	}
}

// BenchmarkSmall times each use on a small input, against git status. Only write and pickup have a target
// there, in [BenchmarkAgainstGitStatus].
func BenchmarkSmall(b *testing.B) {
	dir := repoWithWork(b, 50)
	for _, small := range everyUse(b, dir) {
		compareUse(b, noTarget, small, gitStatus(dir))
	}
}
