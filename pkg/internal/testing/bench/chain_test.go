package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/protocol"
)

// BenchmarkLongChain picks up the end of a chain of 2,000 snapshots, against that of 200.
func BenchmarkLongChain(b *testing.B) {
	comparePair(b, linear, handoff(b, chain(b, 2000), "pickup"), handoff(b, chain(b, 200), "pickup"))
}

// chain returns a new workspace with a chain, each of whose snapshots has [rulesAndLifts].
func chain(b *testing.B, length int) string {
	dir := testenv.Repo(b, "a", "a")
	start := time.Now().Add(-time.Duration(length) * time.Minute).Truncate(time.Second)

	var parent string
	for n := range length {
		meta := protocol.Meta{
			Created:     start.Add(time.Duration(n) * time.Minute),
			Workspace:   dir,
			SourceAgent: "codex",
			Task:        "chain",
			Parent:      parent,
		}
		meta.Snapshot = protocol.FileName(meta.Created, meta.Task, 1)
		parent = strings.TrimSuffix(meta.Snapshot, ".md")

		data, err := protocol.Marshal(meta, typicalBody(uint64(n))+rulesAndLifts(n))
		if err != nil {
			b.Fatal(err)
		}
		testenv.Write(b, dir, protocol.StoreDir+"/"+meta.Snapshot, string(data))
	}
	testenv.Write(b, dir, protocol.StoreDir+"/.gitignore", "*\n")
	return dir
}

// rulesAndLifts returns the constraints of a chain's nth snapshot. Its lifts quote an item of its
// parent, a sub-item, a part of an item, words that many items have, and words that none has.
func rulesAndLifts(n int) string {
	return fmt.Sprintf(`
## Constraints
- Keep the format of table %[1]d.
- Do not push branch %[1]d, or rename it.
- Never:
  - drop index %[1]d
  - drop view %[1]d
- **Lifted**: "Keep the format of table %[2]d": it has moved.
- **Lifted**: "drop index %[2]d": it is unused.
- **Lifted**: "push branch %[2]d": the user allows it.
- **Lifted**: "or rename it": the user allows it.
- **Lifted**: "Do not push tag %[2]d": the user allows it.
`, n, n-1)
}
