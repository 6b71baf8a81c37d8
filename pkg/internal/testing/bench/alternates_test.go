package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

// BenchmarkAlternates runs the embedded engine in a clone that borrows all its objects, against the same
// command in a plain clone. The handoff is twenty commits old.
func BenchmarkAlternates(b *testing.B) {
	b.Setenv("HANDOFF_GIT", "embedded")
	origin := packedHistory(b, 3000)
	commandsIn := func(cloneFlag string) map[string]process {
		dir := testenv.Dir(b)
		testenv.Git(b, dir, "clone", "-q", cloneFlag, origin, ".")
		testenv.Git(b, dir, "reset", "-q", "--hard", "HEAD~20")
		testenv.Write(b, dir, "new.go", "new\n")
		write, _ := writeAndPickup(b, dir)
		testenv.Git(b, dir, "merge", "-q", "--ff-only", "origin/main")

		commands := map[string]process{"write": write}
		for _, name := range []string{"pickup", "diff", "status"} {
			commands[name] = handoff(b, dir, name)
		}
		restore := handoff(b, dir, "restore")
		restore.before = func() {
			if err := os.Remove(filepath.Join(dir, "new.go")); err != nil {
				b.Fatal(err)
			}
		}
		commands["restore"] = restore
		return commands
	}

	shared := commandsIn("--shared")
	plain := commandsIn("--local")
	for _, name := range []string{"pickup", "diff", "status", "restore", "write"} {
		b.Run(name, func(b *testing.B) { comparePairs(b, 9, 2, shared[name], plain[name]) })
	}
}

// packedHistory returns a packed repository with so many commits, each of which adds a file.
func packedHistory(b *testing.B, commits int) string {
	var stream strings.Builder
	for i := range commits {
		content := strings.Repeat(fmt.Sprintf("// line of file %d\n", i), 20)
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", 1_700_000_000+i)
		fmt.Fprintf(&stream, "M 644 inline d%03d/f%02d.go\ndata %d\n%s\n", i/10, i%10, len(content), content)
	}
	streamFile := filepath.Join(testenv.Dir(b), "stream")
	testenv.Write(b, "", streamFile, stream.String())

	dir := testenv.Dir(b)
	testenv.Git(b, dir, "init", "-q", "--bare", "-b", "main")
	process{dir: dir, argv: []string{"git", "fast-import", "--quiet"}, stdin: streamFile}.run(b)
	testenv.Git(b, dir, "repack", "-adfq")
	return dir
}
