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

	"github.com/handoff/handoff/pkg/internal/testenv"
	"github.com/handoff/handoff/protocol"
)

// body is a 3 KB body with all six sections, whose words differ with the seed.
func body(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 1))
	words := strings.Fields("the a parser cache retry upload queue token index request handler schema test build " +
		"returns fails when because after before with without limit timeout Client Server Config")
	line := func() string {
		picked := make([]string, 12)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ") + ".\n"
	}
	lines := func(prefix string, n int) (text string) {
		for range n {
			text += prefix + line()
		}
		return text
	}
	text := fmt.Sprintf("# Work item %d\n\n## Goal\n%s\n## Key Files\n", seed, lines("", 2))
	for i := range 5 {
		text += fmt.Sprintf("- `d000/f%02d.go`: %s", i, line())
	}
	return text + "\n## Completed\n" + lines("- ", 12) + "\n## Decisions & Dead Ends\n" + lines("- **Decision**: ", 4) +
		lines("- **Dead end**: ", 3) + "\n## Next Steps\n" + lines("- [ ] ", 6) + "\n## Verification\n- `go test ./...`\n"
}

// repository has the given number of committed files, three of them edited, and
// two new ones.
func repository(b *testing.B, files int) string {
	dir := testenv.Repo(b)
	for i := range files {
		testenv.Write(b, dir, fmt.Sprintf("d%03d/f%02d.go", i/100, i%100), strings.Repeat(fmt.Sprintf("// line of file %d\n", i), 20))
	}
	time.Sleep(1100 * time.Millisecond) // git reads again any file that is as new as its index
	testenv.Git(b, dir, "add", "-A")
	testenv.Git(b, dir, "-c", "gc.auto=0", "commit", "-qm", "first")
	testenv.Write(b, dir, "d000/f00.go", "edited\n", "d000/f01.go", "edited too\n", "d000/f07.go", "also\n", "new.go", "new\n", "d000/new.go", "newer\n")
	return dir
}

// fill puts snapshots of 3 KB, in 50 tasks, in a repository's store, with their
// copies in the vault. Nine in ten have been picked up.
func fill(b *testing.B, dir string, snapshots int) {
	for i := range snapshots {
		meta := protocol.Meta{
			Created:   time.Now().Add(-time.Duration(i+60) * time.Minute).Truncate(time.Second),
			Workspace: dir, SourceAgent: "codex", Task: fmt.Sprintf("task-%d", i%50), Title: fmt.Sprintf("Work item %d", i),
		}
		meta.Snapshot = protocol.FileName(meta.Created, meta.Task, 1)
		data, err := protocol.Marshal(meta, body(uint64(i)))
		if err != nil {
			b.Fatal(err)
		}
		testenv.Write(b, dir, protocol.StoreDir+"/"+meta.Snapshot, string(data), ".git/handoff/copies/main/"+meta.Snapshot, string(data))
		if i%10 > 0 {
			testenv.Write(b, dir, ".git/handoff/pickups/"+strings.TrimSuffix(meta.Snapshot, ".md"), `{"agent":"pi","at":"2026-01-01T00:00:00Z"}`)
		}
	}
	testenv.Write(b, dir, protocol.StoreDir+"/.gitignore", "*\n")
}

// commands returns write and pickup in a repository. Each write has a new edit
// to save, and is deleted afterwards so that the store keeps its size. The
// pickups follow a write, as they do in use.
func commands(b *testing.B, dir string) (write, pickup process) {
	binary, notes := testenv.Binary(b), testenv.Dir(b)
	testenv.Write(b, notes, "body.md", body(1))
	write = process{dir: dir, argv: []string{binary, "write", "kept"}, stdin: filepath.Join(notes, "body.md")}
	first := write
	first.time(b)
	edits := 0
	write.argv = []string{binary, "write", "timed"}
	write.before = func() { edits++; testenv.Write(b, dir, "new.go", fmt.Sprintln("edit", edits)) }
	write.after = func() {
		files, _ := filepath.Glob(filepath.Join(dir, protocol.StoreDir, "*-timed.md"))
		process{dir: dir, argv: []string{binary, "delete", "--yes", strings.TrimSuffix(filepath.Base(files[0]), ".md")}}.time(b)
		process{dir: dir, argv: []string{binary, "list"}}.time(b) // builds the index again
		testenv.Write(b, dir, "new.go", "new\n")
	}
	return write, process{dir: dir, argv: []string{binary, "pickup"}, before: sync.OnceFunc(func() { first.time(b) })}
}

func BenchmarkAgainstGitStatus(b *testing.B) {
	for _, files := range []int{50, 100_000} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			dir := repository(b, files)
			write, pickup := commands(b, dir)
			b.Run("write", func(b *testing.B) { pair(b, write, gitStatus(dir)) })
			b.Run("pickup", func(b *testing.B) { pair(b, pickup, gitStatus(dir)) })
		})
	}
}

func BenchmarkTenThousandSnapshots(b *testing.B) {
	small, large := repository(b, 50), repository(b, 50)
	fill(b, small, 10)
	fill(b, large, 10_000)
	smallWrite, smallPickup := commands(b, small)
	write, pickup := commands(b, large)
	b.Run("write-against-ten", func(b *testing.B) { pair(b, write, smallWrite) })
	b.Run("pickup-against-ten", func(b *testing.B) { pair(b, pickup, smallPickup) })

	if _, err := exec.LookPath("rg"); err != nil {
		b.Fatal("list and search are measured against ripgrep; install it")
	}
	rg := func(word string) process {
		return process{dir: large, argv: []string{"rg", "-uu", "-il", word, filepath.FromSlash(protocol.StoreDir)}}
	}
	ours := func(args ...string) process {
		return process{dir: large, argv: append([]string{testenv.Binary(b)}, args...)}
	}
	b.Run("list-against-rg", func(b *testing.B) { pair(b, ours("list"), rg("4242")) })
	b.Run("search-rare-against-rg", func(b *testing.B) { pair(b, ours("search", "4242"), rg("4242")) })
	b.Run("search-common-against-rg", func(b *testing.B) { pair(b, ours("search", "timeout"), rg("timeout")) })
}
