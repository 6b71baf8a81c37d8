package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// BenchmarkMerge merges work into 2,000 files that a commit has changed, against `git stash apply` of that work.
func BenchmarkMerge(b *testing.B) {
	dir := testenv.Repo(b, "a", "a")
	writeAll := func(first, last string) {
		for n := range 2000 {
			lines := strings.Repeat(fmt.Sprintln("a line of file", n), 100)
			testenv.Write(b, dir, fmt.Sprintf("d%d/f%d", n%40, n), first+lines+last)
		}
	}
	writeAll("", "")
	testenv.Git(b, dir, "add", "-A")
	testenv.Git(b, dir, "commit", "-qm", "base")

	writeAll("", "saved\n")
	notes := testenv.Dir(b)
	testenv.Write(b, notes, "notes.md", typicalBody(1))
	handoff(b, dir, "write", "--file", filepath.Join(notes, "notes.md")).run(b)
	testenv.Git(b, dir, "stash", "-q")
	writeAll("newer\n", "")
	testenv.Git(b, dir, "commit", "-qam", "newer")

	ours := handoff(b, dir, "restore", "--merge")
	ours.after = func() { testenv.Git(b, dir, "reset", "-q", "--hard") }
	comparePairs(b, 9, 3, ours, process{dir: dir, argv: []string{"git", "stash", "apply"}, after: ours.after})
}

// BenchmarkReceiveChain receives a chain of 2,000 snapshots in a new clone, against one of 200.
func BenchmarkReceiveChain(b *testing.B) {
	receive := func(length int) process {
		sender := chain(b, length)
		bundle := filepath.Join(testenv.Dir(b), "chain.bundle")
		handoff(b, sender, "send", "--yes", "--output", bundle).run(b)

		dir := testenv.Repo(b, "a", "a")
		p := handoff(b, dir, "receive", bundle)
		p.after = func() { handoff(b, dir, "delete", "--all", "--yes").run(b) }
		return p
	}
	comparePairs(b, 5, linear, receive(2000), receive(200))
}

// BenchmarkMergedTasks lists 200 tasks whose branches were squashed into main, against 20.
func BenchmarkMergedTasks(b *testing.B) {
	status := func(tasks int) process {
		dir := testenv.Repo(b, "a", "a")
		notes := testenv.Dir(b)
		testenv.Write(b, notes, "notes.md", typicalBody(1))
		for n := range tasks {
			name := fmt.Sprint("task-", n)
			testenv.Git(b, dir, "switch", "-qc", name)
			testenv.Write(b, dir, name, name)
			handoff(b, dir, "write", name, "--file", filepath.Join(notes, "notes.md")).run(b)
			testenv.Git(b, dir, "add", "-A")
			testenv.Git(b, dir, "commit", "-qm", name)
			testenv.Git(b, dir, "switch", "-q", "main")
			testenv.Git(b, dir, "merge", "-q", "--squash", name)
			testenv.Git(b, dir, "commit", "-qm", "squash")
		}
		return handoff(b, dir, "status")
	}
	comparePairs(b, 5, linear, status(200), status(20))
}
