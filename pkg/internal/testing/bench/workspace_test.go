package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// BenchmarkTenMembers has ten repositories in a plain folder, each with five uncommitted files.
// The baseline is their ten runs of git status, one after the other.
func BenchmarkTenMembers(b *testing.B) {
	for _, files := range []int{50, 5000} {
		b.Run(fmt.Sprintf("files=%d", files), func(b *testing.B) {
			dir := testenv.Dir(b)
			original := repoWithWork(b, files)
			var statuses []process
			for i := range 10 {
				member := filepath.Join(dir, fmt.Sprintf("member%d", i))
				if err := os.CopyFS(member, os.DirFS(original)); err != nil {
					b.Fatal(err)
				}
				statuses = append(statuses, gitStatus(member))
			}
			time.Sleep(1100 * time.Millisecond) // git reads again any file that is as new as its index
			for _, status := range statuses {
				status.run(b)
			}

			inTurn := statuses[0]
			inTurn.next = statuses[1:]
			write, pickup := writeAndPickup(b, dir)
			b.Run("write", func(b *testing.B) { comparePair(b, 2, write, inTurn) })
			b.Run("pickup", func(b *testing.B) { comparePair(b, 2, pickup, inTurn) })
		})
	}
}

// BenchmarkManyUntracked has 20,000 untracked files, which an earlier write has already seen.
func BenchmarkManyUntracked(b *testing.B) {
	for _, lines := range []int{1, 200} {
		b.Run(fmt.Sprintf("bytes=%d", lines*10), func(b *testing.B) {
			dir := repoWithWork(b, 50)
			var paths strings.Builder
			for i := range 20_000 {
				name := fmt.Sprintf("node_modules/p%03d/f%02d.js", i/100, i%100)
				testenv.Write(b, dir, name, strings.Repeat(fmt.Sprintf("%9d\n", i), lines))
				paths.WriteString(name + "\n")
			}

			hashObject := process{dir: dir, argv: []string{"git", "hash-object", "--stdin-paths"}}
			hashObject.stdin = filepath.Join(dir, ".git", "paths")
			testenv.Write(b, "", hashObject.stdin, paths.String())

			write, pickup := writeAndPickup(b, dir)
			b.Run("write", func(b *testing.B) { comparePair(b, 1.5, write, hashObject) })
			b.Run("pickup", func(b *testing.B) { comparePair(b, 1.5, pickup, hashObject) })
		})
	}
}
