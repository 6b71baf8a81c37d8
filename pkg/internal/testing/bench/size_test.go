package bench

import (
	"encoding/json"
	"io/fs"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
	"github.com/handoff/handoff/skills"
)

// BenchmarkBytes reports how much text an agent is given, as it pays for that in tokens.
func BenchmarkBytes(b *testing.B) {
	report := func(name string, size int) {
		b.Run(name, func(b *testing.B) { samples{"bytes": {float64(size)}}.reportMedians(b) })
	}

	files, _ := fs.Glob(skills.FS, "*/SKILL.md")
	references, _ := fs.Glob(skills.FS, "*/references/*")
	for _, name := range append(files, references...) {
		data, err := fs.ReadFile(skills.FS, name)
		if err != nil {
			b.Fatal(err)
		}
		report(name, len(data))
	}

	dir := repoWithWork(b, 50)
	forModel, whole := toolBytes(b, dir)
	report("tools/for-the-model", forModel)
	report("tools/whole", whole)

	body := typicalBody(1)
	write := handoff(b, dir, "write").command()
	write.Stdin = strings.NewReader(body)
	prompt, err := write.Output()
	if err != nil {
		b.Fatal(err)
	}
	report("prompt", len(prompt))
	report("pickup-beyond-notes/same", pickupBytes(b, dir)-len(body))
	testenv.Git(b, dir, "reset", "--hard")
	report("pickup-beyond-notes/three-files-lost", pickupBytes(b, dir)-len(body))
}

func pickupBytes(b *testing.B, dir string) int {
	out, err := handoff(b, dir, "pickup").command().CombinedOutput()
	if err != nil {
		b.Fatal(err)
	}
	return len(out)
}

// toolBytes returns the size of the tools' names, descriptions and input schemas, and that of
// their whole definitions.
func toolBytes(b *testing.B, dir string) (forModel, whole int) {
	client := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil)
	session, err := client.Connect(b.Context(), &mcp.CommandTransport{Command: handoff(b, dir, "serve").command()}, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // the answers are all in by then

	for tool, err := range session.Tools(b.Context(), nil) {
		if err != nil {
			b.Fatal(err)
		}
		input, _ := json.Marshal(tool.InputSchema)
		all, _ := json.Marshal(tool)
		forModel += len(tool.Name) + len(tool.Description) + len(input)
		whole += len(all)
	}
	return forModel, whole
}
