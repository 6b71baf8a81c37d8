package bench

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

// vocabulary is what the sentences of [typicalBody] are drawn from.
var vocabulary = []string{
	"the", "a", "parser", "cache", "retry", "upload", "queue", "token", "index", "request", "handler", "schema",
	"test", "build", "returns", "fails", "when", "because", "after", "before", "with", "without", "limit",
	"timeout", "Client", "Server", "Config",
}

// typicalBody returns a body of 3 KB with all six sections, whose words differ with the seed.
func typicalBody(seed uint64) string {
	const wordsPerLine = 12
	random := rand.New(rand.NewPCG(seed, 1))

	var body strings.Builder
	addLines := func(prefix string, count int) {
		for range count {
			words := make([]string, wordsPerLine)
			for i := range words {
				words[i] = vocabulary[random.IntN(len(vocabulary))]
			}
			body.WriteString(prefix + strings.Join(words, " ") + ".\n")
		}
	}

	fmt.Fprintf(&body, "# Work item %d\n\n## Goal\n", seed)
	addLines("", 2)

	body.WriteString("\n## Key Files\n")
	for i := range 5 {
		addLines(fmt.Sprintf("- `d000/f%02d.go`: ", i), 1)
	}

	body.WriteString("\n## Completed\n")
	addLines("- ", 12)

	body.WriteString("\n## Decisions & Dead Ends\n")
	addLines("- **Decision**: ", 4)
	addLines("- **Dead end**: ", 3)

	body.WriteString("\n## Next Steps\n")
	addLines("- [ ] ", 6)

	body.WriteString("\n## Verification\n- `go test ./...`\n")
	return body.String()
}

// repoWithWork returns a repository with the given number of committed files,
// three of them edited, and two new ones.
func repoWithWork(b *testing.B, files int) string {
	dir := testenv.Repo(b)
	for i := range files {
		content := strings.Repeat(fmt.Sprintf("// line of file %d\n", i), 20)
		testenv.Write(b, dir, fmt.Sprintf("d%03d/f%02d.go", i/100, i%100), content)
	}
	time.Sleep(1100 * time.Millisecond) // git reads again any file that is as new as its index
	testenv.Git(b, dir, "add", "-A")
	testenv.Git(b, dir, "-c", "gc.auto=0", "commit", "-qm", "first")

	testenv.Write(b, dir,
		"d000/f00.go", "edited\n",
		"d000/f01.go", "edited too\n",
		"d000/f07.go", "also\n",
		"new.go", "new\n",
		"d000/new.go", "newer\n")
	return dir
}

// fillStore puts snapshots of 3 KB, in chains of the given length, in a repository's store, with
// their copies in the vault. Nine in ten have been picked up.
func fillStore(b *testing.B, dir string, snapshots, chain int) {
	const pickupMark = `{"agent":"pi","at":"2026-01-01T00:00:00Z"}`

	var previous string
	for i := snapshots - 1; i >= 0; i-- {
		age := time.Hour + time.Duration(i)*time.Minute
		meta := protocol.Meta{
			Created:     time.Now().Add(-age).Truncate(time.Second),
			Workspace:   dir,
			SourceAgent: "codex",
			Task:        fmt.Sprintf("task-%d", i/chain%100),
			Title:       fmt.Sprintf("Work item %d", i),
		}
		meta.Snapshot = protocol.FileName(meta.Created, meta.Task, 1)
		if (i+1)%chain > 0 {
			meta.Parent = previous
		}
		previous = strings.TrimSuffix(meta.Snapshot, ".md")
		data, err := protocol.Marshal(meta, typicalBody(uint64(i)))
		if err != nil {
			b.Fatal(err)
		}

		testenv.Write(b, dir,
			protocol.StoreDir+"/"+meta.Snapshot, string(data),
			".git/handoff/copies/main/"+meta.Snapshot, string(data))
		if i%10 > 0 {
			testenv.Write(b, dir, ".git/handoff/pickups/"+previous, pickupMark)
		}
	}
	testenv.Write(b, dir, protocol.StoreDir+"/.gitignore", "*\n")
}

// writeAndPickup returns the two commands to time in a repository from [repoWithWork].
// Each write has a new edit to save, and is deleted afterwards so that the store
// keeps its size. The pickups follow a write, as they do in use.
func writeAndPickup(b *testing.B, dir string) (write, pickup process) {
	bodyFile := filepath.Join(testenv.Dir(b), "body.md")
	testenv.Write(b, "", bodyFile, typicalBody(1))

	keptWrite := handoff(b, dir, "write", "kept")
	keptWrite.stdin = bodyFile
	keptWrite.run(b)

	edits := 0
	write = handoff(b, dir, "write", "timed")
	write.stdin = bodyFile
	write.before = func() {
		edits++
		testenv.Write(b, dir, "new.go", fmt.Sprintln("edit", edits))
	}
	write.after = func() {
		files, _ := filepath.Glob(filepath.Join(dir, protocol.StoreDir, "*-timed.md"))
		id := strings.TrimSuffix(filepath.Base(files[0]), ".md")
		handoff(b, dir, "delete", "--yes", id).run(b)
		handoff(b, dir, "list").run(b) // builds the index again
		testenv.Write(b, dir, "new.go", "new\n")
	}

	pickup = handoff(b, dir, "pickup")
	pickup.before = sync.OnceFunc(func() { keptWrite.run(b) })
	return write, pickup
}

func BenchmarkAgainstGitStatus(b *testing.B) {
	for _, size := range []struct {
		files  int
		target float64
	}{{files: 50, target: 8}, {files: 100_000, target: 1.5}} {
		b.Run(fmt.Sprintf("files=%d", size.files), func(b *testing.B) {
			dir := repoWithWork(b, size.files)
			write, pickup := writeAndPickup(b, dir)
			b.Run("write", func(b *testing.B) { comparePair(b, size.target, write, gitStatus(dir)) })
			b.Run("pickup", func(b *testing.B) { comparePair(b, size.target, pickup, gitStatus(dir)) })
		})
	}
}

func BenchmarkTenThousandSnapshots(b *testing.B) {
	const (
		rareWord   = "4242" // the number of one snapshot
		commonWord = "timeout"
	)
	small := repoWithWork(b, 50)
	large := repoWithWork(b, 50)
	chained := repoWithWork(b, 50)
	fillStore(b, small, 10, 1)
	fillStore(b, large, 10_000, 1)
	fillStore(b, chained, 10_000, 100)
	compare := func(name string, target float64, subject, baseline process) {
		b.Run(name, func(b *testing.B) { comparePair(b, target, subject, baseline) })
	}

	smallWrite, smallPickup := writeAndPickup(b, small)
	largeWrite, largePickup := writeAndPickup(b, large)
	compare("write-against-ten", 3, largeWrite, smallWrite)
	compare("pickup-against-ten", 3, largePickup, smallPickup)

	if _, err := exec.LookPath("rg"); err != nil {
		b.Fatal("list and search are measured against ripgrep; install it")
	}
	ripgrep := func(word string) process {
		return process{dir: large, argv: []string{"rg", "-uu", "-il", word, filepath.FromSlash(protocol.StoreDir)}}
	}
	compare("status-against-rg", 1, handoff(b, chained, "status"), ripgrep(rareWord))
	compare("list-against-rg", 1, handoff(b, large, "list"), ripgrep(rareWord))
	compare("search-rare-against-rg", 2, handoff(b, large, "search", rareWord), ripgrep(rareWord))
	compare("search-common-against-rg", 2, handoff(b, large, "search", commonWord), ripgrep(commonWord))
}
