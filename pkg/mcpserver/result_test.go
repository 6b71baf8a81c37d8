package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/handoff/handoff/pkg/internal/testing/testenv"
)

const maxResultBytes = 18000

// longChain writes 40 handoffs, of which the last has 60 KB, and then loses its 100 files of work.
func longChain(t *testing.T) (dir, id string) {
	dir = testenv.Repo(t, "a.go", "a")
	writer := connect(t, "2025-06-18", "writer", []string{dir})
	for i := range 39 {
		notes := fmt.Sprintf("## Goal\nStep %d.\n## Decisions\n- %d %s\n", i, i, strings.Repeat("why ", 150))
		writer.call("create", args{"title": "Chain", "content": notes + "## Constraints\n- Keep the API\n"})
	}
	for i := range 100 {
		testenv.Write(t, dir, fmt.Sprint("file", i), "work")
	}
	notes := "## Completed\n" + strings.Repeat("- 已完成 \"quoted\" <b>\n", 2400) +
		"## Goal\nParse zebras.\n## Constraints\n- Never push\n"
	id = writer.call("create", args{"title": "Chain", "content": notes}).Get("id").Str
	testenv.Git(t, dir, "clean", "-fdq")
	return dir, id
}

func TestResultsFitTheClient(t *testing.T) {
	dir, id := longChain(t)
	loaded := []string{"work-lost", "Parse zebras.", "Never push", "Keep the API", "wait for a yes", id + ".md, and"}

	for _, client := range []string{"claude-code", "codex-mcp-client"} {
		s := connect(t, "2025-06-18", client, []string{dir})
		for _, c := range []struct {
			tool string
			args args
			want []string
		}{
			{tool: "load", args: args{"id": id}, want: loaded},
			{tool: "thread", args: args{"id": id}, want: []string{"Parse zebras.", "items are left out"}},
			{tool: "list", args: args{"limit": 50}, want: []string{id, `"total":4`}},
			{tool: "search", args: args{"query": "why", "limit": 50}, want: []string{"items are left out"}},
			{
				tool: "create",
				args: args{"title": "Fork", "content": body, "parent_id": id},
				want: []string{"Never push"},
			},
		} {
			text, result := s.try(c.tool, c.args)
			var structure strings.Builder
			encoder := json.NewEncoder(&structure)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(result.StructuredContent)

			size := len(text)
			if client == "codex-mcp-client" {
				size += structure.Len()
			}
			if size > maxResultBytes || !gjson.Valid(text) {
				t.Errorf("%s: %s gives %d bytes", client, c.tool, size)
			}
			for _, want := range c.want {
				if !strings.Contains(text, want) || !strings.Contains(structure.String(), want) {
					t.Errorf("%s: %s lacks %q in\n%s", client, c.tool, want, text)
				}
			}
		}
		s.call("done", args{"id": "fork"})
	}

	whole := connect(t, "2025-06-18", "a script", []string{dir}).call("load", args{"id": id})
	if len(whole.Get("content").Str) < 60000 || whole.Get("inherited.decisions.#").Int() != 39 {
		t.Error("a client that is not known does not get everything")
	}
}
